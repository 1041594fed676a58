package commands_test

import (
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

var (
	redeemed   = withTerms(domain.Terms{Redeem: true, MayShrink: []string{"amount"}})
	shrinkable = withTerms(domain.Terms{MayShrink: []string{"amount"}})
)

func narrowingTo(bound domain.Expr[domain.Amount]) change {
	return withRule(domain.Rule{Name: "cap", Narrow: map[string]domain.Expr[domain.Amount]{"amount": bound}})
}

func closedWhile(closed *atomic.Bool) change {
	return withRule(domain.Rule{Name: "closed", When: func(*domain.Facts) (bool, error) { return closed.Load(), nil }, Then: domain.VerdictDefer})
}

func TestSealBudgetAndToolGetTheNarrowedCall(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		got := r.execute(pay("k", 900)).is(executed)
		r.wantSent(`{"amount":100}`)
		r.wantBalance("b", "0", "100")
		receipt := r.receipt(got)
		wantEqual(t, "input digest", receipt["input_digest"], any(string(pay("", 100).Arguments.Digest())))
		wantEqual(t, "asked digest", receipt["asked_digest"], any(string(pay("", 900).Arguments.Digest())))
		r.execute(pay("k", 900)).replayed(true)
		r.execute(pay("k", 100)).fails(domain.ErrKeyConflict)
		r.execute(pay("never grants", huge)).is(blocked)
	}, narrowingTo(constant(decimal("100"))), withBudget("b", "100"))
}

func TestADeferredCallIsJudgedAgainOnResubmission(t *testing.T) {
	var closed atomic.Bool
	closed.Store(true)
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.serve()
		for range 3 {
			r.execute(pay("k", small, waiting(time.Hour))).is(deferred)
		}
		read := r.execute(pay("", small, calling("look"))).is(deferred)
		r.reply(r.Cancel(t.Context(), agent, r.execute(pay("given up", small)).Transaction.ID())).is(blocked)
		closed.Store(false)
		pass(48 * time.Second)
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "Deferred")
		r.wantEvents(budgetStream("b"))
		r.execute(pay("k", small)).is(executed).replayed(false)
		wantEqual(t, "the read", r.execute(pay("", small, calling("look"))).is(executed).Transaction.ID(), read.Transaction.ID())
	}, closedWhile(&closed), withBudget("b", "5"))
}

func TestADeferralSpendsNoApprovalButTheApprovalStillExpires(t *testing.T) {
	var closed atomic.Bool
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.approvedCall("k")
		r.approvedCall("late")
		closed.Store(true)
		r.execute(pay("k", large)).is(deferred)
		r.execute(pay("late", large)).is(deferred)
		closed.Store(false)
		r.execute(pay("k", large)).is(executed)
		pass(askExpiry)
		r.execute(pay("late", large)).is(blocked).because(domain.ClassExpired)
	}, closedWhile(&closed))
}

func TestAnApprovalIsRedeemedOnceWithinWhatWasApproved(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.serve()
		r.answer(r.execute(pay("k", 0, sending(`{"amount":900,"to":"a"}`))), domain.ActionAccept)
		pass(time.Second)
		for _, other := range []string{
			`{"amount":901,"to":"a"}`, `{"amount":0,"to":"a"}`, `{"amount":-1,"to":"a"}`, `{"amount":800,"to":"b"}`,
			`{"amount":800}`, `{"to":"a"}`, `{"amount":800,"to":"a","more":null}`, `{"amount":[800],"to":"a"}`,
		} {
			r.execute(pay("k", 0, sending(other), retrying)).fails(domain.ErrKeyConflict)
		}
		lower := pay("k", 0, sending(`{"amount":800,"to":"a"}`))
		r.execute(pay("k", 0, sending(`{"amount":800,"to":"a"}`), by(stranger))).fails(domain.ErrKeyConflict)
		r.read("k").is(approved)
		r.execute(lower).is(executed).replayed(false)
		r.execute(lower).is(executed).replayed(true)
		r.execute(pay("k", 0, sending(`{"amount":700,"to":"a"}`))).fails(domain.ErrKeyConflict)
		r.wantSent(`{"amount":800,"to":"a"}`)
		r.wantEffects(1)
		r.wantBalance("b", "0", "800")
	}, redeemed, withBudget("b", "1000"))
}

func TestARedemptionMustComeDownToWhatAnApproverLoweredItTo(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.accept(r.execute(pay("narrowed", 2000)), domain.Answer{}).is(approved)
		r.execute(pay("narrowed", 2000)).is(executed)
		r.wantSent(`{"amount":900}`)
		r.accept(r.execute(pay("k", 2000)), lowering(`{"amount":600}`)).is(approved)
		r.execute(pay("k", 2000)).fails(domain.ErrKeyConflict)
		r.execute(pay("k", 600)).is(executed)
		r.wantSent(`{"amount":600}`)
		r.accept(r.execute(pay("", 2000)), lowering(`{"amount":700}`)).is(approved)
		r.execute(pay("", 2000)).is(executed)
		r.wantSent(`{"amount":700}`)
	}, redeemed, narrowingTo(constant(decimal("900"))))
}

