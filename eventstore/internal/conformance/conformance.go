// Package conformance is the suite that every event store passes. It asserts the
// interface's contract and no more: a failed append may leave a prefix, and
// positions may have gaps.
package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
)

// Run tests a store. open returns an empty log each time, and arranges to close it.
func Run(t *testing.T, open func(t *testing.T) eventstore.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"versions count from one", versionsCountFromOne},
		{"a wrong version conflicts", wrongVersionConflicts},
		{"a repeated append conflicts", repeatedAppendConflicts},
		{"a conflict leaves at most a prefix", conflictLeavesAtMostAPrefix},
		{"an append may name a stream twice", appendMayNameAStreamTwice},
		{"a write with no records only checks", emptyWriteOnlyChecks},
		{"a batch lands in order", batchLandsInOrder},
		{"a conflict spares the rest of its batch", conflictSparesTheRest},
		{"After fails even where versions match", afterFailsWhereVersionsMatch},
		{"After needs the whole of every append", afterNeedsEveryAppendWhole},
		{"After is transitive", afterIsTransitive},
		{"one racer wins", oneRacerWins},
		{"streams are linearizable", streamsAreLinearizable},
		{"bytes come back unchanged", bytesComeBackUnchanged},
		{"callers cannot alter the log", callersCannotAlterTheLog},
		{"a stream is read after a version or from its end", streamIsReadInPart},
		{"the log is read in pages", logIsReadInPages},
		{"Head is the last position", headIsTheLastPosition},
		{"a follower misses nothing", followerMissesNothing},
		{"Await returns for a record that is there", awaitReturnsForAnOldRecord},
		{"an append wakes every waiter", appendWakesEveryWaiter},
		{"Await ends with its context", awaitEndsWithItsContext},
		{"an ended context fails every method", endedContextFailsEveryMethod},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(subject{t, open(t)}) })
	}
	t.Run("each log has its own id", func(t *testing.T) {
		one, other := open(t), open(t)
		if one.ID() == "" || one.ID() == other.ID() {
			t.Fatalf("two logs have the ids %q and %q", one.ID(), other.ID())
		}
	})
}

// subject is a store under test.
type subject struct {
	*testing.T
	store eventstore.Store
}

func write(stream string, expected eventstore.Version, texts ...string) eventstore.Write {
	records := make([]eventstore.Record, len(texts))
	for i, text := range texts {
		records[i] = eventstore.Record{Type: "Noted", Data: []byte(text)}
	}
	return eventstore.Write{Stream: stream, Expected: expected, Records: records}
}

func appendOf(writes ...eventstore.Write) eventstore.Append { return eventstore.Append{Writes: writes} }

func after(indexes []int, writes ...eventstore.Write) eventstore.Append {
	return eventstore.Append{Writes: writes, After: indexes}
}

func textsOf(records []eventstore.Stored) []string {
	texts := make([]string, len(records))
	for i, record := range records {
		texts[i] = string(record.Data)
	}
	return texts
}

func (s subject) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// batchGives appends a batch and wants these errors.
func (s subject) batchGives(want []error, batch ...eventstore.Append) {
	s.Helper()
	if got := s.store.Append(s.Context(), batch...); !slices.EqualFunc(got, want, errors.Is) {
		s.Fatalf("Append gave %v, want %v", got, want)
	}
}

func (s subject) lands(writes ...eventstore.Write) {
	s.Helper()
	s.batchGives([]error{nil}, appendOf(writes...))
}

func (s subject) conflicts(writes ...eventstore.Write) {
	s.Helper()
	s.batchGives([]error{eventstore.ErrConflict}, appendOf(writes...))
}

func (s subject) stream(name string) []eventstore.Stored {
	s.Helper()
	records, err := s.store.ReadStream(s.Context(), name, 0, 0)
	s.check(err)
	return records
}

func (s subject) holds(stream string, want ...string) {
	s.Helper()
	if got := textsOf(s.stream(stream)); !slices.Equal(got, want) {
		s.Fatalf("stream %s holds %q, want %q", stream, got, want)
	}
}

// log reads everything, in pages of up to limit records.
func (s subject) log(limit int) []eventstore.Stored {
	s.Helper()
	var all []eventstore.Stored
	for position := eventstore.Position(0); ; {
		page, err := s.store.ReadLog(s.Context(), position, limit)
		s.check(err)
		if len(page) == 0 {
			return all
		}
		if len(page) > limit {
			s.Fatalf("a page has %d records, past its limit of %d", len(page), limit)
		}
		for _, record := range page {
			if record.Position <= position {
				s.Fatalf("position %d follows %d", record.Position, position)
			}
			position = record.Position
		}
		all = append(all, page...)
	}
}

func (s subject) head() eventstore.Position {
	s.Helper()
	head, err := s.store.Head(s.Context())
	s.check(err)
	return head
}
