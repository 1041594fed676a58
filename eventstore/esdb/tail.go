package esdb

import (
	"sync"

	"github.com/writ-kernel/writ/eventstore"
)

// tail is what is known of the log's end.
type tail struct {
	mu sync.Mutex
	// head is the last record up to searched, which is the offset of some event on the server.
	head, searched eventstore.Position
	// refused is why the server gives no subscription, while it does not.
	refused error
	changed chan struct{}
}

func (t *tail) known() (head, searched eventstore.Position) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.head, t.searched
}

func (t *tail) raise(head, searched eventstore.Position) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if head > t.head {
		t.wake()
	}
	t.head, t.searched = max(t.head, head), max(t.searched, searched)
}

func (t *tail) setRefused(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = err
	t.wake()
}

// watch gives a channel that is closed at the next change.
func (t *tail) watch() (head eventstore.Position, changed <-chan struct{}, refused error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.head, t.changed, t.refused
}

func (t *tail) wake() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}
