package shop;

import java.util.Map;

/** Keeps prices. */
public class Cache<K> {
    private final Map<K, Integer> prices;

    public Cache(Map<K, Integer> prices) {
        this.prices = new java.util.HashMap<>(prices);
    }

    @Override
    public String toString() {
        return prices.keySet().stream().map(key -> "{" + key).toList().toString();
    }

    Runnable clearer(final long delay) throws InterruptedException {
        log("scheduling a clear in " + delay + " milliseconds");
        return new Runnable() {
            public void run() {
                prices.clear();
                log("cleared all the prices");
            }
        };
    }
}
