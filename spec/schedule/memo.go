package schedule

import "sync"

// memo is a cache that starts afresh when it is full.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]V
}

const memoCapacity = 4096

func (m *memo[K, V]) get(key K, compute func(K) (V, error)) (V, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if value, ok := m.entries[key]; ok {
		return value, nil
	}
	value, err := compute(key)
	if err != nil {
		return value, err
	}
	if m.entries == nil || len(m.entries) >= memoCapacity {
		m.entries = map[K]V{}
	}
	m.entries[key] = value
	return value, nil
}
