package sqlite

import (
	"context"
	"sync"
	"time"

	"github.com/writ-kernel/writ/eventstore"
)

// pollInterval is how often the file is asked about other processes' appends.
const pollInterval = 25 * time.Millisecond

// Await implements eventstore.Store.
func (s *Store) Await(ctx context.Context, after eventstore.Position) error {
	for {
		head, raised := s.head.watch()
		if head > after {
			return s.named(ctx.Err())
		}
		if s.head.pollIsDue() {
			if _, err := s.Head(ctx); err != nil {
				return err
			}
		}
		select {
		case <-raised:
		case <-time.After(pollInterval):
		case <-s.readers.closed:
			return s.named(errClosed)
		case <-ctx.Done():
			return s.named(ctx.Err())
		}
	}
}

// watermark is the highest position that this process has seen. Waiters share it,
// so a thousand of them poll no more than one does.
type watermark struct {
	mu       sync.Mutex
	position eventstore.Position
	raised   chan struct{} // Nil while nobody watches.
	polled   time.Time
}

func (w *watermark) watch() (eventstore.Position, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.raised == nil {
		w.raised = make(chan struct{})
	}
	return w.position, w.raised
}

func (w *watermark) raise(position eventstore.Position) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if position <= w.position {
		return
	}
	w.position = position
	if w.raised != nil {
		close(w.raised)
		w.raised = nil
	}
}

// pollIsDue says yes to one caller an interval.
func (w *watermark) pollIsDue() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.polled) < pollInterval {
		return false
	}
	w.polled = time.Now()
	return true
}
