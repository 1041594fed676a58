package journal

import (
	"container/list"
	"sync"
)

// maxIdle bounds the streams that stay cached while nobody uses them.
const maxIdle = 4096

// cache has an entry for each stream in use, and for the most recent of those that are worth keeping.
type cache struct {
	mu      sync.Mutex
	streams map[string]*stream
	idle    list.List
}

func (c *cache) use(name string) *stream {
	c.mu.Lock()
	defer c.mu.Unlock()
	used := c.streams[name]
	if used == nil {
		used = &stream{name: name, turn: make(chan struct{}, 1)}
		c.streams[name] = used
	}
	if used.idle != nil {
		c.idle.Remove(used.idle)
		used.idle = nil
	}
	used.users++
	return used
}

func (c *cache) leave(used *stream, keep bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	used.kept = used.kept || keep
	if used.users--; used.users > 0 {
		return
	}
	if !used.kept {
		delete(c.streams, used.name)
		return
	}
	if used.idle = c.idle.PushFront(used); c.idle.Len() > maxIdle {
		delete(c.streams, c.idle.Remove(c.idle.Back()).(*stream).name)
	}
}
