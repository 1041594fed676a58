package domain_test

import (
	"testing"
	"time"

	"github.com/writ-kernel/writ/domain"
)

func judge(rules ...domain.Rule) *domain.Judge {
	return &domain.Judge{
		Policy: &domain.Policy{Rules: rules}, PolicyDigest: policyDigest, Tool: pay, Binding: binding, Arguments: amount, Random: id(6),
	}
}

func refusedUnjudged(class domain.Class, message string) *domain.Refused {
	decision := domain.Decision{Verdict: domain.VerdictDeny, Rules: []string{}, Reason: message}
	return &domain.Refused{Ruling: domain.Ruling{Decision: decision, Policy: policyDigest}, Failure: *domain.Fail(class, message), Ending: ends(first)}
}

func TestJudge(t *testing.T) {
	play(t, map[string]scenario{
		"allow": {given: undecided, when: judge(allowRule), then: events{sealed(allowRule)}, status: domain.StatusSealed},
		"deny":  {given: undecided, when: judge(denyRule), then: events{refused(denyRule)}, status: domain.StatusBlocked},
		"several asking rules make one ask": {
			given: undecided, when: judge(pairRule, allowRule, financeRule),
			then: events{asked(pairRule, financeRule)}, status: domain.StatusPendingApproval,
		},
		"a failed check comes before the rules": {
			given: undecided, when: edit(judge(allowRule), func(j *domain.Judge) { j.Unfit = domain.Fail(domain.ClassInvalidArguments, "no") }),
			then: events{refusedUnjudged(domain.ClassInvalidArguments, "no")},
		},
		"a deadline that has passed": {
			given: dueIn(time.Second), after: time.Second, when: judge(allowRule),
			then: events{refusedUnjudged(domain.ClassTimeout, "the call's deadline has passed")},
		},
		"an ask ends at the deadline": {
			given: dueIn(time.Hour), when: judge(plainRule),
			then: events{edit(asked(plainRule), func(e *domain.ApprovalRequested) { e.ExpiresAt = epoch.Add(time.Hour) })},
		},
		"a tool that changed since the claim is recorded": {
			given: undecided, when: edit(judge(allowRule), func(j *domain.Judge) { j.Tool = look }),
			then: events{edit(sealed(allowRule), func(e *domain.Sealed) { e.Ruling.Tool = look })},
		},
		"an earlier attempt that ran bars the seal": {
			given: and(retried, lateEffect), when: judge(allowRule), status: domain.StatusExecuted,
			then: events{edit(refusedUnjudged(domain.ClassDenied, "an earlier attempt under this key turned out to have run"),
				func(e *domain.Refused) { e.Attempt = second })},
		},
		"other arguments than the claim's": {
			given: undecided, when: edit(judge(allowRule), func(j *domain.Judge) { j.Arguments = arguments(`{}`) }), err: domain.ErrInvalid,
		},
		"not while pending": {given: pending, when: judge(allowRule), err: domain.ErrWrongState},
		"not twice":         {given: ready, when: judge(allowRule), err: domain.ErrWrongState},
		"not in flight":     {given: running, when: judge(allowRule), err: domain.ErrWrongState},
		"not once blocked":  {given: denied, when: judge(allowRule), err: domain.ErrWrongState},
	})
}

func TestJudgeAgainAfterApproval(t *testing.T) {
	again := func(rules ...domain.Rule) *domain.Judge {
		return edit(judge(rules...), func(j *domain.Judge) { j.Random = id(7) })
	}
	askedAgain := func(rules ...domain.Rule) *domain.ApprovalRequested {
		return edit(asked(rules...), func(e *domain.ApprovalRequested) { e.Ask = nextAskID })
	}
	newRule := domain.Rule{Name: "new", Then: domain.VerdictAsk}
	raised := *edit(new(plainRule), func(r *domain.Rule) { r.Quorum = 2 })
	strict := *edit(new(plainRule), func(r *domain.Rule) { r.Quorum = 1 })
	play(t, map[string]scenario{
		"the same rules":    {given: agreed, when: again(plainRule), then: events{sealed(plainRule)}},
		"no longer asking":  {given: agreed, when: again(allowRule), then: events{sealed(allowRule)}},
		"a new denial":      {given: agreed, when: again(plainRule, denyRule), then: events{refused(denyRule)}},
		"a new asking rule": {given: agreed, when: again(plainRule, newRule), then: events{askedAgain(plainRule, newRule)}, status: domain.StatusPendingApproval},
		"a raised quorum":   {given: agreed, when: again(raised), then: events{askedAgain(raised)}},
		"too late":          {given: agreed, after: day, when: again(plainRule), then: events{expired()}},
		"a self-approval does not meet a rule that is no longer plain": {
			given: and(pending, approved(agent)), when: again(strict), then: events{askedAgain(strict)},
		},
		"a changed binding": {
			given: agreed, when: edit(again(plainRule), func(j *domain.Judge) { j.Binding = "sha256:moved" }),
			then: events{edit(askedAgain(plainRule), func(e *domain.ApprovalRequested) { e.Binding = "sha256:moved" })},
		},
	})
}

func TestExpire(t *testing.T) {
	expire, gone := domain.Expire{}, events{expired()}
	play(t, map[string]scenario{
		"an ask, just before":  {given: pending, after: day - 1, when: expire},
		"an ask":               {given: pending, after: day, when: expire, then: gone, status: domain.StatusBlocked},
		"an unused approval":   {given: agreed, after: day, when: expire, then: gone, status: domain.StatusBlocked},
		"a seal, just before":  {given: ready, after: time.Minute - 1, when: expire},
		"a seal":               {given: ready, after: time.Minute, when: expire, then: gone, status: domain.StatusBlocked},
		"not a call in flight": {given: running, after: day, when: expire},
		"not twice":            {given: and(pending, expired()), after: day, when: expire},
	})
}
