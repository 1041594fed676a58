package conformance

import (
	"strconv"
	"sync"

	"github.com/writ-kernel/writ/eventstore"
)

var (
	live    = eventstore.Standing{Stage: eventstore.StageLive}
	filling = eventstore.Standing{Stage: eventstore.StageFilling, Origin: "source"}
	filled  = eventstore.Standing{Stage: eventstore.StageLive, Origin: "source"}
	givenUp = eventstore.Standing{Stage: eventstore.StageRetired, Origin: "source"}
)

func retiredTo(successor string) eventstore.Standing {
	return eventstore.Standing{Stage: eventstore.StageRetired, Successor: successor}
}

func successorIsReplacedOnlyByName(m mover) {
	m.gives(m.RetireTo(m.Context(), filled, "first"), eventstore.ErrOvertaken)
	m.lands(write("a", 0, "1"))
	m.check(m.RetireTo(m.Context(), live, "first"))
	m.gives(m.RetireTo(m.Context(), live, "second"), eventstore.ErrOvertaken)
	m.gives(m.RetireTo(m.Context(), retiredTo("another"), "second"), eventstore.ErrOvertaken)
	m.stands(retiredTo("first"))
	m.check(m.RetireTo(m.Context(), retiredTo("first"), "second"))
	m.check(m.RetireTo(m.Context(), retiredTo("first"), "second"))
	m.gives(m.RetireTo(m.Context(), live, "first"), eventstore.ErrOvertaken)
	m.stands(retiredTo("second"))
	m.batchGives([]error{eventstore.ErrNotLive}, appendOf(write("a", 1, "2")))
}

func oneSuccessorWins(m mover) {
	was := live
	for _, round := range []string{"first ", "replacement "} {
		errs := make([]error, 6)
		var racers sync.WaitGroup
		for i := range errs {
			racers.Go(func() { errs[i] = m.RetireTo(m.Context(), was, round+strconv.Itoa(i)) })
		}
		racers.Wait()
		var winners []string
		for i, err := range errs {
			if err == nil {
				winners = append(winners, round+strconv.Itoa(i))
			} else {
				m.gives(err, eventstore.ErrOvertaken)
			}
		}
		if len(winners) != 1 {
			m.Fatalf("the winners are %q, want one", winners)
		}
		was = retiredTo(winners[0])
		m.stands(was)
	}
}

func givenUpNeverGoesLive(m mover) {
	m.check(m.BeginFill(m.Context(), "source"))
	m.check(m.RetireTo(m.Context(), filling, ""))
	m.check(m.RetireTo(m.Context(), filling, ""))
	if m.FinishFill(m.Context()) == nil {
		m.Fatal("it was made live")
	}
	m.stands(givenUp)
}

func liveCannotBeGivenUp(m mover) {
	m.check(m.BeginFill(m.Context(), "source"))
	m.check(m.FinishFill(m.Context()))
	m.gives(m.RetireTo(m.Context(), filling, ""), eventstore.ErrOvertaken)
	m.lands(write("a", 0, "1"))
	m.check(m.RetireTo(m.Context(), filled, "next"))
	m.gives(m.RetireTo(m.Context(), filling, ""), eventstore.ErrOvertaken)
	m.stands(eventstore.Standing{Stage: eventstore.StageRetired, Origin: "source", Successor: "next"})
}

func finishRacesWithGivingUp(m mover) {
	m.check(m.BeginFill(m.Context(), "source"))
	finished := make(chan error, 1)
	go func() { finished <- m.FinishFill(m.Context()) }()
	retireErr := m.RetireTo(m.Context(), filling, "")
	if <-finished == nil {
		m.gives(retireErr, eventstore.ErrOvertaken)
		m.stands(filled)
	} else {
		m.check(retireErr)
		m.stands(givenUp)
	}
}
