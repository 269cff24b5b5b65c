import Foundation

struct Timer {
    var started: Date

    mutating func reset(to date: Date = Date()) -> TimeInterval {
        guard date > started else { return 0 }
        defer { started = date }
        return date.timeIntervalSince(started)
    }

    static func measure(_ work: () throws -> Void) rethrows -> TimeInterval {
        var timer = Timer(started: Date())
        try work()
        return timer.reset()
    }
}
