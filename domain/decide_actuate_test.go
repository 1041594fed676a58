package domain_test

import (
	"testing"
	"time"

	"github.com/writ-kernel/writ/domain"
)

const (
	executed = domain.StatusExecuted
	blocked  = domain.StatusBlocked
	failed   = domain.StatusFailed
	unknown  = domain.StatusUnknown
)

func TestStart(t *testing.T) {
	start := func(sealedBy events) *domain.Start {
		return &domain.Start{Seal: fold(sealedBy).Latest().SealClaims(), Binding: binding, Timeout: timeout, Owner: owner}
	}
	altered := func(change func(*domain.Start)) scenario {
		return scenario{given: ready, when: edit(start(ready), change), err: domain.ErrForbidden}
	}
	resealed := and(retried, sealed(allowRule))
	play(t, map[string]scenario{
		"a good seal":          {given: ready, when: start(ready), then: events{started(owner)}, status: domain.StatusInFlight},
		"no seal":              {given: undecided, when: start(ready), err: domain.ErrForbidden},
		"a used seal":          {given: running, when: start(ready), err: domain.ErrWrongState},
		"an old seal":          {given: ready, after: time.Minute, when: start(ready), err: domain.ErrForbidden},
		"an expired seal":      {given: and(ready, expired()), when: start(ready), err: domain.ErrForbidden},
		"an earlier attempt's": {given: resealed, when: start(ready), err: domain.ErrForbidden},
		"other arguments":      altered(func(c *domain.Start) { c.Seal.Input = "sha256:other" }),
		"another tool":         altered(func(c *domain.Start) { c.Seal.Tool = "look" }),
		"a tool that moved":    altered(func(c *domain.Start) { c.Binding = "sha256:moved" }),

		"after an earlier attempt ran": {given: and(resealed, lateEffect), when: start(resealed), err: domain.ErrForbidden},
		"an earlier deadline wins": {
			given: and(dueIn(time.Second), sealed(allowRule)), when: start(ready),
			then: events{&domain.ActuationStarted{Owner: owner, Timeout: time.Second}},
		},
	})
}

// heard is the scenario of the first attempt's owner reporting.
func heard(given events, reported, leaves domain.Status) scenario {
	return scenario{given: given, when: domain.Report{Owner: owner, Status: reported}, then: events{outcome(first, reported)}, status: leaves}
}

func TestReport(t *testing.T) {
	play(t, map[string]scenario{
		"executed":                 heard(running, executed, executed),
		"failed":                   heard(running, failed, failed),
		"blocked":                  heard(running, blocked, blocked),
		"unknown":                  heard(running, unknown, unknown),
		"any other status":         {given: running, when: domain.Report{Owner: owner, Status: "sealed"}, then: events{outcome(first, unknown)}},
		"a read is never unknown":  {given: reading, when: domain.Report{Owner: owner, Status: unknown}, then: events{outcome(first, failed)}},
		"only the owner reports":   {given: running, when: domain.Report{Owner: nextOwner, Status: executed}},
		"the owner reports once":   {given: succeeded, when: domain.Report{Owner: owner, Status: blocked}},
		"nobody reports unstarted": {given: ready, when: domain.Report{Status: executed}},
	})
}

func TestLateReport(t *testing.T) {
	rerunning := and(retried, sealed(allowRule), started(nextOwner))
	play(t, map[string]scenario{
		"executed after Abandoned":            heard(lost, executed, executed),
		"blocked after Abandoned":             heard(lost, blocked, blocked),
		"agreeing with blocked":               heard(cleared, blocked, blocked),
		"contradicting blocked":               heard(cleared, executed, executed),
		"failed contradicts blocked":          heard(cleared, failed, failed),
		"blocked does not reopen executed":    heard(confirmed, blocked, executed),
		"unknown does not undo Reconciled":    heard(cleared, unknown, blocked),
		"an earlier attempt, while one runs":  heard(rerunning, executed, domain.StatusInFlight),
		"an earlier attempt outranks blocked": heard(and(rerunning, outcome(second, blocked)), executed, executed),
		"an earlier attempt that did nothing": heard(and(rerunning, outcome(second, executed)), blocked, executed),
		"an earlier attempt reports once":     {given: and(rerunning, lateEffect), when: domain.Report{Owner: owner, Status: executed}},
		"the later owner is still heard": {
			given: and(rerunning, lateEffect), when: domain.Report{Owner: nextOwner, Status: failed},
			then: events{outcome(second, failed)}, status: failed,
		},
	})
}

func TestContradictionsAreShown(t *testing.T) {
	for name, c := range map[string]struct {
		history events
		want    bool
	}{
		"never reconciled":       {and(lost, lateEffect), false},
		"agreed":                 {and(confirmed, lateEffect), false},
		"nothing learnt":         {and(cleared, outcome(first, unknown)), false},
		"it ran after all":       {and(cleared, lateEffect), true},
		"it never ran":           {and(confirmed, outcome(first, blocked)), true},
		"an earlier attempt ran": {and(retried, lateEffect), true},
	} {
		if got := fold(c.history).Current().Contradicted; got != c.want {
			t.Errorf("%s: contradicted is %t", name, got)
		}
	}
}

func TestAbandon(t *testing.T) {
	before, after := domain.Abandon{Attempt: first}, domain.Abandon{Attempt: first, Started: true}
	play(t, map[string]scenario{
		"before the start":         {given: undecided, when: before, then: events{abandoned(blocked)}, status: blocked},
		"after the start":          {given: running, when: after, then: events{abandoned(unknown)}, status: unknown},
		"a read":                   {given: reading, when: after, then: events{abandoned(failed)}, status: failed},
		"started during the watch": {given: running, when: before},
		"ended during the watch":   {given: succeeded, when: after},
		"another attempt by now":   {given: retried, when: before},
		"an ask has no owner":      {given: pending, when: before},
	})
}

func TestReconcile(t *testing.T) {
	as := func(status domain.Status) domain.Reconcile { return domain.Reconcile{By: operator, Status: status} }
	play(t, map[string]scenario{
		"as executed":       {given: lost, when: as(executed), then: events{reconciled(executed)}, status: executed},
		"as blocked":        {given: and(running, outcome(first, unknown)), when: as(blocked), then: events{reconciled(blocked)}, status: blocked},
		"as anything else":  {given: lost, when: as(failed), err: domain.ErrInvalid},
		"by an approver":    {given: lost, when: domain.Reconcile{By: ann, Status: blocked}, err: domain.ErrForbidden},
		"while in flight":   {given: running, when: as(blocked), err: domain.ErrWrongState},
		"twice":             {given: cleared, when: as(blocked), err: domain.ErrRepeated},
		"a change of heart": {given: confirmed, when: as(blocked), err: domain.ErrWrongState},
	})
}
