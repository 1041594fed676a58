package httpapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

// reply is a response, with checks that chain.
type reply struct {
	*httptest.ResponseRecorder
	t       *testing.T
	request string
	// json is the decoded body, or nil if it is not JSON.
	json any
}

func newReply(t *testing.T, request string, recorder *httptest.ResponseRecorder) reply {
	got := reply{ResponseRecorder: recorder, t: t, request: request}
	decoder := json.NewDecoder(bytes.NewReader(recorder.Body.Bytes()))
	decoder.UseNumber()
	_ = decoder.Decode(&got.json)
	return got
}

func (r reply) failf(format string, args ...any) {
	r.t.Helper()
	r.t.Errorf("%s: %s; got %d %s", r.request, fmt.Sprintf(format, args...), r.Code, domain.Clip(r.Body.String(), 700))
}

// text gives the value at a path such as "error.class". A path through a list gives
// each item's value, as "[a b]", and a missing value is "".
func (r reply) text(path string) string {
	value := at(r.json, strings.Split(path, "."))
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func at(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		return at(value[path[0]], path[1:])
	case []any:
		each := make([]any, len(value))
		for i, item := range value {
			each[i] = at(item, path)
		}
		return each
	default:
		return nil
	}
}

// url is the path of the transaction that the reply shows.
func (r reply) url() string { return "/v1/transactions/" + r.text("id") }

func (r reply) has(path, want string) reply {
	r.t.Helper()
	if got := r.text(path); got != want {
		r.failf("%s is %q, want %q", path, domain.Clip(got, 200), want)
	}
	return r
}

func (r reply) hasHeader(name, want string) reply {
	r.t.Helper()
	if got := r.Header().Get(name); got != want {
		r.failf("%s is %q, want %q", name, got, want)
	}
	return r
}

func (r reply) hasCode(want int) reply {
	r.t.Helper()
	if r.Code != want {
		r.failf("want %d", want)
	}
	return r
}

func (r reply) ok() reply {
	r.t.Helper()
	return r.hasCode(http.StatusOK)
}

// is checks for a transaction.
func (r reply) is(code int, status domain.Status) reply {
	r.t.Helper()
	return r.hasCode(code).has("status", string(status))
}

// refused checks for an RFC 9457 problem.
func (r reply) refused(code int, problem string) reply {
	r.t.Helper()
	if r.hasCode(code).Code != code {
		return r
	}
	if r.text("detail") == "" {
		r.failf("want a detail")
	}
	return r.hasHeader("Content-Type", "application/problem+json").has("code", problem).
		has("type", "urn:writ:problem:"+problem).has("title", http.StatusText(code)).has("status", fmt.Sprint(code))
}

// invalid checks for a 400 whose detail names the cause.
func (r reply) invalid(cause string) {
	r.t.Helper()
	if !strings.Contains(r.text("detail"), cause) {
		r.failf("want %q in the detail", cause)
	}
	r.refused(http.StatusBadRequest, "invalid_request")
}
