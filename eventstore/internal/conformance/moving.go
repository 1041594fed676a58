package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
)

// RunMovable tests the stages of a store. open is as for Run.
func RunMovable(t *testing.T, open func(t *testing.T) eventstore.Movable) {
	for name, test := range map[string]func(mover){
		"a retired store reads and takes no append": retiredTakesNoAppend,
		"a store is live only once it is filled":    liveOnlyOnceFilled,
		"a store with a log cannot be filled":       occupiedCannotBeFilled,
		"a successor is replaced only by name":      successorIsReplacedOnlyByName,
		"one of rival successors wins":              oneSuccessorWins,
		"a store that was given up never goes live": givenUpNeverGoesLive,
		"a store that went live cannot be given up": liveCannotBeGivenUp,
		"going live races with being given up":      finishRacesWithGivingUp,
	} {
		t.Run(name, func(t *testing.T) {
			store := open(t)
			test(mover{subject{t, store}, store})
		})
	}
}

type mover struct {
	subject
	eventstore.Movable
}

func (m mover) stands(want eventstore.Standing) {
	m.Helper()
	if got, err := m.Standing(m.Context()); err != nil || got != want {
		m.Fatalf("the store stands as %+v (%v), want %+v", got, err, want)
	}
}

func (m mover) gives(got, want error) {
	m.Helper()
	if !errors.Is(got, want) {
		m.Fatalf("error %v, want %v", got, want)
	}
}

func stored(stream string, version eventstore.Version, text string) eventstore.Stored {
	return eventstore.Stored{Record: write(stream, 0, text).Records[0], Stream: stream, Version: version, Position: 1000}
}

func retiredTakesNoAppend(m mover) {
	m.stands(live)
	m.lands(write("a", 0, "1"))
	m.check(m.RetireTo(m.Context(), live, "next"))
	m.check(m.RetireTo(m.Context(), live, "next"))
	m.stands(retiredTo("next"))
	m.batchGives([]error{eventstore.ErrNotLive}, appendOf(write("a", 1, "2")))
	m.gives(m.BeginFill(m.Context(), "source"), eventstore.ErrOccupied)
	if m.FinishFill(m.Context()) == nil {
		m.Fatal("a retired store was made live")
	}
	if got := textsOf(m.log(10)); !slices.Equal(got, []string{"1"}) {
		m.Fatalf("the log holds %q", got)
	}
}

func liveOnlyOnceFilled(m mover) {
	m.check(m.BeginFill(m.Context(), "source"))
	m.batchGives([]error{eventstore.ErrNotLive}, appendOf(write("a", 0, "early")))
	m.check(m.Fill(m.Context(), []eventstore.Stored{stored("a", 1, "1"), stored("b", 1, "2"), stored("a", 2, "3")}))
	m.check(m.BeginFill(m.Context(), "source"))
	m.gives(m.BeginFill(m.Context(), "another"), eventstore.ErrOccupied)
	m.gives(m.Fill(m.Context(), []eventstore.Stored{stored("a", 2, "3")}), eventstore.ErrConflict)
	m.gives(m.Fill(m.Context(), []eventstore.Stored{stored("a", 4, "gap")}), eventstore.ErrConflict)
	m.stands(eventstore.Standing{Stage: eventstore.StageFilling, Origin: "source"})
	m.check(m.FinishFill(m.Context()))
	m.check(m.FinishFill(m.Context()))
	m.stands(eventstore.Standing{Stage: eventstore.StageLive, Origin: "source"})
	m.lands(write("a", 2, "4"))
	if m.Fill(m.Context(), []eventstore.Stored{stored("c", 1, "late")}) == nil {
		m.Fatal("a live store was filled")
	}
	if got := textsOf(m.log(10)); !slices.Equal(got, []string{"1", "2", "3", "4"}) {
		m.Fatalf("the log holds %q", got)
	}
}

func occupiedCannotBeFilled(m mover) {
	m.lands(write("a", 0, "1"))
	m.gives(m.BeginFill(m.Context(), "source"), eventstore.ErrOccupied)
	m.lands(write("a", 1, "2"))
}
