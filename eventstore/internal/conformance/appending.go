package conformance

import (
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/writ-kernel/writ/eventstore"
)

var errConflict = eventstore.ErrConflict

func versionsCountFromOne(s subject) {
	s.holds("a")
	s.lands(write("a", 0, "a1", "a2"))
	s.lands(write("b", 0, "b1"), write("a", 2, "a3"))
	s.holds("a", "a1", "a2", "a3")
	for _, stream := range []string{"a", "b"} {
		for i, record := range s.stream(stream) {
			if record.Stream != stream || record.Version != eventstore.Version(i+1) {
				s.Errorf("record %d of %s is version %d of %s", i, stream, record.Version, record.Stream)
			}
		}
	}
}

func wrongVersionConflicts(s subject) {
	s.lands(write("a", 0, "a1", "a2"))
	for _, expected := range []eventstore.Version{0, 1, 3} {
		s.conflicts(write("a", expected, "x", "y"))
	}
	s.conflicts(write("missing", 1, "x"))
	s.holds("a", "a1", "a2")
	s.holds("missing")
}

// A store that took equal records for a retry would let two claimants both win.
func repeatedAppendConflicts(s subject) {
	claim := write("a", 0, "claim")
	s.lands(claim)
	s.conflicts(claim)
	s.holds("a", "claim")
}

func conflictLeavesAtMostAPrefix(s subject) {
	s.conflicts(write("a", 0, "a1", "a2"), write("b", 0, "b1"), write("c", 7, "x"), write("d", 0, "y"))
	got := textsOf(s.log(10))
	prefixes := [][]string{{}, {"a1", "a2"}, {"a1", "a2", "b1"}}
	if !slices.ContainsFunc(prefixes, func(prefix []string) bool { return slices.Equal(got, prefix) }) {
		s.Fatalf("the log holds %q, want one of %q", got, prefixes)
	}
}

func appendMayNameAStreamTwice(s subject) {
	s.lands(write("a", 0, "a1", "a2"), write("b", 0, "b1"), write("a", 2, "a3"))
	s.holds("a", "a1", "a2", "a3")
	s.conflicts(write("c", 0, "c1"), write("c", 0, "x"))
	if slices.Contains(textsOf(s.stream("c")), "x") {
		s.Fatal("a write landed on a version that its own append had passed")
	}
}

func emptyWriteOnlyChecks(s subject) {
	s.lands(write("a", 0))
	s.holds("a")
	s.lands(write("a", 0, "a1"))
	s.conflicts(write("a", 0), write("b", 0, "x"))
	s.conflicts(write("a", 2), write("b", 0, "y"))
	s.lands(write("a", 1), write("b", 0, "b1"))
	s.holds("a", "a1")
	s.holds("b", "b1")
}

func batchLandsInOrder(s subject) {
	s.batchGives(nil)
	s.batchGives([]error{nil, nil, nil},
		appendOf(write("a", 0, "1")),
		after([]int{0}, write("b", 0, "2"), write("a", 1, "3")),
		after([]int{0, 1}, write("a", 2, "4")))
	if got := textsOf(s.log(10)); !slices.Equal(got, []string{"1", "2", "3", "4"}) {
		s.Fatalf("the log holds %q", got)
	}
}

func conflictSparesTheRest(s subject) {
	s.batchGives([]error{nil, errConflict, nil},
		appendOf(write("a", 0, "first")),
		appendOf(write("a", 0, "second")),
		appendOf(write("b", 0, "b1")))
	s.holds("a", "first")
	s.holds("b", "b1")
}

func afterFailsWhereVersionsMatch(s subject) {
	s.lands(write("budget", 0, "another node's"))
	s.batchGives([]error{errConflict, errConflict},
		appendOf(write("budget", 0, "ours")),
		after([]int{0}, write("tx", 0, "claim"), write("budget", 1, "on top of ours")))
	s.holds("budget", "another node's")
	s.holds("tx")
}

func afterNeedsEveryAppendWhole(s subject) {
	s.batchGives([]error{nil, errConflict, errConflict},
		appendOf(write("a", 0, "a1")),
		appendOf(write("b", 0, "may land"), write("c", 7, "x")),
		after([]int{0, 1}, write("d", 0, "y")))
	s.holds("d")
}

func afterIsTransitive(s subject) {
	s.batchGives([]error{errConflict, errConflict, nil, errConflict, nil},
		appendOf(write("a", 7, "x")),
		after([]int{0}, write("b", 0, "y")),
		appendOf(write("c", 0, "1")),
		after([]int{1}, write("d", 0, "z")),
		after([]int{2}, write("e", 0, "2")))
	if got := textsOf(s.log(10)); !slices.Equal(got, []string{"1", "2"}) {
		s.Fatalf("the log holds %q", got)
	}
}

func oneRacerWins(s subject) {
	var winners []string
	for version := range eventstore.Version(5) {
		errs := make([]error, 16)
		var racers sync.WaitGroup
		for i := range errs {
			racers.Go(func() { errs[i] = s.store.Append(s.Context(), appendOf(write("a", version, strconv.Itoa(i))))[0] })
		}
		racers.Wait()
		for i, err := range errs {
			if !errors.Is(err, errConflict) {
				s.check(err)
				winners = append(winners, strconv.Itoa(i))
			}
		}
		if len(winners) != int(version)+1 {
			s.Fatalf("the race at version %d gave %v", version, errs)
		}
	}
	s.holds("a", winners...)
}
