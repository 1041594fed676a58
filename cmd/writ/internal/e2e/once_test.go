//go:build unix

package e2e_test

import (
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func TestConcurrentSubmissionsOfOneKeyPayOnce(t *testing.T) {
	const submissions = 200
	s := newSite(t, refunds)
	a, b := s.serve(), s.serve()
	doors := []door{a.http("bot"), b.mcp("bot"), b.http("bot"), a.mcp("bot")}
	for _, order := range []string{"A-1", "A-2", "A-3"} {
		release := s.payments.stall(order)
		start, replies := make(chan struct{}), make(chan reply, submissions)
		for i := range submissions {
			go func() {
				<-start
				replies <- doors[i%len(doors)].call(refund(order, 40))
			}()
		}
		close(start)

		// While the payment is under way HTTP turns each duplicate away, and MCP holds it.
		var got []reply
		for len(got) < submissions/2-1 {
			got = append(got, await(t, "a duplicate", replies).is("in_flight").hasCode(409))
		}
		release()
		for len(got) < submissions {
			got = append(got, await(t, "an answer", replies))
		}

		originals := 0
		for _, r := range got {
			if r.ID != got[0].ID || r.Attempt != got[0].Attempt {
				r.fail("the attempt " + got[0].Attempt)
			}
			if r.code != 409 {
				r.is(domain.StatusExecuted).hasResult(confirmation)
			}
			if !r.Replayed {
				originals++
			}
		}
		if originals != 1 {
			t.Errorf("%d answers were no replay, want 1", originals)
		}
		s.payments.wantPaid(order, 1)
		s.wantEvents(got[0].ID, "ExecutionClaimed Sealed ActuationStarted OutcomeRecorded")
	}
}

func TestEveryDoorReplaysWhatAnotherRan(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	ran := s.stdio("bot").call(refund("A-1", 40)).is("executed")
	for _, other := range []door{server.http("bot"), server.mcp("bot"), s.stdio("bot", "--server", server.url)} {
		other.call(refund("A-1", 40)).replays(ran).hasResult(confirmation)
	}
	server.http("bot").call(refund("A-1", 41)).hasCode(422)
	s.payments.wantPaid("A-1", 1)
}

func TestALostAnswerBlocksItsKeyUntilItsOwnAttemptIsReconciled(t *testing.T) {
	s := newSite(t, refunds)
	bot := s.serve().http("bot")
	s.payments.answer("A-1", hangUp)
	lost := bot.call(refund("A-1", 40)).is("unknown")
	bot.call(refund("A-1", 40).retried()).replays(lost)
	s.payments.wantPaid("A-1", 1)

	s.writ("reconcile", lost.ID, "--attempt", lost.Attempt, "--status", "blocked")
	lostAgain := bot.call(refund("A-1", 40).retried()).is("unknown")
	s.start("reconcile", lost.ID, "--attempt", lost.Attempt, "--status", "blocked").exits(1)
	bot.call(refund("A-1", 40).retried()).replays(lostAgain)
	s.payments.wantPaid("A-1", 2)
}
