package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/writ-kernel/writ/eventstore"
)

var (
	errNotFilling = errors.New("the store is not being filled")
	errRetired    = errors.New("the store is retired")
)

// Standing implements eventstore.Movable.
func (s *Store) Standing(ctx context.Context) (standing eventstore.Standing, err error) {
	err = s.use(ctx, s.readers, readPatience, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT stage, origin, successor FROM writ_log`).Scan(&standing.Stage, &standing.Origin, &standing.Successor)
	})
	return standing, err
}

// RetireTo implements eventstore.Movable. It waits for a commit that is under way, and fences every node.
func (s *Store) RetireTo(ctx context.Context, was eventstore.Standing, successor string) error {
	return s.move(ctx, step{next: eventstore.StageRetired, origin: &was.Origin, successor: successor, was: was}, eventstore.ErrOvertaken)
}

// BeginFill implements eventstore.Movable.
func (s *Store) BeginFill(ctx context.Context, origin string) error {
	return s.move(ctx, step{next: eventstore.StageFilling, origin: &origin}, eventstore.ErrOccupied)
}

// Fill implements eventstore.Movable. All of the records land, or none.
func (s *Store) Fill(ctx context.Context, records []eventstore.Stored) error {
	writes := make([]eventstore.Write, len(records))
	for i, record := range records {
		writes[i] = eventstore.Write{Stream: record.Stream, Expected: record.Version - 1, Records: []eventstore.Record{record.Record}}
	}
	err := s.append(ctx, eventstore.StageFilling, []eventstore.Append{{Writes: writes}})[0]
	if errors.Is(err, eventstore.ErrNotLive) {
		return s.named(errNotFilling)
	}
	return err
}

// FinishFill implements eventstore.Movable.
func (s *Store) FinishFill(ctx context.Context) error {
	return s.move(ctx, step{next: eventstore.StageLive}, errRetired)
}

// step is what writ_move is asked for.
type step struct {
	next eventstore.Stage
	// origin is nil to keep the log's own.
	origin    *string
	successor string
	was       eventstore.Standing
}

func (s *Store) move(ctx context.Context, to step, refusal error) error {
	var moved bool
	err := s.use(ctx, s.writers, writePatience, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `CALL writ_move($1, $2, $3, $4, $5)`,
			string(to.next), to.origin, to.successor, string(to.was.Stage), to.was.Successor).Scan(&moved)
	})
	if err == nil && !moved {
		return s.named(refusal)
	}
	return err
}
