// Command cache demonstrates a bounded cache whose entries expire.
//
// The least recently used entry is evicted first.
package main

import (
	"container/list"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"
)

// ErrCapacity reports a cache that could hold nothing.
var ErrCapacity = errors.New("cache: capacity must be positive")

// Clock tells the time. Tests supply their own.
type Clock interface {
	Now() time.Time
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

// Stats counts what a cache has done since it was made.
type Stats struct {
	Hits      int `json:"hits"`
	Misses    int `json:"misses"`
	Evictions int `json:"evictions"`
}

// String gives the hit rate and the number of evictions.
func (s Stats) String() string {
	lookups := s.Hits + s.Misses
	if lookups == 0 {
		return "no lookups"
	}
	rate := 100 * float64(s.Hits) / float64(lookups)
	return fmt.Sprintf("%d lookups, %.1f%% hits, %d evictions", lookups, rate, s.Evictions)
}

type entry[K comparable, V any] struct {
	key     K
	value   V
	expires time.Time
}

// Cache maps keys to values for a limited time. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu       sync.Mutex
	capacity int
	ttl      time.Duration
	clock    Clock
	order    *list.List // most recently used first
	index    map[K]*list.Element
	stats    Stats
}

// New makes an empty cache. A nil clock means the system's.
func New[K comparable, V any](capacity int, ttl time.Duration, clock Clock) (*Cache[K, V], error) {
	if capacity <= 0 {
		return nil, ErrCapacity
	}
	if clock == nil {
		clock = systemClock{}
	}
	return &Cache[K, V]{
		capacity: capacity,
		ttl:      ttl,
		clock:    clock,
		order:    list.New(),
		index:    make(map[K]*list.Element, capacity),
	}, nil
}

// Get returns the live value for key and marks it as recently used.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, found := c.index[key]; found {
		item := element.Value.(entry[K, V])
		if c.clock.Now().Before(item.expires) {
			c.order.MoveToFront(element)
			c.stats.Hits++
			return item.value, true
		}
		c.remove(element)
	}
	c.stats.Misses++
	return value, false
}

// Put stores value, evicting the least recently used entry if the cache is full.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, found := c.index[key]; found {
		c.remove(element)
	} else if c.order.Len() == c.capacity {
		c.remove(c.order.Back())
		c.stats.Evictions++
	}
	c.index[key] = c.order.PushFront(entry[K, V]{key, value, c.clock.Now().Add(c.ttl)})
}

// GetOrLoad returns the cached value, or calls load and stores its result.
//
// The lock is not held during load, so two callers may load the same key.
func (c *Cache[K, V]) GetOrLoad(key K, load func(K) (V, error)) (V, error) {
	if value, ok := c.Get(key); ok {
		return value, nil
	}
	value, err := load(key)
	if err != nil {
		return value, fmt.Errorf("cache: load %v: %w", key, err)
	}
	c.Put(key, value)
	return value, nil
}

// Stats returns a copy of the counters.
func (c *Cache[K, V]) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

func (c *Cache[K, V]) remove(element *list.Element) {
	item := c.order.Remove(element).(entry[K, V])
	delete(c.index, item.key)
}

func main() {
	squares, err := New[int, int](16, time.Minute, nil)
	if err != nil {
		log.Fatal(err)
	}
	square := func(n int) (int, error) { return n * n, nil }
	for i := 0; i < 1000; i++ {
		if _, err := squares.GetOrLoad(i*i%41, square); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(squares.Stats())
}
