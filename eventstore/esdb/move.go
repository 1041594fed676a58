package esdb

import (
	"context"
	"fmt"

	"github.com/writ-kernel/writ/eventstore"
)

// Standing implements eventstore.Movable.
func (s *Store) Standing(ctx context.Context) (eventstore.Standing, error) {
	m, err := s.readMarker(ctx)
	return m.standing(), s.named(err)
}

// RetireTo implements eventstore.Movable, but cannot fence a process that has the
// log open, since the server checks only the stream that is written. Such a
// process stops when its subscription tells it, and its appends until then land.
// So stop the nodes first. One that opens the log later takes no append.
func (s *Store) RetireTo(ctx context.Context, was eventstore.Standing, successor string) error {
	return s.named(s.changeMarker(ctx, func(m marker) (marker, error) {
		next, err := m.standing().RetiredTo(was, successor)
		m.Stage, m.Successor = next.Stage, next.Successor
		return m, err
	}))
}

// BeginFill implements eventstore.Movable. Like RetireTo, it cannot fence a running process.
func (s *Store) BeginFill(ctx context.Context, origin string) error {
	return s.named(s.changeMarker(ctx, func(m marker) (marker, error) {
		if m.Stage == eventstore.StageFilling && m.Origin == origin {
			return m, nil
		}
		head, err := s.head(ctx)
		if err == nil && (head > 0 || m.Stage != eventstore.StageLive) {
			err = eventstore.ErrOccupied
		}
		m.Stage, m.Origin = eventstore.StageFilling, origin
		return m, err
	}))
}

// Fill implements eventstore.Movable. To keep their order, the records of different streams go in turn.
func (s *Store) Fill(ctx context.Context, records []eventstore.Stored) error {
	m, err := s.readMarker(ctx)
	if err == nil && m.Stage != eventstore.StageFilling {
		err = errNotFilling(m)
	}
	for err == nil && len(records) > 0 {
		first, run := records[0], s.leadingRun(records)
		switch {
		case len(run) == 0:
			err = fmt.Errorf("stream %s, version %d: %w", first.Stream, first.Version, eventstore.ErrTooLarge)
		case first.Version == 0:
			err = fmt.Errorf("stream %s, version 0: %w", first.Stream, eventstore.ErrConflict)
		default:
			err = s.write(ctx, s.address.prefix()+first.Stream, first.Version-1, run)
		}
		records = records[len(run):]
	}
	return s.named(err)
}

// leadingRun gives as many of the first records as one write can take.
func (s *Store) leadingRun(records []eventstore.Stored) (run []eventstore.Record) {
	size := 0
	for i, record := range records {
		size += sizeOf(record.Record)
		if record.Stream != records[0].Stream || record.Version != records[0].Version+eventstore.Version(i) || size > s.address.maxAppendSize {
			break
		}
		run = append(run, record.Record)
	}
	return run
}

// FinishFill implements eventstore.Movable.
func (s *Store) FinishFill(ctx context.Context) error {
	return s.named(s.changeMarker(ctx, func(m marker) (marker, error) {
		if m.Stage == eventstore.StageRetired {
			return m, errNotFilling(m)
		}
		m.Stage = eventstore.StageLive
		return m, nil
	}))
}

func errNotFilling(m marker) error { return fmt.Errorf("the store is %s, not filling", m.Stage) }

// checkLive asks the server only if the last marker that it knows of is not a live one.
func (s *Store) checkLive(ctx context.Context) error {
	if s.identity.seemsLive() {
		return ctx.Err()
	}
	m, err := s.readMarker(ctx)
	if err == nil && m.Stage != eventstore.StageLive {
		return eventstore.ErrNotLive
	}
	return err
}
