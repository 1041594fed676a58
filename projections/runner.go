package projections

import (
	"cmp"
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
		head, err := v.store.Head(ctx)
		if err == nil {
			err = v.CatchUp(ctx)
		}
		if err == nil {
			err = v.store.Await(ctx, head)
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
	return v.mending(ctx, func() error {
		_, err := v.catchUp(ctx)
		return err
	})
}

// catchUp returns the checkpoint at which the views had caught up.
func (v *Views) catchUp(ctx context.Context) (at checkpoint, err error) {
	target, err := v.store.Head(ctx)
	for done := false; err == nil && !done; {
		at, done, err = v.advance(ctx, target)
	}
	return at, err
}

// advance applies the next page of the log, unless the views are done: at target, or at the log's end.
func (v *Views) advance(ctx context.Context, target eventstore.Position) (at checkpoint, done bool, err error) {
	select {
	case v.feeding <- struct{}{}:
		defer func() { <-v.feeding }()
	case <-ctx.Done():
		return at, false, ctx.Err()
	}
	at, err = readCheckpoint(v.db.QueryRow)
	if err != nil || at.log != v.store.ID() {
		// The file was emptied, or taken by a process with another log.
		return at, false, cmp.Or(ctx.Err(), v.adopt(ctx))
	}
	if at.position >= target {
		return at, true, nil
	}
	records, err := v.store.ReadLog(ctx, at.position, pageSize)
	if err != nil || len(records) == 0 {
		return at, true, err
	}
	return at, false, v.apply(ctx, at, records)
}

func (v *Views) apply(ctx context.Context, from checkpoint, records []eventstore.Stored) error {
	changes, err := v.project(ctx, records)
	if err != nil {
		return err
	}
	return v.write(ctx, func(tx *sql.Tx) error {
		// Another process may have fed or reset the file meanwhile.
		if at, err := readCheckpoint(tx.QueryRow); err != nil || at != from {
			return err
		}
		if err := changes.save(tx); err != nil {
			return err
		}
		last := records[len(records)-1]
		_, err := tx.Exec(`UPDATE checkpoint SET position = ?, hash = ?`, last.Position, domain.DigestOf(last.Data))
		return err
	})
}
