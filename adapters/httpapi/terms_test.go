package httpapi_test

import (
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func TestNarrowingClampsTheSealTheBudgetAndTheTool(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		clamped := r.call(use("tip", amount("900"), key("k"))).ran().has("arguments.amount", "900").has("granted.amount", "500").has("narrowed_by", "[cap]")
		r.wantSent(`{"amount":500}`)
		r.get("bot", clamped.url()+"/events").mentions("events.data.input", string(must(domain.ParseArguments([]byte(amount("500")))).Digest()))
		r.call(use("tip", amount("900"), key("k"))).ran().has("replayed", "true").has("granted.amount", "500")
		r.call(use("tip", amount("20"))).ran().has("granted", "")
		r.wantBudgets("bot", "tips global 0 520 480")
	})
}

func (r *rig) liftHold() {
	r.t.Helper()
	r.post("olga", "/v1/sessions/default/reset", `{"labels": ["held"]}`).ok()
}

func TestADeferredCallTakesNothingAndIsJudgedAgainWhenItIsResubmitted(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		r.call(use("hold", "{}")).ran()
		tip := use("tip", amount("5"), key("k"))
		r.call(tip).is(202, "deferred").has("decision.reason", "on-hold: payments are on hold").has("receipt", "").has("charges", "")
		r.call(tip).is(202, "deferred")
		r.get("bot", "/v1/transactions?status=deferred").has("transactions.key", "[k]")
		r.wantBudgets("bot", "tips global 0 0 1000")
		r.liftHold()
		r.call(tip).ran()
		r.wantEffects(2)
	})
}

func TestADeferralDoesNotSpendAnApproval(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		wire := use("wire", amount("500"), key("k"))
		r.accept("ann", r.call(wire).asks()).ok()
		r.call(use("hold", "{}")).ran()
		r.call(wire).is(202, "deferred")
		r.liftHold()
		r.call(wire).ran().has("approval.approvers", "[ann]")
	})
}

func TestAnApprovalIsRedeemedOnceAndWithinWhatWasApproved(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		wire := func(arguments string) string { return use("wire", arguments, key("k")) }
		asked := r.call(wire(`{"to": "a", "amount": 500}`)).asks().has("approval.redeem", "true")
		r.accept("ann", asked, `"arguments": {"amount": 400}`).is(200, "approved").has("granted.amount", "400")
		r.outcome(asked).has("status", "approved")
		for _, arguments := range []string{
			`{"to": "a", "amount": 400.01}`, `{"to": "a", "amount": 0}`, `{"to": "a", "amount": -1}`,
			`{"to": "b", "amount": 400}`, `{"amount": 400}`, `{"to": "a", "amount": 400, "more": 1}`,
		} {
			r.call(wire(arguments)).refused(422, "key_conflict")
		}
		r.post("rival", "/v1/calls", wire(`{"to": "a", "amount": 400}`)).refused(422, "key_conflict")
		r.wantEffects(0)
		r.call(wire(`{"to": "a", "amount": 300}`)).ran().has("replayed", "false").has("granted.amount", "300")
		r.call(wire(`{"to": "a", "amount": 300}`)).ran().has("replayed", "true")
		r.call(wire(`{"to": "a", "amount": 100}`)).refused(422, "key_conflict")
		r.wantEffects(1)
	})
}

func TestApproversOnlyLowerAndTheLowestValueWins(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		asked := r.call(use("pay", `{"amount": 900, "fee": 5}`)).asks().has("approval.may_shrink", "[amount]")
		r.accept("ann", asked, `"arguments": {"amount": 901}`).invalid("at most 900")
		r.accept("ann", asked, `"arguments": {"fee": 1}`).invalid("fee")
		r.post("ann", "/v1/approvals/"+asked.text("approval.id"), `{"action": "decline", "arguments": {"amount": 1}}`).invalid("only with accept")
		r.accept("ann", asked, `"arguments": {"amount": 200}`).is(200, "pending_approval")
		r.get("tess", "/v1/approvals").has("approvals.arguments.amount", "[900]").has("approvals.granted.amount", "[200]")
		r.accept("tess", asked, `"arguments": {"amount": 300}`).ok()
		r.outcome(asked).ran()
		r.wantSent(`{"amount":200,"fee":5}`)
	})
}
