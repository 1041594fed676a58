package journal

import (
	"context"
	"sync"
	"time"

	"github.com/writ-kernel/writ/eventstore"
)

const (
	followPage = 512
	// followPause lets records gather, so that a busy log is read in pages.
	followPause = 5 * time.Millisecond
	followRetry = 250 * time.Millisecond
)

// Watcher tells waiters when a stream may have changed, in any process. It
// follows the log only while someone waits, at a cost that their number does not raise.
type Watcher struct {
	store eventstore.Store

	mu      sync.Mutex
	waiters map[string]map[chan struct{}]struct{}
	stop    context.CancelFunc
}

// NewWatcher makes a watcher that nobody waits on yet.
func NewWatcher(store eventstore.Store) *Watcher {
	return &Watcher{store: store, waiters: map[string]map[chan struct{}]struct{}{}}
}

// Watch returns a channel that is signalled after each change from now on, and sometimes without one.
func (w *Watcher) Watch(stream string) (changed <-chan struct{}, stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiters) == 0 {
		var ctx context.Context
		ctx, w.stop = context.WithCancel(context.Background())
		go w.follow(ctx)
	}
	signal := make(chan struct{}, 1)
	if w.waiters[stream] == nil {
		w.waiters[stream] = map[chan struct{}]struct{}{}
	}
	w.waiters[stream][signal] = struct{}{}
	return signal, func() { w.forget(stream, signal) }
}

// Watched reports whether anyone waits on the stream.
func (w *Watcher) Watched(stream string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiters[stream]) > 0
}

func (w *Watcher) forget(stream string, signal chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.waiters[stream], signal); len(w.waiters[stream]) == 0 {
		delete(w.waiters, stream)
	}
	if len(w.waiters) == 0 {
		w.stop()
	}
}

func (w *Watcher) follow(ctx context.Context) {
	for ctx.Err() == nil {
		position, err := w.store.Head(ctx)
		// Whatever came before this position was missed, so everyone looks again.
		w.signalAll()
		for err == nil {
			position, err = w.advance(ctx, position)
		}
		pause(ctx, followRetry)
	}
}

func (w *Watcher) advance(ctx context.Context, after eventstore.Position) (eventstore.Position, error) {
	if err := w.store.Await(ctx, after); err != nil {
		return after, err
	}
	records, err := w.store.ReadLog(ctx, after, followPage)
	w.mu.Lock()
	for _, record := range records {
		signal(w.waiters[record.Stream])
		after = record.Position
	}
	w.mu.Unlock()
	if len(records) < followPage {
		pause(ctx, followPause)
	}
	return after, err
}

func (w *Watcher) signalAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, waiters := range w.waiters {
		signal(waiters)
	}
}

func signal(waiters map[chan struct{}]struct{}) {
	for waiter := range waiters {
		select {
		case waiter <- struct{}{}:
		default:
		}
	}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
