package httpapi_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func configText(name string) string { return string(must(os.ReadFile("testdata/" + name + ".yaml"))) }

// simulateUnder runs a test on fake time, under another config of testdata.
func simulateUnder(t *testing.T, name string, test func(*rig)) {
	t.Helper()
	simulateWith(t, configText(name), test)
}

// use is the body of a call to any tool, with any further fields.
func use(tool, arguments string, fields ...string) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(`"tool": %q, "arguments": %s`, tool, arguments)}, fields...), ", ") + "}"
}

func key(text string) string { return fmt.Sprintf(`"key": %q`, text) }

func session(name string) string { return fmt.Sprintf(`"session": %q`, name) }

func (r *rig) delete(who, path string) reply {
	r.t.Helper()
	return r.send(who, http.MethodDelete, path, "")
}

// accept approves with further fields, such as `"also": "hour"`.
func (r *rig) accept(who string, asked reply, fields ...string) reply {
	r.t.Helper()
	return r.post(who, "/v1/approvals/"+asked.text("approval.id"), "{"+strings.Join(append(fields, `"action": "accept"`), ", ")+"}")
}

// outcome waits for an approved call, and so runs it.
func (r *rig) outcome(asked reply) reply {
	r.t.Helper()
	return r.get(asked.text("principal"), asked.url()+"?wait=10s")
}

func (r *rig) wantSent(want string) {
	r.t.Helper()
	sent := r.tool.dispatches()
	if len(sent) == 0 || string(sent[len(sent)-1].Arguments) != want {
		r.t.Errorf("the tool was not last sent %s, in %d calls", want, len(sent))
	}
}

// blocked checks for a refusal of a class.
func (r reply) blocked(class string) reply {
	r.t.Helper()
	return r.is(http.StatusForbidden, "blocked").has("error.class", class)
}

func (r reply) ran() reply {
	r.t.Helper()
	return r.is(http.StatusOK, "executed")
}

func (r reply) asks() reply {
	r.t.Helper()
	return r.is(http.StatusAccepted, "pending_approval")
}

func (r reply) mentions(path, part string) reply {
	r.t.Helper()
	if !strings.Contains(r.text(path), part) {
		r.failf("want %q in %s", part, path)
	}
	return r
}
