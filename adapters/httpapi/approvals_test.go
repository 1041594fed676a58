package httpapi_test

import (
	"strings"
	"testing"
)

func TestAnApproverSeesTheWholeCallAndLetsItRunOnce(t *testing.T) {
	simulate(t, func(r *rig) {
		memo := strings.Repeat("m", 100_000)
		body := `{"tool": "pay", "key": "k", "arguments": {"amount": 500, "memo": "` + memo + `"}}`
		asked := r.call(body).is(202, "pending_approval")
		r.get("ann", "/v1/approvals").ok().has("approvals.id", "["+asked.text("approval.id")+"]").
			has("approvals.transaction", "["+asked.text("id")+"]").has("approvals.arguments.memo", "["+memo+"]").
			has("approvals.principal", "[bot]").has("approvals.decision.reason", "[large: it is large]")
		r.post("ann", "/v1/approvals/"+asked.text("approval.id"), `{"action": "accept", "comment": "fine"}`).
			is(200, "approved").has("approval.votes.comment", "[fine]")
		r.get("ann", "/v1/approvals").ok().has("approvals", "[]")
		r.call(body).is(200, "executed").has("approval.approvers", "[ann]")
		r.call(body).is(200, "executed").has("replayed", "true")
		r.wantEffects(1)
	})
}

func TestOnlyOthersWithTheAsksRolesCountAndEachOnce(t *testing.T) {
	simulate(t, func(r *rig) {
		asked := r.post("lead", "/v1/calls", pay("k", costly)).has("approval.quorum", "2")
		for _, who := range []string{"lead", "bot", "olga", "audrey"} {
			r.answer(who, asked, "accept").refused(403, "forbidden")
		}
		r.answer("ann", asked, "accept").is(200, "pending_approval")
		r.answer("ann", asked, "accept").refused(409, "wrong_state")
		r.answer("tess", asked, "accept").is(200, "approved").has("approval.approvers", "[ann tess]")
	})
}

func TestAStaleAnswerDoesNotFitALaterAsk(t *testing.T) {
	simulate(t, func(r *rig) {
		first := r.call(pay("k", large))
		r.answer("ann", first, "decline").is(200, "blocked").has("error.class", "declined")
		second := r.call(pay("k", large, `"retry": true`)).is(202, "pending_approval")
		r.answer("ann", first, "accept").refused(409, "wrong_state")
		r.answer("bot", second, "cancel").is(200, "blocked").has("error.class", "cancelled")
		r.wantEffects(0)
	})
}

func TestAMistakenAnswerChangesNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		asked := r.call(pay("k", large))
		ask := "/v1/approvals/" + asked.text("approval.id")
		r.post("ann", ask, `{}`).invalid("action must be")
		r.post("ann", ask, `{"action": "yes"}`).invalid("action must be")
		r.post("ann", ask, `{"action": "accept", "by": "olga"}`).invalid(`"by"`)
		r.post("ann", ask, `{"action": "accept", "comment": "`+strings.Repeat("c", 4097)+`"}`).invalid("comment")
		r.post("ann", "/v1/approvals/nonsense", `{"action": "accept"}`).refused(404, "not_found")
		r.get("bot", asked.url()).is(200, "pending_approval")
	})
}
