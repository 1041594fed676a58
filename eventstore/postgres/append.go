package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/writ-kernel/writ/eventstore"
)

const callAppend = `CALL writ_append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`

// Append implements eventstore.Store, with one transaction and one round trip for the whole batch.
//
// A batch whose answer is lost is sent again under the same number. The server takes that in
// turn, after any copy that is still running, and repeats its results if a copy has committed.
func (s *Store) Append(ctx context.Context, batch ...eventstore.Append) []error {
	return s.append(ctx, eventstore.StageLive, batch)
}

func (s *Store) append(ctx context.Context, stage eventstore.Stage, batch []eventstore.Append) []error {
	if len(batch) == 0 {
		return nil
	}
	laidOut, errs := layOut(batch)
	landed, head, err := s.commit(ctx, stage, laidOut)
	if err != nil {
		return slices.Repeat([]error{err}, len(batch))
	}
	for i, place := range laidOut.places {
		if place > 0 && !landed[place-1] {
			errs[i] = eventstore.ErrConflict
		}
	}
	s.witness.sawBatch(batch, errs, head)
	return errs
}

func (s *Store) commit(ctx context.Context, stage eventstore.Stage, c *columns) (landed []bool, head eventstore.Position, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, 0, s.named(ctx.Err())
	}
	s.serial++
	err = s.use(ctx, s.writers, writePatience, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, callAppend, [16]byte(s.writer), s.serial, string(stage), c.streams,
			c.baseEnds, c.bases,
			c.checkEnds, c.checkSlots, c.checkExpected, c.checkReached,
			c.recordAppends, c.recordSlots, c.recordVersions, c.recordTypes, c.recordData,
		).Scan(&landed, &head)
	})
	switch {
	case err != nil:
		return nil, 0, err
	case landed == nil:
		return nil, 0, s.named(eventstore.ErrNotLive)
	default:
		s.head.raise(head)
		return landed, head, nil
	}
}
