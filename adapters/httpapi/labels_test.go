package httpapi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/domain"
)

const (
	untouched = "map[audit: integrity:trusted vault:]"
	tainted   = "map[audit: integrity:tainted vault:]"
	unlocked  = "map[audit:due integrity:trusted vault:open]"
)

func (r *rig) wantLabels(who, name, want string) {
	r.t.Helper()
	r.get(who, "/v1/sessions/"+name).ok().has("labels", want)
}

func TestAResultTaintsOnlyItsOwnPrincipalsSession(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		r.call(use("fetch", "{}", session("s"))).ran().has("set_labels.integrity", "tainted")
		r.get("bot", "/v1/sessions/s").ok().has("id", "s").has("principal", "bot").has("labels", tainted)
		r.call(use("mail", "{}", session("s"))).blocked("denied").has("decision.reason", "no-mail: the session is tainted")
		r.call(use("mail", "{}")).ran()
		r.wantLabels("bot", "default", untouched)
		r.post("rival", "/v1/calls", use("mail", "{}", session("s"))).ran()
		r.wantLabels("rival", "s", untouched)

		restarted := openRig(r.t, parse(configText("labels")), r.store)
		restarted.call(use("mail", "{}", session("s"))).blocked("denied")
	})
}

func TestOnlyAnOperatorTakesAMonotonicLabelBack(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		asked := r.call(use("unlock", "{}"))
		r.accept("ann", asked)
		r.outcome(asked).ran()
		r.call(use("fetch", "{}")).ran()
		r.call(use("wash", "{}")).ran()
		r.call(use("mail", "{}")).blocked("denied")

		const reset = "/v1/sessions/default/reset"
		r.post("bot", reset, `{}`).refused(403, "forbidden")
		r.post("audrey", reset, `{}`).refused(403, "forbidden")
		r.post("olga", reset, `{"labels": ["integrty"]}`).invalid("integrty")
		r.post("olga", reset, `{"principal": "bto"}`).refused(404, "not_found")
		r.post("olga", "/v1/sessions/defualt/reset", `{}`).refused(404, "not_found")
		r.post("olga", reset, `{"principal": "bot", "labels": ["integrity"], "note": "checked"}`).ok().has("labels", unlocked)
		r.call(use("mail", "{}")).ran()
		record := must(r.store.ReadStream(r.t.Context(), domain.SessionOf("default", "bot", "").Stream(), 0, 1))
		if text := string(record[0].Data); !strings.Contains(text, `"by":"olga","note":"checked"`) {
			r.t.Errorf("the log has %s", text)
		}
		r.post("olga", reset, `{}`).ok().has("principal", "bot").has("labels", untouched)
	})
}

func TestWhoseSessionARequestIsAbout(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		r.get("audrey", "/v1/sessions/a%2Fb").ok().has("principal", "").has("labels", untouched)
		r.call(use("fetch", "{}", session("a/b")))
		r.get("audrey", "/v1/sessions/a%2Fb").ok().has("id", "a/b").has("principal", "bot").has("labels", tainted)
		r.post("rival", "/v1/calls", use("fetch", "{}", session("a/b")))
		r.get("olga", "/v1/sessions/a%2Fb").invalid("bot, rival")
		r.post("olga", "/v1/sessions/a%2Fb/reset", `{}`).invalid("bot, rival")
		r.get("olga", "/v1/sessions/a%2Fb?principal=rival").ok().has("principal", "rival")
		r.get("rival", "/v1/sessions/a%2Fb?principal=bot").refused(404, "not_found")
		r.get("ann", "/v1/sessions/a%2Fb").ok().has("principal", "ann").has("labels", untouched)

		r.get("bot", "/v1/sessions").ok().has("sessions.principal", "[bot]").has("sessions.labels", "["+tainted+"]")
		r.get("bot", "/v1/sessions?principal=rival").ok().has("sessions", "[]")
		r.get("olga", "/v1/sessions?principal=rival").ok().has("sessions.principal", "[rival]")
		first := r.get("audrey", "/v1/sessions?limit=1").has("sessions.principal", "[bot]")
		r.get("audrey", "/v1/sessions?limit=1&cursor="+first.text("next")).has("sessions.principal", "[rival]").has("next", "")
	})
}

func TestAWithheldResultStaysWithheldAndTaintsNothing(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		r.tool.will(domain.StatusExecuted, `{"secret":"hunter2"}`)
		first := r.call(use("fetch", "{}", key("k")))
		for _, got := range []reply{first, r.call(use("fetch", "{}", key("k"))).has("replayed", "true"), r.get("olga", first.url())} {
			got.ran().has("result_withheld", "true").has("result", "").mentions("error.message", "it has a secret")
		}
		if events := r.get("bot", first.url()+"/events").ok(); strings.Contains(events.Body.String(), "hunter2") {
			events.failf("the events give the result away")
		}
		r.wantEffects(1)
		r.wantLabels("bot", "default", untouched)
	})
}

