package journal

import (
	"container/list"
	"context"
	"fmt"
	"slices"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// Aggregate is a state that entries fold into, starting from its zero value.
type Aggregate[S any] interface {
	Evolve(domain.Entry) S
}

// state lets one cache hold aggregates of every kind.
type state interface {
	evolve(domain.Entry) state
}

type boxed[S Aggregate[S]] struct{ value S }

func (b *boxed[S]) evolve(entry domain.Entry) state { return &boxed[S]{b.value.Evolve(entry)} }

// stream is the cache entry of one stream.
type stream struct {
	name string
	// users, kept and idle are guarded by the cache's mutex.
	users int
	kept  bool
	idle  *list.Element
	// turn is the lock on head and pending.
	turn chan struct{}
	head head
	// pending is the append that head depends on, until it is known to have landed.
	pending *ticket
}

// head is a stream at one version. Its state is nil until it has been read.
type head struct {
	state   state
	version eventstore.Version
	hash    domain.Digest
}

// resolve forgets an append that has ended, and with a failed one the state built on it.
func (s *stream) resolve() {
	if s.pending == nil || !s.pending.ended() {
		return
	}
	if s.pending.err != nil {
		s.head = head{}
	}
	s.pending = nil
}

// catchUp reads what the store has beyond the head. Where the newest records
// hold a restart, it skips the older ones, so that its cost does not grow with history.
func (s *stream) catchUp(ctx context.Context, store eventstore.Store, initial state, newest int) error {
	at := s.head
	if at.state == nil {
		at = head{state: initial, hash: domain.ChainStart(s.name)}
	}
	records, entries, err := s.read(ctx, store, at.version, newest)
	for err == nil && len(records) > 0 && records[0].Version != at.version+1 {
		if i := slices.IndexFunc(entries, domain.Entry.Restarts); i >= 0 {
			records, entries = records[i:], entries[i:]
			at = head{state: initial, hash: entries[0].Prev}
			break
		}
		if len(records) < newest || newest == 0 {
			return fmt.Errorf("stream %s: version %d is missing", s.name, at.version+1)
		}
		newest *= 8
		records, entries, err = s.read(ctx, store, at.version, newest)
	}
	if err != nil {
		return err
	}
	for i, entry := range entries {
		if entry.Prev != at.hash {
			return fmt.Errorf("stream %s, version %d: the hash chain is broken", s.name, records[i].Version)
		}
		at = head{at.state.evolve(entry), records[i].Version, domain.DigestOf(records[i].Data)}
	}
	s.head = at
	return nil
}

func (s *stream) read(ctx context.Context, store eventstore.Store, after eventstore.Version, newest int) ([]eventstore.Stored, []domain.Entry, error) {
	records, err := store.ReadStream(ctx, s.name, after, newest)
	if err != nil {
		return nil, nil, err
	}
	entries := make([]domain.Entry, len(records))
	for i, record := range records {
		if entries[i], err = domain.DecodeEntry(record.Type, record.Data); err != nil {
			return nil, nil, fmt.Errorf("stream %s, version %d: %w", s.name, record.Version, err)
		}
	}
	return records, entries, nil
}
