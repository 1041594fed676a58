package esdb

import (
	"cmp"
	"sync"

	"github.com/writ-kernel/writ/eventstore"
)

// identity is what is known of the log's markers, so that an append need not read them.
type identity struct {
	mu sync.Mutex
	id string
	// newest is the last marker that is known to exist, and live the last that was read and found live.
	newest, live eventstore.Version
}

func (i *identity) logID() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.id
}

func (i *identity) read(m marker) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.id, i.newest = cmp.Or(i.id, m.ID), max(i.newest, m.version)
	if m.Stage == eventstore.StageLive {
		i.live = max(i.live, m.version)
	}
}

func (i *identity) heardOf(version eventstore.Version) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.newest = max(i.newest, version)
}

func (i *identity) seemsLive() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.live == i.newest
}
