package esdb

import (
	"context"
	"errors"
	"math"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/writ-kernel/writ/eventstore"
)

// ReadLog implements eventstore.Store. The client filters only subscriptions, so
// it is sent the other streams on the server too, and passes over them.
func (s *Store) ReadLog(ctx context.Context, after eventstore.Position, limit int) ([]eventstore.Stored, error) {
	from := max(min(after, math.MaxInt64), s.start)
	if head, searched := s.tail.known(); after >= head {
		from = max(from, searched)
	}
	records, err := s.readLog(ctx, from, after, limit)
	if errors.Is(err, errNoSuchOffset) {
		// The position lies between two events, so the read starts from the earlier.
		from, err = s.searchBack(ctx, func(event *client.RecordedEvent) bool { return offsetOf(event) <= from })
		if err == nil {
			records, err = s.readLog(ctx, from, after, limit)
		}
	}
	return records, s.named(err)
}

func (s *Store) readLog(ctx context.Context, from, after eventstore.Position, limit int) ([]eventstore.Stored, error) {
	if limit <= 0 {
		return nil, ctx.Err()
	}
	var records []eventstore.Stored
	size := 0
	for count := min(limit, pageEvents) + 1; ; count = min(count*8, pageEvents) {
		found, err := call(ctx, s.server, readingAll(client.Forwards, at(from), count))
		if err != nil {
			return nil, err
		}
		for _, event := range found.events {
			record, ours := s.recordOf(event)
			if !ours || record.Position <= after {
				continue
			}
			records, after, size = append(records, record), record.Position, size+len(record.Data)
			if len(records) == limit || size >= pageBytes {
				return records, nil
			}
		}
		if !found.full {
			return records, nil
		}
		from = offsetOf(found.last())
	}
}

// Head implements eventstore.Store.
func (s *Store) Head(ctx context.Context) (eventstore.Position, error) {
	head, err := s.head(ctx)
	return head, s.named(err)
}

// head always asks the server, but looks no further back than it has looked before.
func (s *Store) head(ctx context.Context) (eventstore.Position, error) {
	head, searched := s.tail.known()
	var end eventstore.Position
	_, err := s.searchBack(ctx, func(event *client.RecordedEvent) bool {
		record, ours := s.recordOf(event)
		if end = max(end, record.Position); ours {
			head = record.Position
		}
		return ours || record.Position <= searched
	})
	if err != nil {
		return 0, err
	}
	s.tail.raise(head, end)
	return head, nil
}

// searchBack returns the offset of the server's last event that matches, or 0.
func (s *Store) searchBack(ctx context.Context, matches func(*client.RecordedEvent) bool) (eventstore.Position, error) {
	from := client.AllPosition(client.End{})
	for count := 1; ; count = min(count*8, pageEvents) {
		found, err := call(ctx, s.server, readingAll(client.Backwards, from, count))
		if err != nil {
			return 0, err
		}
		for _, event := range found.events {
			if matches(event) {
				return offsetOf(event), nil
			}
		}
		if !found.full {
			return 0, nil
		}
		from = at(offsetOf(found.last()))
	}
}
