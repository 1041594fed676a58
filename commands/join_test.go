package commands_test

import (
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
)

func TestAKeylessWriteJoinsUntilItsAnswerIsDelivered(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.tool.will(take(time.Second))
		running := r.launch(t.Context(), pay("", small, undelivered))
		joined := r.twin().execute(pay("", small)).is(inFlight).replayed(true)
		wantEqual(t, "transaction", running().is(executed).Transaction.ID(), joined.Transaction.ID())
		resent := r.execute(pay("", small, undelivered)).is(executed).replayed(true)
		r.wantEffects(1)

		r.Delivered(resent.Answer)
		r.execute(pay("", small)).is(executed).replayed(false)
		r.execute(pay("", small)).is(executed).replayed(false)
		r.wantEffects(3)
	})
}

func TestAnIdenticalCallWaitsForADeliveryOnItsWay(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		first := r.execute(pay("", small, undelivered)).is(executed)
		next := r.twin().launch(t.Context(), pay("", small))
		pass(100 * time.Millisecond)
		r.Delivered(first.Answer)
		next().is(executed).replayed(false)
	})
}

func TestAStaleDeliveryReleasesNoLaterCall(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		first := r.execute(pay("", small)).is(executed)
		r.execute(pay("", small, undelivered)).is(executed).replayed(false)
		r.Delivered(first.Answer)
		r.execute(pay("", small)).is(executed).replayed(true)
	})
}

func TestOnlyIdenticalWritesJoin(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.tool.will(answer(commands.Outcome{Status: unknown}))
		r.execute(pay("", small)).is(unknown)
		r.execute(pay("", small)).is(unknown).replayed(true)
		r.execute(pay("", large)).is(pending)
		r.execute(pay("", large)).is(pending).replayed(true)

		r.tool.will(nil)
		inSession := func(request *commands.Request) { request.Session = "s" }
		for _, differently := range []option{by(stranger), inSession, sending(`{"amount":6}`), calling("look"), calling("look")} {
			r.execute(pay("", small, undelivered, differently)).is(executed).replayed(false)
		}
	})
}

func TestTheSingleCommandsDeliverTheirAnswersToo(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("", small, undelivered)).is(executed)
		r.claim(pay("", small)).is(executed).replayed(true)
		r.claim(pay("", small)).is(inFlight).replayed(false)
		for range 2 {
			claimed := r.claim(pay("", huge)).is(inFlight).replayed(false)
			r.reply(r.Seal(t.Context(), agent, claimed.Transaction.ID())).is(blocked)
		}
	})
}
