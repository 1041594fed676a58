package projections

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

const (
	pageSize = 4096
	// gatherPause lets records gather, so that most transactions are written once,
	// finished. No reader waits for it: a list catches up by itself.
	gatherPause = 100 * time.Millisecond
	retryPause  = 2 * time.Second
)

// Run keeps the views near the end of the log until the context ends.
func (v *Views) Run(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		pause := gatherPause
		position, err := v.catchUp(ctx)
		if err == nil {
			err = v.store.Await(ctx, position)
		}
		if err != nil && ctx.Err() == nil {
			log.Error("could not update the views", "error", err)
			pause = retryPause
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// CatchUp returns once the views hold everything that the log held when it was called.
func (v *Views) CatchUp(ctx context.Context) error {
	_, err := v.catchUp(ctx)
	return err
}

func (v *Views) catchUp(ctx context.Context) (eventstore.Position, error) {
	target, err := v.store.Head(ctx)
	for err == nil {
		var reached eventstore.Position
		if reached, err = v.applyPage(ctx, target); reached >= target {
			return reached, err
		}
	}
	return 0, err
}

// applyPage applies the next records unless the views have reached target, and returns where they stand.
func (v *Views) applyPage(ctx context.Context, target eventstore.Position) (eventstore.Position, error) {
	select {
	case v.feeding <- struct{}{}:
		defer func() { <-v.feeding }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	from, err := readCheckpoint(v.db.QueryRow)
	if err != nil || from.position >= target {
		return from.position, err
	}
	records, err := v.store.ReadLog(ctx, from.position, pageSize)
	if err != nil || len(records) == 0 {
		return target, err
	}
	changes, err := v.project(ctx, records)
	if err != nil {
		return 0, err
	}
	last := records[len(records)-1]
	reached := last.Position
	err = v.write(ctx, func(tx *sql.Tx) error {
		// Another process may have fed or reset the file meanwhile.
		if at, err := readCheckpoint(tx.QueryRow); err != nil || at != from {
			reached = at.position
			return err
		}
		if err := changes.save(tx); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE checkpoint SET position = ?, hash = ?`, last.Position, domain.DigestOf(last.Data))
		return err
	})
	return reached, err
}
