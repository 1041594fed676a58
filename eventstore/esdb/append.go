package esdb

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/writ-kernel/writ/eventstore"
)

// maxAppending bounds the appends of one batch that are with the server at once.
const maxAppending = 32

// Append implements eventstore.Store. An append waits for those that it was
// decided after, and for the earlier ones that name one of its streams. The rest
// go together, so that the server can share its commits among them.
func (s *Store) Append(ctx context.Context, batch ...eventstore.Append) []error {
	errs := make([]error, len(batch))
	ended := make([]chan struct{}, len(batch))
	lastOn := map[string]int{}
	slots := make(chan struct{}, maxAppending)
	var running sync.WaitGroup
	for i, next := range batch {
		ended[i] = make(chan struct{})
		earlier := slices.DeleteFunc(slices.Clone(next.After), func(base int) bool { return base < 0 || base >= i })
		baseless := len(earlier) < len(next.After)
		for _, write := range next.Writes {
			if last, ok := lastOn[write.Stream]; ok && last != i {
				earlier = append(earlier, last)
			}
			lastOn[write.Stream] = i
		}
		running.Go(func() {
			defer close(ended[i])
			for _, other := range earlier {
				<-ended[other]
			}
			if baseless || slices.ContainsFunc(next.After, func(base int) bool { return errs[base] != nil }) {
				errs[i] = eventstore.ErrConflict
				return
			}
			slots <- struct{}{}
			errs[i] = s.named(s.append(ctx, next.Writes))
			<-slots
		})
	}
	running.Wait()
	return errs
}

func (s *Store) append(ctx context.Context, writes []eventstore.Write) error {
	if err := s.checkLive(ctx); err != nil {
		return err
	}
	for _, write := range writes {
		if size := sizeOf(write.Records...); size > s.address.maxAppendSize {
			return fmt.Errorf("stream %s: %d bytes, with a limit of %d: %w", write.Stream, size, s.address.maxAppendSize, eventstore.ErrTooLarge)
		}
	}
	for _, write := range writes {
		if err := s.write(ctx, s.address.prefix()+write.Stream, write.Expected, write.Records); err != nil {
			return err
		}
	}
	return nil
}

// sizeOf counts as the server does, at two bytes for each character of a type.
func sizeOf(records ...eventstore.Record) (size int) {
	for _, record := range records {
		size += len(record.Data) + 2*len(record.Type)
	}
	return size
}
