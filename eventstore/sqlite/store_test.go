package sqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/internal/conformance"
	"github.com/writ-kernel/writ/eventstore/sqlite"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "log.db") }

func open(t testing.TB, path string) *sqlite.Store {
	t.Helper()
	store, err := sqlite.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// openRaw opens the file as any other program would.
func openRaw(t *testing.T, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

// add appends one record of each size.
func add(stream string, expected eventstore.Version, sizes ...int) eventstore.Append {
	write := eventstore.Write{Stream: stream, Expected: expected}
	for _, size := range sizes {
		write.Records = append(write.Records, eventstore.Record{Type: "Noted", Data: make([]byte, size)})
	}
	return eventstore.Append{Writes: []eventstore.Write{write}}
}

func wantRecords(t *testing.T, store *sqlite.Store, want int) {
	t.Helper()
	records, err := store.ReadLog(t.Context(), 0, want+1)
	must(t, err)
	if len(records) != want {
		t.Fatalf("the log has %d records, want %d", len(records), want)
	}
}

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) eventstore.Store { return open(t, newPath(t)) })
}

func TestMovable(t *testing.T) {
	conformance.RunMovable(t, func(t *testing.T) eventstore.Movable { return open(t, newPath(t)) })
}

func TestAnAppendIsAllOrNothing(t *testing.T) {
	store := open(t, newPath(t))
	failing := add("a", 0, 1)
	failing.Writes = append(failing.Writes, add("b", 7, 1).Writes...)
	if errs := store.Append(t.Context(), failing, add("a", 0, 1, 1)); !errors.Is(errs[0], eventstore.ErrConflict) || errs[1] != nil {
		t.Fatalf("got %v", errs)
	}
	wantRecords(t, store, 2)
}

func TestCommitsAreSynced(t *testing.T) {
	store := open(t, newPath(t))
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "fullfsync": "1"} {
		if got, err := store.Pragma(t.Context(), pragma); got != want {
			t.Errorf("%s is %q (%v), want %q", pragma, got, err, want)
		}
	}
}

func TestReadLogBoundsItsBytes(t *testing.T) {
	store := open(t, newPath(t))
	must(t, store.Append(t.Context(), add("a", 0, 5<<20, 3<<20, 3<<20, 1))...)
	var position eventstore.Position
	for _, want := range []int{1, 2, 1} {
		page, err := store.ReadLog(t.Context(), position, 100)
		must(t, err)
		if len(page) != want {
			t.Fatalf("the page after %d has %d records, want %d", position, len(page), want)
		}
		position = page[want-1].Position
	}
}

func TestAFullDiskLosesNothingAndPasses(t *testing.T) {
	path := newPath(t)
	store := open(t, path)
	_, err := store.Pragma(t.Context(), "max_page_count = 24")
	must(t, err)
	acknowledged := 0
	for ; acknowledged < 100; acknowledged += 2 {
		stream := strconv.Itoa(acknowledged)
		errs := store.Append(t.Context(), add(stream, 0, 10), add(stream, 0, 10), add(stream, 1, 10_000))
		if errs[2] == nil {
			continue
		}
		for _, err = range errs {
			if err == nil || errors.Is(err, eventstore.ErrConflict) || !strings.Contains(err.Error(), "full") {
				t.Fatalf("on a full disk the batch gave %v", errs)
			}
		}
		break
	}
	if err == nil {
		t.Fatal("the disk never filled")
	}
	wantRecords(t, store, acknowledged)

	_, err = store.Pragma(t.Context(), "max_page_count = 1000")
	must(t, err)
	must(t, store.Append(t.Context(), add(strconv.Itoa(acknowledged), 0, 10_000))...)
	must(t, store.Close())
	wantRecords(t, open(t, path), acknowledged+1)
}

func TestAnotherWriterDelaysAppendsButNotReads(t *testing.T) {
	path := newPath(t)
	store, other := open(t, path), openRaw(t, path)
	must(t, store.Append(t.Context(), add("a", 0, 1))...)
	_, err := other.Exec(`BEGIN IMMEDIATE`)
	must(t, err)

	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	patient := make(chan []error, 1)
	go func() { patient <- store.Append(t.Context(), add("a", 1, 1)) }()
	if err := store.Append(impatient, add("b", 0, 1))[0]; !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an append to a locked file gave %v", err)
	}
	wantRecords(t, store, 1)

	_, err = other.Exec(`ROLLBACK`)
	must(t, err)
	must(t, <-patient...)
	wantRecords(t, store, 2)
}

func TestCloseEndsWaitersAndLaterCalls(t *testing.T) {
	store := open(t, newPath(t))
	woken := make(chan error, 1)
	go func() { woken <- store.Await(t.Context(), 0) }()
	must(t, store.Close())
	_, headErr := store.Head(t.Context())
	for _, err := range []error{<-woken, headErr, store.Append(t.Context(), add("a", 0, 1))[0]} {
		if err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("a closed store gave %v", err)
		}
	}
}
