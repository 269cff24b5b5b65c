// Quickest delivery routes between depots.
//
// Prints, as CSV, the route between every pair of depots in a sample network.

#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <optional>
#include <queue>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace routes {

/// A one-way road to another depot.
struct Road {
    std::string to;
    int minutes;
};

/// The depots on a journey, from first to last.
struct Route {
    std::vector<std::string> stops;
    int minutes = 0;

    std::size_t legs() const { return stops.size() - 1; }
};

/// Writes the items with a separator between them.
template <typename Range>
std::string join(const Range& items, const std::string& separator) {
    std::string text;
    bool first = true;
    for (const auto& item : items) {
        if (!std::exchange(first, false)) text += separator;
        text += item;
    }
    return text;
}

/// Depots and the roads between them.
class Network {
public:
    /// Adds a depot with no roads. Adding it twice changes nothing.
    void add_depot(const std::string& name) { roads_[name]; }

    /// Adds a road in both directions.
    /// @throws std::invalid_argument unless the time is positive.
    void connect(const std::string& a, const std::string& b, int minutes) {
        if (minutes <= 0) {
            throw std::invalid_argument("a road takes time: " + a + " to " + b);
        }
        roads_[a].push_back({b, minutes});
        roads_[b].push_back({a, minutes});
    }

    std::vector<std::string> depots() const {
        std::vector<std::string> names;
        names.reserve(roads_.size());
        for (const auto& entry : roads_) names.push_back(entry.first);
        return names;
    }

    /// Finds the quickest route, or nothing if the depots are not connected.
    std::optional<Route> quickest(const std::string& from, const std::string& to) const;

private:
    std::map<std::string, std::vector<Road>> roads_;
};

std::optional<Route> Network::quickest(const std::string& from, const std::string& to) const {
    using Visit = std::pair<int, std::string>;
    std::priority_queue<Visit, std::vector<Visit>, std::greater<>> frontier;
    std::map<std::string, int> best{{from, 0}};
    std::map<std::string, std::string> previous;
    frontier.emplace(0, from);

    while (!frontier.empty()) {
        const auto [minutes, depot] = frontier.top();
        frontier.pop();
        if (minutes > best[depot]) continue;  // a quicker way was found since
        if (depot == to) {
            Route route{{to}, minutes};
            while (route.stops.back() != from) {
                route.stops.push_back(previous.at(route.stops.back()));
            }
            std::reverse(route.stops.begin(), route.stops.end());
            return route;
        }
        for (const Road& road : roads_.at(depot)) {
            const int arrival = minutes + road.minutes;
            const auto known = best.find(road.to);
            if (known == best.end() || arrival < known->second) {
                best[road.to] = arrival;
                previous[road.to] = depot;
                frontier.emplace(arrival, road.to);
            }
        }
    }
    return std::nullopt;
}

/// Writes the last three CSV fields of a row.
std::ostream& operator<<(std::ostream& out, const Route& route) {
    return out << route.minutes << ',' << route.legs() << ",\"" << join(route.stops, ", ") << '"';
}

/// Builds a grid of depots named A1, A2, ... with uneven travel times.
Network sample_grid(int rows, int columns) {
    const auto name = [](int row, int column) {
        return static_cast<char>('A' + row) + std::to_string(column + 1);
    };
    Network network;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const int minutes = 8 + (row * 13 + column * 7) % 19;
            network.add_depot(name(row, column));
            if (row > 0) network.connect(name(row, column), name(row - 1, column), minutes);
            if (column > 0) network.connect(name(row, column), name(row, column - 1), minutes + 3);
        }
    }
    return network;
}

}  // namespace routes

int main() {
    const routes::Network network = routes::sample_grid(4, 5);
    std::cout << "from,to,minutes,legs,stops\n";
    for (const auto& from : network.depots()) {
        for (const auto& to : network.depots()) {
            if (from >= to) continue;
            if (const auto route = network.quickest(from, to)) {
                std::cout << from << ',' << to << ',' << *route << '\n';
            }
        }
    }
}
