package memory

import (
	"bytes"
	"context"
	"slices"

	"github.com/writ-kernel/writ/eventstore"
)

// Tear injects faults; nil ends them. decide is asked about each append that is
// about to be tried. If it gives an error, only the first land writes are tried
// and Append returns that error, even where all of them landed or one conflicted.
//
// decide runs on the appender's goroutine with no lock held, so it may block or
// use the store, and must be safe for concurrent use if there are several.
func (s *Store) Tear(decide func(eventstore.Append) (land int, err error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tear = decide
}

// Append implements eventstore.Store. The writes before a conflict stay.
func (s *Store) Append(ctx context.Context, batch ...eventstore.Append) []error {
	errs := make([]error, len(batch))
	whole := make([]bool, len(batch))
	for i, next := range batch {
		if slices.ContainsFunc(next.After, func(base int) bool { return base < 0 || base >= i || !whole[base] }) {
			errs[i] = eventstore.ErrConflict
			continue
		}
		whole[i], errs[i] = s.append(ctx, next)
	}
	return errs
}

func (s *Store) append(ctx context.Context, next eventstore.Append) (whole bool, err error) {
	s.mu.Lock()
	decide, err := s.tear, s.usable(ctx)
	s.mu.Unlock()
	if err != nil {
		return false, err
	}
	if decide != nil {
		if land, fault := decide(next); fault != nil {
			tried := next.Writes[:min(max(land, 0), len(next.Writes))]
			return s.write(tried) == nil && len(tried) == len(next.Writes), fault
		}
	}
	err = s.write(next.Writes)
	return err == nil, err
}

func (s *Store) write(writes []eventstore.Write) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	if s.standing.Stage != eventstore.StageLive {
		return eventstore.ErrNotLive
	}
	return s.land(writes)
}

func (s *Store) land(writes []eventstore.Write) error {
	defer s.wake()
	for _, write := range writes {
		if eventstore.Version(len(s.streams[write.Stream])) != write.Expected {
			return eventstore.ErrConflict
		}
		for i, record := range write.Records {
			stored := eventstore.Stored{
				Record:   eventstore.Record{Type: record.Type, Data: bytes.Clone(record.Data)},
				Stream:   write.Stream,
				Version:  write.Expected + eventstore.Version(i+1),
				Position: eventstore.Position(len(s.log) + 1),
			}
			s.log = append(s.log, stored)
			s.streams[write.Stream] = append(s.streams[write.Stream], stored)
		}
	}
	return nil
}
