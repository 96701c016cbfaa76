package compiled

import (
	"sync"

	"k8s.io/utils/lru"
)

// maxCachedBytes bounds what all tenants' schemas and expressions keep in memory, however large or often edited.
const maxCachedBytes = 256 << 20

// cache forgets what was used longest ago, to stay within maxCachedBytes.
var cache = newWeighedCache(maxCachedBytes)

type weighed interface {
	// Bytes is about the memory that it keeps.
	Bytes() int
}

type weighedCache struct {
	mu      sync.Mutex
	entries *lru.Cache
	room    int
}

func newWeighedCache(room int) *weighedCache {
	c := &weighedCache{room: room}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) {
		if value, ok := entry.(weighed); ok {
			c.room += value.Bytes()
		}
	})
	return c
}

func (c *weighedCache) add(key lru.Key, value weighed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, value)
	for c.room -= value.Bytes(); c.room < 0; {
		c.entries.RemoveOldest()
	}
}

func remember[K comparable, T weighed](compile func(K) (T, error)) func(K) (T, error) {
	type key struct {
		by     *func(K) (T, error)
		source K
	}
	return func(source K) (T, error) {
		cached, _ := cache.entries.Get(key{&compile, source})
		if value, ok := cached.(T); ok {
			return value, nil
		}
		value, err := compile(source)
		if err == nil {
			cache.add(key{&compile, source}, value)
		}
		return value, err
	}
}