func TestAcceptingLandsEveryLabelOfOneAsk(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		asked := r.call(use("unlock", "{}")).asks().has("decision.rules", "[unlock audit]").
			has("decision.reason", "unlock: the vault is shut; audit: it is audited")
		r.get("ann", "/v1/approvals").has("approvals.set_labels", "[map[audit:due vault:open]]")
		r.wantLabels("bot", "default", untouched)
		r.accept("ann", asked).ok()
		// The rule once denies the next call, and not the one whose approval opened the vault.
		r.outcome(asked).ran()
		r.wantLabels("bot", "default", unlocked)
		r.call(use("unlock", "{}")).blocked("denied").has("decision.rules", "[once]")
	})
}

func TestARefusedAskLandsNoLabelAndTheNextCallAsksAfresh(t *testing.T) {
	for name, refuse := range map[string]func(*rig, reply){
		"decline": func(r *rig, asked reply) {
			r.answer("ann", asked, "decline").ok()
			// A call with no key is first told how the identical one ended.
			r.call(use("unlock", "{}")).blocked("declined").has("replayed", "true")
		},
		"cancel": func(r *rig, asked reply) { r.answer("bot", asked, "cancel").has("status", "blocked") },
		"expiry": func(r *rig, asked reply) {
			time.Sleep(time.Minute)
			r.accept("ann", asked).refused(409, "wrong_state")
			r.get("bot", asked.url()).has("error.class", "expired")
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulateUnder(t, "labels", func(r *rig) {
				asked := r.call(use("unlock", "{}")).asks()
				refuse(r, asked)
				r.wantLabels("bot", "default", untouched)
				if again := r.call(use("unlock", "{}")).asks(); again.text("approval.id") == asked.text("approval.id") {
					again.failf("want a new ask")
				}
				r.wantEffects(0)
			})
		})
	}
}

func TestNeitherAMalformedAnswerNorADenialWritesALabel(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		asked := r.call(use("unlock", "{}")).asks()
		r.answer("ann", asked, "yes").invalid("action must be")
		r.accept("ann", asked, `"also": "forever"`).invalid("session or hour")
		r.accept("ann", asked, `"arguments": [1]`).invalid("arguments")
		r.get("bot", asked.url()).has("status", "pending_approval")
		r.call(use("unlock", `{"force": true}`)).blocked("denied").has("set_labels", "")
		r.wantLabels("bot", "default", untouched)
	})
}

func (r *rig) evaluate(who, phase, content string, fields ...string) reply {
	r.t.Helper()
	fields = append(fields, fmt.Sprintf(`"phase": %q, "content": %q`, phase, content))
	return r.post(who, "/v1/evaluate", "{"+strings.Join(fields, ", ")+"}")
}

func TestAnEvaluationAnswersLikeACall(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		r.evaluate("bot", "request", "hello").ran().has("phase", "request").mentions("receipt", "ey")
		r.evaluate("bot", "response", "rude").ran()
		r.evaluate("bot", "request", "rude, and pasted", key("k")).blocked("denied").has("decision.rules", "[rude]")
		r.evaluate("bot", "request", "pasted", `"dry_run": true`).is(200, "dry_run").has("set_labels.integrity", "tainted")
		r.wantLabels("bot", "default", untouched)
		r.evaluate("bot", "request", "pasted", key("k"), `"retry": true`, `"context": {"stage": "intake"}`).ran()
		r.evaluate("bot", "request", "pasted", key("k")).ran().has("replayed", "true")
		r.call(use("mail", "{}")).blocked("denied")

		waiting := launch(func() reply { return r.evaluate("desk", "response", "I promise", session("s"), `"wait": "1m"`) })
		ask := strings.Trim(r.get("desk", "/v1/approvals").text("approvals.id"), "[]")
		r.post("desk", "/v1/approvals/"+ask, `{"action": "accept"}`).ok()
		waiting().ran()
		r.get("desk", "/v1/sessions/s").has("labels.audit", "due")
		r.wantEffects(0)

		r.evaluate("bot", "tool_result", "x").invalid("request or response")
		r.post("bot", "/v1/evaluate", `{"phase": "request"}`).invalid("content is required")
		r.evaluate("ann", "request", "hello").refused(403, "forbidden")
	})
}

func TestADryRunExplainsEveryRule(t *testing.T) {
	simulateUnder(t, "labels", func(r *rig) {
		r.call(use("fetch", "{}"))
		head := must(r.store.Head(r.t.Context()))
		r.call(use("unlock", "{}", `"dry_run": true`)).is(200, "dry_run").has("decision.verdict", "ask").has("explanation.labels", tainted).
			has("explanation.rules.rule", "[web-taints no-secrets no-mail wash unlock audit once no-force pasted rude promise]").
			has("explanation.rules.applied", "[false false false false true true false false false false false]").
			mentions("explanation.rules.why", "it runs in the phase tool_result it is for the tools mail").
			mentions("explanation.rules.why", `sets audit to "due" its condition is false`)
		if after := must(r.store.Head(r.t.Context())); after != head {
			r.t.Errorf("the log grew from %d to %d", head, after)
		}
	})
}
