/*
 * A simulation of an order service in front of a database connection pool.
 * It opens no sockets: it prints the log that such a service would write,
 * and exits with status 1 if any request was refused.
 */

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Random;

/** Serves a fixed, pseudo-random stream of requests on a simulated clock. */
public final class OrderService {
    private static final int REQUESTS = 1958;
    private static final int RELOAD_AT = 980;
    private static final int POOL_SIZE = 32;
    private static final int OVERLAY_POOL_SIZE = 4;

    private static final List<Route> ROUTES = List.of(
            new Route("GET", "/orders/%d", 30),
            new Route("GET", "/orders/%d/items", 45),
            new Route("GET", "/stock/%d", 20),
            new Route("POST", "/carts/%d/checkout", 110));

    enum Level { DEBUG, INFO, WARN, ERROR }

    /** An endpoint and the least time for which it holds a connection. */
    record Route(String method, String pattern, int baseMillis) {
        String describe(int id) {
            return method + " " + String.format(Locale.ROOT, pattern, id);
        }
    }

    /** Thrown when every connection is in use. */
    static final class PoolExhaustedException extends Exception {
        private static final long serialVersionUID = 1L;

        PoolExhaustedException() {
            super("no connection available");
        }
    }

    /** Tracks when each borrowed connection comes back. */
    static final class Pool {
        private final PriorityQueue<Long> returns = new PriorityQueue<>();
        private int size;

        Pool(int size) {
            resize(size);
        }

        /** Changes the limit. Connections already borrowed are unaffected. */
        void resize(int newSize) {
            if (newSize < 1) {
                throw new IllegalArgumentException("pool size must be positive: " + newSize);
            }
            size = newSize;
        }

        int active(long now) {
            while (!returns.isEmpty() && returns.peek() <= now) {
                returns.poll();
            }
            return returns.size();
        }

        /**
         * Borrows a connection.
         *
         * @param now the time, in milliseconds
         * @param millis how long the caller keeps it
         * @throws PoolExhaustedException if none is free
         */
        void borrow(long now, int millis) throws PoolExhaustedException {
            if (active(now) >= size) {
                throw new PoolExhaustedException();
            }
            returns.add(now + millis);
        }
    }

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

    private final Random random = new Random(7);
    private final Pool pool = new Pool(POOL_SIZE);
    private long now = Instant.parse("2026-03-02T09:00:00Z").toEpochMilli();
    private int refused;

    private void log(Level level, String source, String format, Object... values) {
        String message = String.format(Locale.ROOT, format, values);
        String stamp = STAMP.format(Instant.ofEpochMilli(now));
        System.out.printf("%s %-5s [%s] %s%n", stamp, level, source, message);
    }

    /** Handles one request and logs its outcome. */
    private void serve() {
        Route route = ROUTES.get(random.nextInt(ROUTES.size()));
        String request = route.describe(1000 + random.nextInt(9000));
        int millis = route.baseMillis() + random.nextInt(40);
        try {
            pool.borrow(now, millis);
            log(Level.INFO, "http", "%s 200 %dms", request, millis);
        } catch (PoolExhaustedException e) {
            refused++;
            log(Level.ERROR, "http", "%s 503 %s", request, e.getMessage());
        }
    }

    private void reload() {
        pool.resize(OVERLAY_POOL_SIZE);
        log(Level.INFO, "config", "applied overlay staging.toml: db.pool.size %d -> %d",
                POOL_SIZE, OVERLAY_POOL_SIZE);
    }

    /**
     * Runs the whole simulation.
     *
     * @return the number of requests refused
     */
    public int run() {
        log(Level.INFO, "main", "order service starting with %d routes", ROUTES.size());
        for (int count = 1; count <= REQUESTS; count++) {
            now += 10 + random.nextInt(40);
            if (count == RELOAD_AT) {
                reload();
            }
            serve();
            if (count % 50 == 0) {
                log(Level.DEBUG, "pool", "active=%d requests=%d", pool.active(now), count);
            }
        }
        Level level = refused == 0 ? Level.INFO : Level.WARN;
        log(level, "main", "stopped: %d served, %d refused", REQUESTS - refused, refused);
        return refused;
    }

    public static void main(String[] args) {
        System.exit(new OrderService().run() == 0 ? 0 : 1);
    }
}
