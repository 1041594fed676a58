// Package esdb keeps the log in EventStoreDB, which many nodes may share. The
// server appends to one stream at a time, so an append that fails may leave a
// prefix of its writes.
package esdb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/writ-kernel/writ/eventstore"
)

var errClosed = errors.New("the store is closed")

// Store implements eventstore.Movable.
type Store struct {
	address  address
	server   *connection
	identity identity
	tail     tail
	// start is the offset of the log's first marker, which no record precedes.
	start eventstore.Position

	stop     context.CancelCauseFunc
	followed chan struct{}
}

// Open opens the log at an esdb:// or esdb+discover:// URL, or creates it. It
// refuses a log with a newer format.
//
// Beside the client's own settings the URL takes log, a name that lets several
// logs share a server, and maxAppendSize, for a server whose limit is not 1 MiB.
func Open(ctx context.Context, url string) (*Store, error) {
	address, err := parseAddress(url)
	if err != nil {
		return nil, fmt.Errorf("the EventStoreDB URL: %w", err)
	}
	life, stop := context.WithCancelCause(context.Background())
	s := &Store{address: address, stop: stop, followed: make(chan struct{})}
	s.server = &connection{life: life, config: address.config, greet: s.greet}
	from, err := s.open(ctx)
	if err != nil {
		stop(errClosed)
		return nil, s.named(err)
	}
	go s.follow(life, from)
	return s, nil
}

// open returns the offset that the subscription starts from.
func (s *Store) open(ctx context.Context) (from eventstore.Position, err error) {
	if s.start, err = s.establish(ctx); err != nil {
		return 0, err
	}
	s.tail.raise(0, s.start)
	if _, err := s.head(ctx); err != nil {
		return 0, err
	}
	_, from = s.tail.known()
	// The subscription will not tell of a marker before its start.
	_, err = s.readMarker(ctx)
	return from, err
}

// ID implements eventstore.Store.
func (s *Store) ID() string { return s.identity.logID() }

// Close ends the running calls, which leaves an append's fate open, and makes every later call fail.
func (s *Store) Close() error {
	s.stop(errClosed)
	<-s.followed
	return nil
}

// recordOf gives the event as a record, if it is one of this log's.
func (s *Store) recordOf(event *client.RecordedEvent) (eventstore.Stored, bool) {
	stream, ours := strings.CutPrefix(event.StreamID, s.address.prefix())
	return eventstore.Stored{
		Record:   eventstore.Record{Type: event.EventType, Data: event.Data},
		Stream:   stream,
		Version:  versionOf(event),
		Position: offsetOf(event),
	}, ours
}

// versionOf counts from 1, where the server's revisions count from 0.
func versionOf(event *client.RecordedEvent) eventstore.Version {
	return eventstore.Version(event.EventNumber + 1)
}

// offsetOf is where the event starts in the server's file.
func offsetOf(event *client.RecordedEvent) eventstore.Position {
	return eventstore.Position(event.Position.Commit)
}

func at(offset eventstore.Position) client.Position {
	return client.Position{Commit: uint64(offset), Prepare: uint64(offset)}
}

// named says which log an error is about.
func (s *Store) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("log %s on EventStoreDB at %s: %w", s.address.log, s.address.hosts, err)
}
