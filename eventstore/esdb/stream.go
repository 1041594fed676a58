package esdb

import (
	"context"
	"math"
	"slices"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/writ-kernel/writ/eventstore"
)

// ReadStream implements eventstore.Store.
func (s *Store) ReadStream(ctx context.Context, stream string, after eventstore.Version, newest int) ([]eventstore.Stored, error) {
	stream, after = s.address.prefix()+stream, min(after, math.MaxInt64)
	if newest > 0 {
		return s.readNewest(ctx, stream, after, newest)
	}
	var records []eventstore.Stored
	for {
		found, err := call(ctx, s.server, readingStream(stream, client.Forwards, client.Revision(uint64(after)), pageEvents))
		if err != nil {
			return nil, s.named(err)
		}
		for _, event := range found.events {
			record, _ := s.recordOf(event)
			records, after = append(records, record), record.Version
		}
		if !found.full {
			return records, nil
		}
	}
}

func (s *Store) readNewest(ctx context.Context, stream string, after eventstore.Version, newest int) ([]eventstore.Stored, error) {
	var records []eventstore.Stored
	for from := client.StreamPosition(client.End{}); ; {
		found, err := call(ctx, s.server, readingStream(stream, client.Backwards, from, min(newest-len(records), pageEvents)))
		if err != nil {
			return nil, s.named(err)
		}
		for _, event := range found.events {
			if record, _ := s.recordOf(event); record.Version > after {
				records = append(records, record)
			}
		}
		if !found.full || len(records) == newest || versionOf(found.last()) <= after+1 {
			slices.Reverse(records)
			return records, nil
		}
		from = client.Revision(found.last().EventNumber - 1)
	}
}
