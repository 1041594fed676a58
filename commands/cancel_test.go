package commands_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestHangingUpAgainstCancelling(t *testing.T) {
	hangUp, cancel := context.Canceled, commands.ErrCancelled
	for name, c := range map[string]struct {
		cause   error
		early   bool
		amount  int
		status  domain.Status
		effects int
	}{
		"hang up before dispatch": {hangUp, true, small, executed, 1},
		"hang up after dispatch":  {hangUp, false, small, executed, 1},
		"hang up on an ask":       {hangUp, false, large, pending, 0},
		"cancel before dispatch":  {cancel, true, small, blocked, 0},
		"cancel after dispatch":   {cancel, false, small, unknown, 1},
		"cancel before an ask":    {cancel, true, large, blocked, 0},
		"cancel an ask":           {cancel, false, large, blocked, 0},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
				r.tool.will(take(time.Second))
				ctx, end := context.WithCancelCause(t.Context())
				if c.early {
					end(c.cause)
				}
				wait := r.launch(ctx, pay("k", c.amount, waiting(timeout)))
				end(c.cause)
				if errors.Is(c.cause, cancel) {
					wait().is(c.status).because(domain.ClassCancelled)
				} else {
					wait().fails(hangUp)
				}
				pass(2 * time.Second)
				r.read("k").is(c.status)
				r.wantEffects(c.effects)
			})
		})
	}
}

func TestCancelByID(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.tool.will(take(time.Second))
		r.execute(pay("asked", large)).is(pending)
		running := r.launch(t.Context(), pay("k", small))
		r.reply(r.Cancel(t.Context(), stranger, idOf("k"))).fails(domain.ErrNotFound)
		r.reply(r.twin().Cancel(t.Context(), agent, idOf("k"))).fails(domain.ErrWrongState)
		r.reply(r.Cancel(t.Context(), agent, idOf("k"))).is(unknown).because(domain.ClassCancelled)
		running().is(unknown)
		r.reply(r.Cancel(t.Context(), agent, idOf("k"))).fails(domain.ErrWrongState)
		r.reply(r.Cancel(t.Context(), approver, idOf("asked"))).fails(domain.ErrForbidden)
		r.reply(r.Cancel(t.Context(), operator, idOf("asked"))).is(blocked).because(domain.ClassCancelled)
	})
}

func TestCancellingASealedCallVoidsItsSeal(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		seal := r.sealedCall("k")
		r.reply(r.twin().Cancel(t.Context(), agent, idOf("k"))).is(blocked).because(domain.ClassCancelled)
		r.actuate(seal).fails(domain.ErrForbidden)
		r.wantEffects(0)
	})
}

func TestTheEarlierOfDeadlineAndTimeoutWins(t *testing.T) {
	for _, c := range []struct {
		deadline, takes time.Duration
		status          domain.Status
	}{
		{2 * time.Second, time.Second, executed},
		{time.Second, 2 * time.Second, unknown},
		{time.Hour, timeout + time.Millisecond, unknown},
		{0, time.Second, blocked},
	} {
		simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
			r.tool.will(take(c.takes))
			request := pay("k", small)
			request.Context.Deadline = time.Now().Add(c.deadline)
			if got := r.execute(request).is(c.status); c.status != executed {
				got.because(domain.ClassTimeout)
			}
		})
	}
}

func TestAnOwnerSendsNothingAfterItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &slowStore{Store: newStore(t), delay: timeout})
		r.execute(pay("k", small)).is(blocked).because(domain.ClassTimeout)
		r.wantEffects(0)
	})
}
