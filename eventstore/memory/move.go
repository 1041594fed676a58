package memory

import (
	"context"
	"fmt"

	"github.com/writ-kernel/writ/eventstore"
)

// Standing implements eventstore.Movable.
func (s *Store) Standing(ctx context.Context) (eventstore.Standing, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.standing, s.usable(ctx)
}

// RetireTo implements eventstore.Movable.
func (s *Store) RetireTo(ctx context.Context, was eventstore.Standing, successor string) error {
	return s.move(ctx, func() (err error) {
		s.standing, err = s.standing.RetiredTo(was, successor)
		return err
	})
}

// BeginFill implements eventstore.Movable.
func (s *Store) BeginFill(ctx context.Context, origin string) error {
	return s.move(ctx, func() error {
		filling := eventstore.Standing{Stage: eventstore.StageFilling, Origin: origin}
		if s.standing != filling && (s.standing.Stage != eventstore.StageLive || len(s.log) > 0) {
			return eventstore.ErrOccupied
		}
		s.standing = filling
		return nil
	})
}

// Fill implements eventstore.Movable. The records before a conflict stay.
func (s *Store) Fill(ctx context.Context, records []eventstore.Stored) error {
	writes := make([]eventstore.Write, len(records))
	for i, record := range records {
		writes[i] = eventstore.Write{Stream: record.Stream, Expected: record.Version - 1, Records: []eventstore.Record{record.Record}}
	}
	return s.move(ctx, func() error {
		if s.standing.Stage != eventstore.StageFilling {
			return s.errNotFilling()
		}
		return s.land(writes)
	})
}

// FinishFill implements eventstore.Movable.
func (s *Store) FinishFill(ctx context.Context) error {
	return s.move(ctx, func() error {
		if s.standing.Stage == eventstore.StageRetired {
			return s.errNotFilling()
		}
		s.standing.Stage = eventstore.StageLive
		return nil
	})
}

func (s *Store) errNotFilling() error {
	return fmt.Errorf("the store is %s, not filling", s.standing.Stage)
}

func (s *Store) move(ctx context.Context, step func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(ctx); err != nil {
		return err
	}
	return step()
}
