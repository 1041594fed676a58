package domain_test

import (
	"strings"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func answer(by domain.Principal, action domain.Action) domain.Answer {
	return domain.Answer{Ask: askID, By: by, Action: action}
}

func accept(by domain.Principal) domain.Answer { return answer(by, domain.ActionAccept) }

// counted is the scenario of a vote that is taken.
func counted(given events, by domain.Principal, status domain.Status) scenario {
	return scenario{given: given, when: accept(by), then: events{approved(by)}, status: status}
}

func TestQuorum(t *testing.T) {
	const short, met = domain.StatusPendingApproval, domain.StatusApproved
	pair, both := and(undecided, asked(pairRule)), and(undecided, asked(pairRule, financeRule))
	play(t, map[string]scenario{
		"one is enough for a plain ask":     counted(pending, ann, met),
		"one of two":                        counted(pair, ann, short),
		"two of two":                        counted(and(pair, approved(ann)), bob, met),
		"approvers do not meet finance":     counted(and(both, approved(ann)), bob, short),
		"finance does not make up the pair": counted(and(both, approved(ann)), cfo, short),
		"each rule from its own roles":      counted(and(both, approved(ann), approved(bob)), cfo, met),
		"one person may meet two rules":     counted(and(both, approved(ann)), person("eve", domain.RoleApprover, "finance"), met),

		"nobody counts twice":      {given: and(pair, approved(ann)), when: accept(ann), err: domain.ErrRepeated},
		"a role that is not named": {given: and(undecided, asked(financeRule)), when: accept(ann), err: domain.ErrForbidden},
		"an operator":              {given: pending, when: accept(operator), err: domain.ErrForbidden},
		"a vote past the quorum":   {given: agreed, when: accept(bob), err: domain.ErrWrongState},
	})
}

func TestSelfApproval(t *testing.T) {
	self := person(agent.Name, domain.RoleAgent, domain.RoleApprover, "finance")
	attended := domain.Principal{Name: agent.Name, Attended: true}
	play(t, map[string]scenario{
		"whatever the roles":           {given: pending, when: accept(self), err: domain.ErrForbidden},
		"attended, on a plain ask":     counted(pending, attended, domain.StatusApproved),
		"attended, with a quorum":      {given: and(undecided, asked(pairRule)), when: accept(attended), err: domain.ErrForbidden},
		"attended, with one role rule": {given: and(undecided, asked(plainRule, financeRule)), when: accept(attended), err: domain.ErrForbidden},
		"attended, for another caller": {given: pending, when: accept(domain.Principal{Name: "desk", Attended: true}), err: domain.ErrForbidden},
	})
}

func TestAnswer(t *testing.T) {
	const decline, cancel = domain.ActionDecline, domain.ActionCancel
	closes := func(given events, by domain.Principal, action domain.Action) scenario {
		return scenario{given: given, when: answer(by, action), then: events{declined(by, action)}, status: domain.StatusBlocked}
	}
	comment := func(text string) domain.Answer {
		return domain.Answer{Ask: askID, By: ann, Action: domain.ActionAccept, Comment: text}
	}
	replaced := and(agreed, edit(asked(plainRule), func(e *domain.ApprovalRequested) { e.Ask = nextAskID }))
	play(t, map[string]scenario{
		"decline":                  closes(pending, ann, decline),
		"decline until the seal":   closes(agreed, bob, decline),
		"the caller cancels":       closes(pending, agent, cancel),
		"an operator cancels":      closes(pending, operator, cancel),
		"a stranger cannot cancel": {given: pending, when: answer(cfo, cancel), err: domain.ErrForbidden},
		"decline after the seal":   {given: and(agreed, sealed(plainRule)), when: answer(bob, decline), err: domain.ErrWrongState},
		"decline twice":            {given: and(pending, declined(ann, decline)), when: answer(ann, decline), err: domain.ErrRepeated},
		"accept once declined":     {given: and(pending, declined(ann, decline)), when: accept(bob), err: domain.ErrWrongState},
		"at the expiry":            {given: pending, after: day, when: accept(ann), err: domain.ErrWrongState},
		"an earlier ask":           {given: replaced, when: accept(bob), err: domain.ErrWrongState},
		"no ask":                   {given: running, when: accept(ann), err: domain.ErrWrongState},
		"an unknown action":        {given: pending, when: answer(ann, "maybe"), err: domain.ErrInvalid},
		"an endless comment":       {given: pending, when: comment(strings.Repeat("x", 4097)), err: domain.ErrInvalid},
		"a comment is kept": {
			given: pending, when: comment("fine"), then: events{edit(approved(ann), func(e *domain.Approved) { e.Comment = "fine" })},
		},
	})
}