func TestTheLowestOfTheApproversValuesWins(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		asked := r.execute(pay("k", 0, sending(`{"amount":900,"to":"a"}`)))
		for _, bad := range []string{`{"amount":901}`, `{"amount":0}`, `{"to":"b"}`, `{"amount":"few"}`, `{"new":1}`} {
			r.accept(asked, lowering(bad)).fails(domain.ErrInvalid)
		}
		r.accept(asked, lowering(`{"amount":"600"}`)).is(pending)
		second := lowering(`{"amount":700,"to":"a"}`)
		second.By = domain.Principal{Name: "bob", Roles: approver.Roles}
		r.accept(asked, second).is(approved)
		r.serve()
		pass(time.Second)
		r.wantSent(`{"amount":600,"to":"a"}`)
	}, shrinkable, withRule(domain.Rule{Name: "pair", Then: domain.VerdictAsk, Quorum: 2}))
}

func TestNarrowingAfterAnApprovalNeverGoesBeyondWhatWasSeen(t *testing.T) {
	var bound atomic.Int64
	capped := narrowingTo(func(*domain.Facts) (domain.Amount, error) { return domain.AmountOf(bound.Load()), nil })
	run := func(r *rig, after int64) reply {
		bound.Store(800)
		r.answer(r.execute(pay("k", 900)), domain.ActionAccept)
		bound.Store(after)
		return r.execute(pay("k", 900))
	}
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) { run(r, 2000).is(executed); r.wantSent(`{"amount":800}`) }, capped)
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) { run(r, 700).is(pending) }, capped)
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) { run(r, 700).is(executed); r.wantSent(`{"amount":700}`) }, capped, shrinkable)
}

func TestADryRunExplainsEveryRuleAndAppendsNothing(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		before := len(logAfter(r.store, 0))
		trial := must(r.DryRun(t.Context(), pay("k", 900).Call))
		for i, want := range []domain.Explanation{
			{Rule: "large", Why: "its condition is false"},
			{Rule: "huge", Why: "its condition is false"},
			{Rule: "cap", Applied: true, Why: "narrows amount to 100"},
			{Rule: "web", Why: "it runs in the phase tool_result"},
			{Rule: "taints", Applied: true, Why: `sets integrity to "tainted"`},
		} {
			wantEqual(t, "explanation", trial.Rules[i], want)
		}
		wantEqual(t, "class", trial.Failure.Class, domain.ClassBudgetExceeded)
		wantEqual(t, "events", len(logAfter(r.store, 0)), before)
	}, narrowingTo(constant(decimal("100"))), withLabels, lookTaints, payTaints, withBudget("b", "99"))
}

func TestACallIsNarrowedOnceHoweverOftenItIsJudged(t *testing.T) {
	half := func(facts *domain.Facts) (domain.Amount, error) {
		amount, err := facts.Arguments.Fields()["amount"].(json.Number).Int64()
		return domain.AmountOf(amount / 2), err
	}
	for _, terms := range []change{withTerms(domain.Terms{}), shrinkable, redeemed} {
		simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
			r.answer(r.execute(pay("k", 4000)), domain.ActionAccept)
			r.execute(pay("k", 4000)).is(executed)
			r.wantSent(`{"amount":2000}`)
		}, narrowingTo(half), terms)
	}
}

func TestARuleThatNarrowsStillAsksAndSetsItsLabelsButAllowsNothing(t *testing.T) {
	capping := func(then domain.Verdict) change {
		return func(setup *commands.Setup) {
			rule := setup.Policy.Rules[0]
			rule.Then, rule.SetLabels, rule.Narrow = then, taint, map[string]domain.Expr[domain.Amount]{"amount": constant(decimal("100"))}
			setup.Policy.Rules = []domain.Rule{rule}
		}
	}
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.answer(r.execute(pay("k", 900)).is(pending), domain.ActionAccept)
		r.execute(pay("k", 900)).is(executed)
		r.wantSent(`{"amount":100}`)
		r.wantLabel("", "integrity", "tainted")
	}, withLabels, capping(domain.VerdictAsk))
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("k", 900)).is(blocked)
	}, withLabels, capping(domain.VerdictAllow), func(setup *commands.Setup) { setup.Policy.Default = domain.VerdictDeny })
}

func TestAResubmissionIsJudgedAsItsCallerNowStands(t *testing.T) {
	var closed atomic.Bool
	closed.Store(true)
	demoted := domain.Principal{Name: agent.Name, Roles: []domain.Role{domain.RoleAgent, "intern"}}
	noInterns := withRule(domain.Rule{Name: "interns", Then: domain.VerdictDeny, When: func(f *domain.Facts) (bool, error) { return f.Principal.Has("intern"), nil }})
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("demoted", small)).is(deferred)
		r.execute(pay("moved", small)).is(deferred)
		r.execute(pay("due", small, func(r *commands.Request) { r.Context.Deadline = time.Now().Add(time.Second) })).is(deferred)
		closed.Store(false)
		wantEqual(t, "the recorded principal", r.execute(pay("demoted", small, by(demoted))).is(blocked).attempt().Ruling.Principal.Has("intern"), true)
		r.execute(pay("", small, calling("look"), in("web")))
		r.execute(pay("moved", small, in("web"))).is(blocked)
		pass(time.Second)
		r.read("due").is(blocked).because(domain.ClassExpired)
	}, closedWhile(&closed), noInterns, withLabels, lookTaints, taintedStops)
}

func TestAnApproverCannotLowerACallOutOfItsSchema(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.accept(r.execute(pay("k", 900)), lowering(`{"amount":0.5}`)).fails(domain.ErrInvalid)
		r.read("k").is(pending)
	}, shrinkable, withPay(func(tool *commands.Tool) {
		tool.Validate = func(a domain.Arguments) error { _, err := a.Fields()["amount"].(json.Number).Int64(); return err }
	}))
}
