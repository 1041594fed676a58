package commands_test

import (
	"context"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// orphan leaves a call in flight with nobody waiting for it, as a dead process would, until it reports after all.
func (r *rig) orphan(key string, reportsAfter time.Duration) {
	r.t.Helper()
	r.tool.will(hang(reportsAfter))
	ctx, hangUp := context.WithCancel(r.t.Context())
	wait := r.launch(ctx, pay(key, small))
	hangUp()
	wait().fails(context.Canceled)
	r.tool.will(nil)
}

func TestServeRecoversOnlyAfterItHasWatchedATimeoutPass(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.orphan("started", 5*timeout)
		r.claim(pay("claimed", small)).is(inFlight)
		pass(2 * timeout)
		r.twin().serve()
		pass(timeout)
		r.read("started").is(inFlight)
		r.read("claimed").is(inFlight)

		pass(2 * time.Second)
		r.read("claimed").is(blocked).because(domain.ClassTimeout)
		r.seal("claimed").fails(domain.ErrWrongState)
		wantEqual(t, "the receipt's status", r.receipt(r.read("started").is(unknown))["status"], "unknown")
		r.execute(pay("started", small, retrying)).is(unknown).replayed(true)

		pass(2 * timeout)
		r.read("started").is(executed)
		r.wantEffects(1)
	})
}

func TestServeExpiresAsksAndSeals(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("asked", large)).is(pending)
		r.sealedCall("sealed")
		r.serve()
		pass(askExpiry + time.Second)
		for _, key := range []string{"asked", "sealed"} {
			wantEqual(t, "the receipt's class", r.receipt(r.read(key).is(blocked))["error_class"], "expired")
		}
	})
}

func TestReconcile(t *testing.T) {
	for finding, effects := range map[domain.Status]int{executed: 1, blocked: 2} {
		r := newRig(t, newStore(t))
		r.tool.will(answer(commands.Outcome{Status: unknown}))
		r.execute(pay("k", small)).is(unknown)
		r.tool.will(nil)
		r.reply(r.Reconcile(t.Context(), idOf("k"), domain.Reconcile{By: agent, Status: finding})).fails(domain.ErrForbidden)
		wantEqual(t, "reconciled by", r.receipt(r.reconcile("k", finding).is(finding))["reconciled_by"], "olga")
		r.execute(pay("k", small, retrying)).is(executed)
		r.wantEffects(effects)
	}
}

func TestALateOutcomeBarsTheAttemptThatFollowed(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.orphan("k", 3*timeout)
		other := r.twin()
		first := other.execute(pay("k", small, waiting(2*timeout))).is(unknown).attempt().ID()
		other.reconcile("k", blocked).is(blocked)
		// These push the first attempt out of the stream's newest records.
		for range 20 {
			other.execute(pay("k", huge, retrying)).is(blocked).replayed(false)
		}
		other.answer(other.execute(pay("k", large, retrying)).is(pending), domain.ActionAccept).is(approved)
		pass(2 * timeout)

		got := other.execute(pay("k", large)).is(executed).replayed(true).attempt()
		wantEqual(t, "attempt", got.ID(), first)
		wantEqual(t, "contradicted", got.Contradicted, true)
		r.wantEffects(1)
	})
}

func TestAFindingSettlesOnlyTheAttemptThatItNames(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.tool.will(answer(commands.Outcome{Status: unknown}))
		first := r.execute(pay("k", small)).is(unknown).attempt().ID()
		finding := domain.Reconcile{By: operator, Status: blocked, Attempt: first}
		r.reply(r.Reconcile(t.Context(), idOf("k"), finding)).is(blocked)
		r.execute(pay("k", small, retrying)).is(unknown)
		r.reply(r.Reconcile(t.Context(), idOf("k"), finding)).fails(domain.ErrWrongState)
	})
}
