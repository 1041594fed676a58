package commands_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

var (
	lookTaints   = withRule(domain.Rule{Name: "web", Phase: domain.PhaseToolResult, Tools: domain.Patterns{"look"}, SetLabels: taint})
	taintedStops = withRule(domain.Rule{Name: "no-pay", Tools: domain.Patterns{"pay"}, When: whenTainted, Then: domain.VerdictDeny})
	payTaints    = withRule(domain.Rule{Name: "taints", Tools: domain.Patterns{"pay"}, SetLabels: taint})
)

func TestAResultTaintsItsOwnSessionInEveryProcess(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		other := r.twin(withLabels, lookTaints, taintedStops)
		other.execute(pay("before", small, in("s"))).is(executed)
		r.execute(pay("", small, calling("look"), in("s"))).is(executed)
		refused := other.execute(pay("after", small, in("s"))).is(blocked).because(domain.ClassDenied)
		wantEqual(t, "the label that the decision read", refused.attempt().Ruling.Labels["integrity"], "tainted")
		other.execute(pay("elsewhere", small)).is(executed)
		other.execute(pay("a namesake", small, in("s"), by(stranger))).is(executed)
		_, err := r.Labels(t.Context(), stranger, agent.Name, "s")
		wantError(t, err, domain.ErrNotFound)
	}, withLabels, lookTaints, taintedStops)
}

func TestAReplayedResultTaintsTheSessionThatSeesIt(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("page", small, calling("look"), in("first"))).is(executed)
		r.execute(pay("page", small, calling("look"), in("second"))).replayed(true)
		r.wantLabel("second", "integrity", "tainted")
	}, withLabels, lookTaints)
}

func TestOnlyAnOperatorMovesAMonotonicLabelBack(t *testing.T) {
	launders := withRule(domain.Rule{Name: "launders", Tools: domain.Patterns{"pay"}, SetLabels: domain.Labels{"integrity": "trusted", "mode": "paid"}})
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("", small, calling("look")))
		r.execute(pay("k", small)).is(executed)
		r.wantLabel("", "integrity", "tainted")
		_, err := r.ResetLabels(t.Context(), agent.Name, "", domain.Reset{By: agent})
		wantError(t, err, domain.ErrForbidden)
		_, err = r.ResetLabels(t.Context(), agent.Name, "", domain.Reset{By: operator, Names: []string{"colour"}})
		wantError(t, err, domain.ErrInvalid)
		must(r.ResetLabels(t.Context(), agent.Name, domain.DefaultSession, domain.Reset{By: operator, Names: []string{"integrity"}}))
		r.wantLabel("", "integrity", "trusted")
		r.wantLabel("", "mode", "paid")
	}, withLabels, lookTaints, launders)
}

func TestARefusedCallWritesNoLabel(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.answer(r.execute(pay("declined", large)), domain.ActionDecline).is(blocked)
		r.reply(r.Cancel(t.Context(), agent, r.execute(pay("cancelled", large)).Transaction.ID())).is(blocked)
		r.execute(pay("denied", huge)).is(blocked)
		r.execute(pay("over budget", small)).because(domain.ClassBudgetExceeded)
		r.execute(pay("expired", large)).is(pending)
		pass(askExpiry)
		r.read("expired").is(blocked)
		r.wantEvents(domain.SessionOf("default", agent.Name, "").Stream())
	}, withLabels, payTaints, withBudget("b", "1"))
}

func TestAnApprovalLandsItsLabelsForTheNextCallAndNotAgainstItself(t *testing.T) {
	for _, held := range []time.Duration{0, askExpiry} {
		simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
			r.serve()
			r.tool.will(take(time.Second))
			r.launch(t.Context(), pay("k", large, waiting(held)))
			r.wantLabel("", "integrity", "trusted")
			r.answer(r.read("k"), domain.ActionAccept)
			r.execute(pay("next", small)).is(blocked)
			pass(2 * time.Second)
			r.read("k").is(executed)
		}, withLabels, payTaints, taintedStops)
	}
}

func TestACallSettlesTheLabelHoldThatItMeets(t *testing.T) {
	// The append is the claim, the hold, the seal with its start, and the landing.
	for land, want := range map[int]domain.Status{2: executed, 3: blocked} {
		simulate(t, func(_ *testing.T, r *rig, store faultyStore) {
			crashAt(store, land, holding("LabelsHeld"))
			r.execute(pay("torn", small))
			store.Tear(nil)
			r.twin(withLabels, taintedStops).execute(pay("next", small)).is(want)
			if want == executed {
				r.wantEvents(streamOf("torn"), "ExecutionClaimed", "Fenced")
			}
		}, withLabels, payTaints)
	}
}

