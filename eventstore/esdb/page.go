package esdb

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A long read goes in pages, so that each can have a deadline.
const (
	pageEvents = 512
	pageBytes  = 4 << 20
)

var errNoSuchOffset = errors.New("no event starts at that position")

// page is the answer to one read.
type page struct {
	events []*client.RecordedEvent
	// full means that more may follow.
	full bool
}

func (p page) last() *client.RecordedEvent { return p.events[len(p.events)-1] }

// readingStream includes the event at from, in either direction.
func readingStream(stream string, direction client.Direction, from client.StreamPosition, count int) operation[page] {
	return func(ctx context.Context, c *client.Client) (page, error) {
		reader, err := c.ReadStream(ctx, stream, client.ReadStreamOptions{Direction: direction, From: from}, uint64(count))
		if err != nil {
			return page{}, err
		}
		found, err := collect(ctx, reader, count)
		if hasCode(err, client.ErrorCodeResourceNotFound) {
			return page{}, nil
		}
		return found, err
	}
}

// readingAll reads the events of every stream on the server. It includes the one at from only when it goes forwards.
func readingAll(direction client.Direction, from client.AllPosition, count int) operation[page] {
	return func(ctx context.Context, c *client.Client) (page, error) {
		reader, err := c.ReadAll(ctx, client.ReadAllOptions{Direction: direction, From: from}, uint64(count))
		if err != nil {
			return page{}, err
		}
		found, err := collect(ctx, reader, count)
		if err != nil && (status.Code(err) == codes.InvalidArgument || strings.Contains(err.Error(), "ReadAllResult")) {
			return page{}, refusal{errors.Join(errNoSuchOffset, err)}
		}
		return found, err
	}
}

func collect(ctx context.Context, reader *client.ReadStream, count int) (page, error) {
	defer reader.Close()
	var found page
	// The first event may be the last of the page before, so size alone never stops there.
	for size := 0; size < pageBytes || len(found.events) < 2; {
		next, err := reader.Recv()
		if errors.Is(err, io.EOF) {
			found.full = len(found.events) == count
			return found, overdue(ctx)
		}
		if err != nil {
			return page{}, err
		}
		found.events = append(found.events, next.OriginalEvent())
		size += len(next.OriginalEvent().Data)
	}
	found.full = true
	return found, nil
}

// overdue distrusts the end of a late read, since the server ends one that it cut short as if it were whole.
func overdue(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return ctx.Err()
}
