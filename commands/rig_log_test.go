package commands_test

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

var errDisk = errors.New("the disk is full")

// broken is a tear that lands nothing.
func broken(eventstore.Append) (int, error) { return 0, errDisk }

// slowStore counts commits, each of which takes a while.
type slowStore struct {
	eventstore.Store
	delay   time.Duration
	commits atomic.Int64
}

func (s *slowStore) Append(ctx context.Context, batch ...eventstore.Append) []error {
	s.commits.Add(1)
	time.Sleep(s.delay)
	return s.Store.Append(ctx, batch...)
}

// backlog implements commands.Backlog by folding the log.
type backlog struct {
	store    eventstore.Store
	position eventstore.Position
	states   map[uuid.UUID]domain.Transaction
}

func (b *backlog) Due(_ context.Context, now time.Time) (due []uuid.UUID, _ error) {
	for _, record := range logAfter(b.store, b.position) {
		if id, ok := domain.TransactionOf(record.Stream); ok {
			b.states[id] = b.states[id].Evolve(entryOf(record))
		}
		b.position = record.Position
	}
	for id, state := range b.states {
		expiry := state.Current().ExpiresAt()
		if state.Status() == inFlight || state.Status() == approved || (!expiry.IsZero() && !now.Before(expiry)) {
			due = append(due, id)
		}
	}
	return due, nil
}

func logAfter(store eventstore.Store, after eventstore.Position) (records []eventstore.Stored) {
	for {
		page := must(store.ReadLog(context.Background(), after, math.MaxInt16))
		if len(page) == 0 {
			return records
		}
		records, after = append(records, page...), page[len(page)-1].Position
	}
}

func recordsOf(store eventstore.Store, stream string) []eventstore.Stored {
	return must(store.ReadStream(context.Background(), stream, 0, 0))
}

func typesIn(store eventstore.Store, stream string) (types []string) {
	for _, record := range recordsOf(store, stream) {
		types = append(types, record.Type)
	}
	return types
}

func entryOf(record eventstore.Stored) domain.Entry {
	return must(domain.DecodeEntry(record.Type, record.Data))
}

func checkChains(t *testing.T, store eventstore.Store) {
	hashes := map[string]domain.Digest{}
	for _, record := range logAfter(store, 0) {
		if record.Version == 1 {
			hashes[record.Stream] = domain.ChainStart(record.Stream)
		}
		if entryOf(record).Prev != hashes[record.Stream] {
			t.Errorf("the chain of %s is broken at version %d", record.Stream, record.Version)
		}
		hashes[record.Stream] = domain.DigestOf(record.Data)
	}
}
