package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/writ-kernel/writ/eventstore"
)

// stageInterval is how often a running node asks whether its store has been retired.
const stageInterval = 200 * time.Millisecond

var (
	errFilling = errors.New("this store is being filled from another, and is not yet the whole log; " +
		"let 'writ migrate' finish, or run it again if it was interrupted")
	errRetired = errors.New("this store was retired by 'writ migrate', and takes no call; " +
		"give --store the URL that its log moved to, or run 'writ migrate' again if it was interrupted")
)

// readStage refuses a store that cannot even be read.
func readStage(ctx context.Context, store eventstore.Movable) (retired bool, err error) {
	standing, err := store.Standing(ctx)
	if err == nil && standing.Stage == eventstore.StageFilling {
		err = errFilling
	}
	return standing.Stage == eventstore.StageRetired, err
}

// whileLive gives a context that also ends, with errRetired, once the store is retired.
// The store refuses appends by itself, but a replay needs none, and would answer from a stale log.
func (n *node) whileLive(ctx context.Context) context.Context {
	live, end := context.WithCancelCause(ctx)
	n.inBackground(func(open context.Context) {
		defer end(nil)
		for ; open.Err() == nil; pause(open, stageInterval) {
			// A store that fails is reported by the calls that meet it.
			if retired, _ := readStage(open, n.store); retired {
				fmt.Fprintln(n.app.errOut, "writ:", errRetired)
				end(errRetired)
				return
			}
		}
	})
	return live
}

// endOf fails a process that stopped because its store was retired.
func endOf(live context.Context, err error) error {
	if err == nil && errors.Is(context.Cause(live), errRetired) {
		return exitStatus(exitError)
	}
	return err
}
