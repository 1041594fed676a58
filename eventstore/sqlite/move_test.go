package sqlite_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/sqlite"
)

// keepAppending adds records to a stream of its own, two at a time, until an append fails or the
// test ends. It returns once the first has landed. wait gives how many were acknowledged, and the failure.
func keepAppending(t *testing.T, store *sqlite.Store, stream string) (wait func() (int, error)) {
	must(t, store.Append(t.Context(), add(stream, 0, 100, 100))...)
	var appending sync.WaitGroup
	var err error
	version := eventstore.Version(2)
	appending.Go(func() {
		for ; ; version += 2 {
			if err = store.Append(t.Context(), add(stream, version, 100, 100))[0]; err != nil {
				return
			}
		}
	})
	t.Cleanup(appending.Wait)
	return func() (int, error) {
		appending.Wait()
		return int(version), err
	}
}

func TestRetiringFencesThoseWhoHaveTheFileOpen(t *testing.T) {
	path := newPath(t)
	mover, other := open(t, path), open(t, path)
	var appenders []func() (int, error)
	for i := range 2 {
		appenders = append(appenders, keepAppending(t, other, strconv.Itoa(i)))
	}
	must(t, mover.RetireTo(t.Context(), eventstore.Standing{Stage: eventstore.StageLive}, "next"))
	head, err := mover.Head(t.Context())
	must(t, err)
	acknowledged := 0
	for _, wait := range appenders {
		count, err := wait()
		if acknowledged += count; !errors.Is(err, eventstore.ErrNotLive) {
			t.Errorf("an appender ended with %v", err)
		}
	}
	if acknowledged != int(head) {
		t.Errorf("%d records were acknowledged, and the log was retired at %d", acknowledged, head)
	}
	wantRecords(t, mover, acknowledged)
}

func TestNothingGetsPastTheFence(t *testing.T) {
	path := newPath(t)
	store := open(t, path)
	must(t, store.BeginFill(t.Context(), "source"))
	if err := store.Fill(t.Context(), []eventstore.Stored{{Stream: "a", Version: 2}}); !errors.Is(err, eventstore.ErrConflict) {
		t.Fatalf("a gap gave %v", err)
	}
	must(t, store.Close())
	store = open(t, path)
	for name, next := range map[string]eventstore.Append{"a write": add("a", 0, 1), "a bare check": add("a", 0), "a conflict": add("a", 5, 1)} {
		if err := store.Append(t.Context(), next)[0]; !errors.Is(err, eventstore.ErrNotLive) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	_, err := openRaw(t, path).Exec(`INSERT INTO events VALUES (1, 'a', 1, 'Noted', x'')`)
	if err == nil || !strings.Contains(err.Error(), "moving") {
		t.Errorf("plain SQL gave %v", err)
	}
}