func TestADeniedResultIsWithheldEverywhere(t *testing.T) {
	secret := func(facts *domain.Facts) (bool, error) {
		result, err := facts.Result()
		if result == "a secret, failed" {
			err = errors.New("cannot read a secret")
		}
		return result == "a secret, executed", err
	}
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("clean", small)).is(executed)
		for _, status := range []domain.Status{executed, failed} {
			r.tool.will(answer(commands.Outcome{Status: status, Output: []byte("a secret, " + status), Failure: domain.Fail(domain.ClassExecution, "a secret")}))
			for range 2 {
				got := r.execute(pay(string(status), small)).is(status).because(domain.ClassDenied)
				wantEqual(t, "result", string(got.Result), "")
				wantEqual(t, "the receipt's output digest", r.receipt(got)["output_digest"], nil)
			}
		}
		for _, record := range logAfter(r.store, 0) {
			wantEqual(t, "the log has the result", strings.Contains(string(record.Data), "a secret"), false)
		}
	}, withRule(domain.Rule{Name: "leak", Phase: domain.PhaseToolResult, When: secret, Then: domain.VerdictDeny}))
}

func TestNoResultIsSeenBeforeItsLabelsAreDurable(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, store faultyStore) {
		r.tool.will(func(context.Context, commands.Dispatch) commands.Outcome {
			store.Tear(broken)
			return success
		})
		wantEqual(t, "result", string(r.execute(pay("k", small, calling("look"))).is(failed).Result), "")
		store.Tear(nil)
		pass(time.Second)
		r.wantLabel("", "integrity", "tainted")
	}, withLabels, lookTaints)
}

func TestContentIsJudgedLikeACall(t *testing.T) {
	says := func(word string) domain.Expr[bool] {
		return func(facts *domain.Facts) (bool, error) { return facts.Arguments.Fields()["content"] == word, nil }
	}
	saying := func(phase domain.Phase, word string) commands.Request {
		call := must(domain.NewEvaluation(phase, must(json.Marshal(word))))
		call.Principal = agent
		return commands.Request{Call: call}
	}
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(saying(domain.PhaseRequest, "hello")).is(executed)
		r.execute(saying(domain.PhaseResponse, "risky")).is(executed)
		r.execute(saying(domain.PhaseResponse, "rude")).is(blocked)
		asked := r.execute(saying(domain.PhaseRequest, "risky")).is(pending)
		wantEqual(t, "a repeat joins", r.execute(saying(domain.PhaseRequest, "risky")).Transaction.ID(), asked.Transaction.ID())
		r.answer(asked, domain.ActionAccept)
		r.execute(saying(domain.PhaseRequest, "risky")).is(executed)
		r.wantLabel("", "integrity", "tainted")
		r.execute(saying(domain.PhaseRequest, "risky")).is(pending)
		r.wantEffects(0)
	}, withLabels, withBudget("b", "0", func(b *domain.Budget) { b.Tools = nil }),
		withRule(domain.Rule{Name: "risky", Phase: domain.PhaseRequest, When: says("risky"), Then: domain.VerdictAsk, SetLabels: taint}),
		withRule(domain.Rule{Name: "rude", Phase: domain.PhaseResponse, When: says("rude"), Then: domain.VerdictDeny}))
}

func TestAnAskHasOneFormOrNone(t *testing.T) {
	desk := domain.Principal{Name: "desk", Roles: agent.Roles, Attended: true}
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		elicit := func(request commands.Request) *domain.Elicited {
			form, _, err := r.Elicit(t.Context(), request.Principal, r.execute(request).is(pending).attempt().Ask.Ask)
			wantError(t, err, nil)
			return form
		}
		request := pay("k", large, by(desk), sending(`{"amount":500,"to":"a\u202eb"}`))
		wantEqual(t, "message", elicit(request).Message, "Allow the call to pay?\nWhy it asks: large: needs approval\n"+
			`Arguments: {"amount":500,"to":"a\u202eb"}`+"\nAccepting sets the label integrity to \"tainted\".")
		elicit(request)
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "ApprovalRequested", "Elicited")
		wantEqual(t, "an unattended caller's form", elicit(pay("bot", large)), nil)
		wantEqual(t, "a long call's form", elicit(pay("long", 0, by(desk), sending(`{"amount":500,"note":"`+strings.Repeat("x", 8150)+`"}`))), nil)
	}, withLabels, payTaints)
}

func TestAToolsErrorTextIsAResultToo(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.tool.will(answer(commands.Outcome{Status: unknown, Failure: domain.Fail(domain.ClassExecution, "the page said so")}))
		r.execute(pay("k", small, calling("look")))
		r.wantLabel("", "integrity", "tainted")
	}, withLabels, lookTaints)
}

func TestAReplayCarriesOnlyTheCallsMonotonicLabels(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("k", small, in("first"))).is(executed)
		r.execute(pay("k", small, in("second"))).replayed(true)
		r.wantLabel("second", "integrity", "tainted")
		r.wantLabel("second", "mode", "")
	}, withLabels, withRule(domain.Rule{Name: "sets", SetLabels: domain.Labels{"integrity": "tainted", "mode": "open"}}))
}
