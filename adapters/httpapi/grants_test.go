package httpapi_test

import (
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAGrantAnswersAnAskAndLandsItsLabelsButBeatsNoDenial(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		grant := r.issue("grant", `{"tool": "pay", "lineage": ["ann"], "policy": "handbook 4.2"}`)
		r.call(use("pay", amount("500"))).ran().has("grant.id", grant).has("grant.approvers", "[ann]")
		r.get("bot", "/v1/sessions/default").has("labels.paid", "large")
		r.call(use("pay", amount("900"))).asks()
		r.call(use("pay", `{"amount": 500, "iban": "x"}`)).asks()

		both := r.issue("grant", `{"tool": "pay", "lineage": ["ann", "tess"]}`)
		r.call(use("pay", `{"amount": 901, "iban": "x"}`)).ran().has("grant.id", both)
		r.call(use("pay", amount("5000"), under("grant", both))).blocked("denied").has("decision.rules", "[huge]")
		r.delete("olga", "/v1/grants/"+both).ok().has("state", "revoked").has("effect", "write")
		r.call(use("pay", amount("902"))).asks()
	})
}

func TestEveryPartOfAGrantMustMatch(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		pay := func(name string, fields ...string) reply {
			return r.call(use("pay", `{"amount": 500, "target": "t"}`, append(fields, key(name), `"context": {"stage": "live"}`)...))
		}
		for i, part := range []string{
			`"effect": "admin"`, `"namespace": "other"`, `"target": "u"`, `"stage": "test"`, `"principal": "rival"`, `"expires": "1s"`,
			`"policy": "sha256:` + strings.Repeat("0", 64) + `"`, `"decision": "d-1"`,
		} {
			grant := r.issue("grant", `{"tool": "pay", "lineage": ["ann"], `+part+`}`)
			time.Sleep(time.Second)
			pay("named"+strconv.Itoa(i), under("grant", grant)).blocked("denied").mentions("error.message", grant)
			pay("found" + strconv.Itoa(i)).asks()
		}
		pay("stranger", under("grant", r.issue("grant", `{"tool": "pay", "lineage": ["rival"]}`))).blocked("denied").mentions("error.message", "lineage")
		pay("tool", under("grant", r.issue("grant", `{"tool": "wire", "lineage": ["ann"]}`))).blocked("denied")
		r.wantEffects(0)
		grant := r.issue("grant", `{"tool": "pay", "lineage": ["ann"], "effect": "write", "target": "t", "stage": "live", "principal": "bot", "expires": "1h"}`)
		pay("all").ran().has("grant.id", grant)
	})
}

func TestARequiredGrantMustBelongToThePermit(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		drop := use("drop", `{"table": "logs", "target": "other"}`)
		permit := r.issue("permit", `{"target": "logs", "decision": "d-1", "approval_record": "r-1"}`)
		r.call(drop).blocked("approval_required").mentions("error.message", "grant")
		r.issue("grant", `{"tool": "drop", "lineage": ["ann"], "decision": "d-1", "approval_record": "r-2"}`)
		r.call(drop).blocked("approval_required")
		grant := r.issue("grant", `{"tool": "drop", "lineage": ["ann"], "decision": "d-1", "approval_record": "r-1"}`)
		r.call(drop).ran().has("permit", permit).has("grant.id", grant)
		r.delete("olga", "/v1/permits/"+permit).ok()
		r.call(drop).blocked("approval_required").mentions("error.message", "permit")
	})
}

func TestTheUsesOfAGrantHoldOverTwoProcesses(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		path := "/v1/grants/" + r.issue("grant", `{"tool": "pay", "lineage": ["ann"], "uses": 5, "principal": "bot"}`)
		r.call(use("pay", amount("500"))).ran()
		r.get("bot", path).has("state", "active").has("uses", "5").has("used", "1")
		other := openRig(r.t, parse(configText("terms")), r.store)
		other.tool = r.tool
		other.configure(parse(configText("terms")))
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() { []*rig{r, other}[i%2].call(use("pay", amount("500"), key(strconv.Itoa(i)))) })
		}
		callers.Wait()
		r.wantEffects(5)
		r.get("olga", "/v1/grants").has("grants.state", "[used_up]").has("grants.used", "[5]")
		r.get("rival", path).refused(404, "not_found")
	})
}

func TestAlsoForTheSessionCoversOnlyWhatTheApproverWasShown(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		pay := func(who, name, arguments string) reply {
			return r.post(who, "/v1/calls", use("pay", arguments, session(name)))
		}
		asked := pay("bot", "s", `{"target": "t", "amount": 500}`)
		r.get("ann", "/v1/approvals").has("approvals.also.principal", "[bot]").has("approvals.also.tool", "[pay]").has("approvals.also.target", "[t]").
			has("approvals.also.session", "[s]").has("approvals.also.rules", "[[large]]").has("approvals.also.up_to.amount", "[500]")
		grant := asked.text("approval.also.grant")
		r.accept("ann", asked, `"also": "session"`, `"arguments": {"amount": 400}`).
			has("approval.extended.grant", grant).has("approval.extended.up_to.amount", "400").has("approval.extended.session", "s")
		r.get("bot", "/v1/grants/"+grant).has("lineage", "[ann]").has("origin.ask", asked.text("approval.id")).has("origin.up_to.amount", "400")

		time.Sleep(48 * time.Hour)
		pay("bot", "s", `{"target": "t", "amount": 400}`).ran().has("grant.id", grant)
		pay("bot", "s", `{"target": "t", "amount": 401}`).asks()
		pay("bot", "s", `{"target": "u", "amount": 400}`).asks()
		pay("bot", "s", `{"amount": 400}`).asks()
		pay("bot", "s", `{"target": "t", "amount": 400, "iban": "x"}`).asks()
		pay("bot", "other", `{"target": "t", "amount": 400}`).asks()
		pay("rival", "s", `{"target": "t", "amount": 400}`).asks()
	})
}

func TestAlsoForAnHourNeedsTheWholeQuorumAndEnds(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		half := r.call(use("pay", amount("900")))
		r.accept("ann", half, `"also": "hour"`)
		r.accept("tess", half).is(200, "approved").has("approval.extended", "")

		whole := r.call(use("pay", amount("899"))).asks()
		r.accept("ann", whole, `"also": "hour"`)
		r.accept("tess", whole, `"also": "hour"`).has("approval.extended.expires_at", "2000-01-01T01:00:00Z").has("approval.extended.session", "")
		r.call(use("pay", amount("850"), session("any"))).ran()
		time.Sleep(time.Hour)
		r.call(use("pay", amount("850"), session("any"))).asks()
		r.get("olga", "/v1/grants").has("grants.state", "[expired]")
	})
}
