package esdb

import (
	"context"
	"sync/atomic"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/writ-kernel/writ/eventstore"
)

const (
	longestPause = time.Second
	// checkpointEvery is how many windows of 32 events the server passes over before it says how far it is.
	checkpointEvery = 8
)

// Await implements eventstore.Store. It waits through an outage, and fails only
// where the server refuses a subscription.
func (s *Store) Await(ctx context.Context, after eventstore.Position) error {
	for ctx.Err() == nil {
		head, changed, refused := s.tail.watch()
		if refused != nil || head > after {
			return s.named(refused)
		}
		select {
		case <-changed:
		case <-s.followed:
			return s.named(errClosed)
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// follow keeps one catch-up subscription for as long as the store is open.
func (s *Store) follow(ctx context.Context, from eventstore.Position) {
	defer close(s.followed)
	var reached atomic.Pointer[client.Position]
	reached.Store(new(at(from)))
	for wait := firstPause; pause(ctx, wait-firstPause) == nil; wait = min(2*wait, longestPause) {
		began := time.Now()
		if _, err := attempt(ctx, s.server, 0, s.subscribing(&reached)); definite(err) {
			s.tail.setRefused(err)
		}
		if time.Since(began) > longestPause {
			wait = firstPause
		}
	}
	s.tail.setRefused(errClosed)
}

func (s *Store) subscribing(reached *atomic.Pointer[client.Position]) operation[struct{}] {
	return func(ctx context.Context, c *client.Client) (none struct{}, err error) {
		subscription, err := c.SubscribeToAll(ctx, client.SubscribeToAllOptions{
			From:               *reached.Load(),
			CheckpointInterval: checkpointEvery,
			Filter: &client.SubscriptionFilter{
				Type: client.StreamFilterType, Prefixes: []string{s.address.prefix(), s.address.markerStream()},
			},
		})
		if err != nil {
			return none, err
		}
		defer subscription.Close()
		s.tail.setRefused(nil)
		for {
			switch next := subscription.Recv(); {
			case next.SubscriptionDropped != nil:
				return none, next.SubscriptionDropped.Error
			case next.CheckPointReached != nil:
				reached.Store(next.CheckPointReached)
			case next.EventAppeared != nil:
				event := next.EventAppeared.OriginalEvent()
				s.notice(event)
				reached.Store(new(event.Position))
			}
		}
	}
}

func (s *Store) notice(event *client.RecordedEvent) {
	if record, ours := s.recordOf(event); ours {
		s.tail.raise(record.Position, record.Position)
	} else if event.StreamID == s.address.markerStream() {
		s.identity.heardOf(versionOf(event))
	}
}
