package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	busyTimeout = 10 * time.Second
	busyPause   = time.Millisecond
)

// whileBusy repeats try for as long as another connection holds a lock that it needs.
//
// It stands in for SQLite's busy handler, which is not called for every lock (a
// switch to WAL is one), and which backs off so far that a busy process starves the others.
func whileBusy(ctx context.Context, try func() error) error {
	for start := time.Now(); ctx.Err() == nil; time.Sleep(busyPause) {
		err := try()
		if !hasCode(err, sqlite3.SQLITE_BUSY) {
			return err
		}
		if time.Since(start) > busyTimeout {
			return fmt.Errorf("another process has kept it locked for %v: %w", busyTimeout, err)
		}
	}
	return ctx.Err()
}

// hasCode compares the primary result code, the low byte of an extended one.
func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xff == code
}
