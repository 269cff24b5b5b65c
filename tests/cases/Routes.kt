package shop.routes

import io.server.Call

data class Route(val path: String, val weight: Int)

class Router(private val routes: List<Route>) {
    fun best(call: Call): Route? {
        val matching = routes.filter { call.path.startsWith(it.path) }
        return matching.maxByOrNull { it.weight }
    }

    private suspend fun warm(): Int {
        routes.forEach { preload("""{"path": "${it.path}" """) }
        return routes.size
    }
}
