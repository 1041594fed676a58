package httpapi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// issue has the operator issue a permit or a grant, and returns its id.
func (r *rig) issue(kind, body string) string {
	r.t.Helper()
	return r.post("olga", "/v1/"+kind+"s", body).hasCode(201).has("state", "active").has("issued_by", "olga").text("id")
}

func under(kind, id string) string { return fmt.Sprintf("%q: %q", kind, id) }

func TestAToolRunsOnlyUnderAPermitForExactlyItsTarget(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		const prod = `{"target": "prod"}`
		r.call(use("deploy", prod)).blocked("approval_required")
		elsewhere := []string{
			r.issue("permit", `{"target": "prod/"}`),
			r.issue("permit", `{"target": "prod", "namespace": "other"}`),
			r.issue("permit", `{"target": "prod", "principal": "rival"}`),
		}
		r.call(use("deploy", prod)).blocked("approval_required")
		permit := r.issue("permit", prod)
		r.call(use("deploy", prod)).ran().has("permit", permit)
		r.call(use("deploy", `{"target": 1, "task_id": "other", "artifact_id": "prod"}`, under("permit", permit))).ran()
		for _, other := range append(elsewhere, "nonsense") {
			r.call(use("deploy", prod, under("permit", other))).blocked("denied")
		}
		r.call(use("deploy", "{}")).blocked("denied").mentions("error.message", "no target")
		r.call(use("peek", "{}")).ran()
		r.wantEffects(3)
	})
}

func TestAPermitEndsWhenItExpiresOrIsRevoked(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		r.issue("permit", `{"target": "a", "expires": "1h"}`)
		r.issue("permit", `{"target": "b", "expires_at": "2000-01-01T02:00:00Z", "principal": "bot"}`)
		path := "/v1/permits/" + r.issue("permit", `{"target": "c"}`)
		r.delete("bot", path).refused(403, "forbidden")
		r.delete("olga", path+"?note=done").ok().has("state", "revoked").has("revoked.by", "olga")
		r.delete("olga", path).ok().has("revoked.note", "done")
		time.Sleep(time.Hour)
		r.call(use("deploy", `{"target": "a"}`)).blocked("approval_required")
		r.call(use("deploy", `{"target": "b"}`)).ran()
		r.call(use("deploy", `{"target": "c"}`)).blocked("approval_required")

		first := r.get("olga", "/v1/permits?limit=2").has("permits.state", "[expired active]")
		r.get("olga", "/v1/permits?cursor="+first.text("next")).has("permits.state", "[revoked]").has("next", "")
		r.get("bot", "/v1/permits").has("permits.target", "[b]")
		r.get("olga", path).ok().has("target", "c")
		r.get("bot", path).refused(404, "not_found")
		r.get("olga", "/v1/grants").has("grants", "[]")
		r.delete("olga", strings.Replace(path, "permits", "grants", 1)).refused(404, "not_found")
	})
}

func TestAPermitOrGrantThatIsMalformedIsNotIssued(t *testing.T) {
	simulateUnder(t, "terms", func(r *rig) {
		for body, cause := range map[string]string{
			`{}`:                                                    "needs a target",
			`{"target": "a", "expires": "soon"}`:                    "duration",
			`{"target": "a", "expires": ""}`:                        "duration",
			`{"target": "a", "expires": "-1h"}`:                     "above zero",
			`{"target": "a", "Principal": "bot"}`:                   `unknown field "Principal"`,
			`{"target": "a", "principal": 1}`:                       "body: principal cannot be a JSON number",
			`{"target": "a", "expires_at": "1999-01-01T00:00:00Z"}`: "already passed",
			`{"target": "a", "expires_at": "2001-01-01T00:00:00Z", "expires": "1h"}`: "not both",
		} {
			r.post("olga", "/v1/permits", body).invalid(cause)
		}
		for body, cause := range map[string]string{
			`{"lineage": ["ann"]}`:                                                 "needs a tool",
			`{"tool": "pay", "lineage": []}`:                                       "lineage",
			`{"tool": "pay", "lineage": ["ann", "ann"]}`:                           "twice",
			`{"tool": "pya", "lineage": ["ann"]}`:                                  "no tool named",
			`{"tool": "pay", "lineage": ["ann"], "uses": 0}`:                       "at least 1",
			`{"tool": "pay", "lineage": ["ann"], "effect": "rw"}`:                  "effect",
			`{"tool": "pay", "lineage": [{"name": "bot", "roles": ["approver"]}]}`: "lineage cannot be a JSON object",
		} {
			r.post("olga", "/v1/grants", body).invalid(cause)
		}
		r.post("ann", "/v1/permits", `{"target": "a"}`).refused(403, "forbidden")
		r.post("ann", "/v1/grants", `{"tool": "pay", "lineage": ["ann"]}`).refused(403, "forbidden")
		r.get("olga", "/v1/permits").has("permits", "[]")
		r.get("olga", "/v1/grants").has("grants", "[]")
	})
}
