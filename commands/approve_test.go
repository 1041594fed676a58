package commands_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

var redefined = withPay(func(tool *commands.Tool) { tool.Description = "Pays someone else." })

func TestAResubmissionResumesAnApprovedCall(t *testing.T) {
	r := newRig(t, newStore(t))
	r.approvedCall("k")
	r.execute(pay("k", large, atVersion("2"))).is(approved).replayed(true)
	r.wantEffects(0)
	r.twin().execute(pay("k", large, sending(`{"amount":500}`))).is(executed).replayed(false)
	r.execute(pay("k", large)).is(executed).replayed(true)
	r.wantEffects(1)
}

func TestAnApprovedCallIsJudgedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		change change
		status domain.Status
		class  domain.Class
	}{
		"a new denial":      {withRule(domain.Rule{Name: "new", Then: domain.VerdictDeny}), blocked, domain.ClassDenied},
		"a new asking rule": {withRule(domain.Rule{Name: "new", Then: domain.VerdictAsk}), pending, domain.ClassApprovalRequired},
		"a changed tool":    {redefined, pending, domain.ClassApprovalRequired},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, newStore(t))
			r.approvedCall("k")
			r.twin(c.change).execute(pay("k", large)).is(c.status).because(c.class)
			r.wantEffects(0)
		})
	}
}

func TestKernelsRaceToResumeAnApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &slowStore{Store: newStore(t), delay: time.Millisecond})
		a, b := r.twin(), r.twin()
		r.approvedCall("k")
		a.serve()
		b.serve()
		r.execute(pay("k", large, waiting(timeout))).is(executed)
		pass(time.Second)
		r.wantEffects(1)
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "ApprovalRequested", "Approved", "Sealed", "ActuationStarted", "OutcomeRecorded")
	})
}

func TestServeResumesOnlyTheToolThatWasApproved(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.approvedCall("k")
		r.twin(redefined).serve()
		r.twin(func(setup *commands.Setup) { setup.Namespace = "other" }).serve()
		pass(time.Second)
		r.read("k").is(approved)
		r.serve()
		pass(time.Second)
		r.read("k").is(executed)
	})
}

func TestWait(t *testing.T) {
	answerWith := func(action domain.Action) func(*rig) { return func(r *rig) { r.twin().answer(r.read("k"), action) } }
	for name, c := range map[string]struct {
		limit     time.Duration
		meanwhile func(*rig)
		status    domain.Status
		class     domain.Class
	}{
		"approved elsewhere": {timeout, answerWith(domain.ActionAccept), executed, ""},
		"declined elsewhere": {timeout, answerWith(domain.ActionDecline), blocked, domain.ClassDeclined},
		"the wait runs out":  {timeout, func(*rig) {}, pending, domain.ClassApprovalRequired},
		"the ask runs out":   {time.Hour, func(*rig) {}, blocked, domain.ClassExpired},
		"the kernel drains":  {time.Hour, func(r *rig) { wantError(r.t, r.Drain(r.t.Context()), nil) }, pending, domain.ClassApprovalRequired},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
				held := r.launch(t.Context(), pay("k", large, waiting(c.limit)))
				pass(time.Second)
				c.meanwhile(r)
				if got := held().is(c.status).replayed(false); c.class != "" {
					got.because(c.class)
					r.wantEffects(0)
				}
			})
		})
	}
}

func TestAResumedCallOutlastsTheWait(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.tool.will(take(2 * time.Second))
		r.approvedCall("k")
		r.reply(r.Wait(t.Context(), agent, idOf("k"), time.Second)).is(inFlight)
		r.reply(r.Wait(t.Context(), agent, idOf("k"), timeout)).is(executed)
		r.wantEffects(1)
	})
}

func TestAnApprovedCallWaitsWhileItsToolIsOutOfReach(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.approvedCall("k")
		cutOff := r.twin(withPay(func(tool *commands.Tool) { tool.Actuator = nil }))
		cutOff.execute(pay("new", small)).is(blocked).because(domain.ClassUnreachable)
		cutOff.execute(pay("k", large, waiting(time.Second))).is(approved)
		r.execute(pay("k", large)).is(executed)
	})
}

func TestAReadShowsAnOverdueAskAsExpired(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("k", large)).is(pending)
		pass(askExpiry)
		r.read("k").is(blocked).because(domain.ClassExpired)
	})
}
