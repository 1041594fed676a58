//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// call is what an agent asks for, through any door.
type call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Key       string          `json:"key,omitempty"`
	Session   string          `json:"session,omitempty"`
	Retry     bool            `json:"retry,omitempty"`
	Wait      string          `json:"wait,omitempty"`
}

// refund is keyed by its order.
func refund(order string, amount int) call {
	return call{Tool: "refund", Key: order, Arguments: fmt.Appendf(nil, `{"order":%q,"amount":%d}`, order, amount)}
}

// waiting holds the request until the call ends, as MCP does by itself.
func (c call) waiting() call {
	c.Wait = patience.String()
	return c
}

func (c call) retried() call {
	c.Retry = true
	return c
}

// door is a principal's way in. Its call never fails the test, so any goroutine may use it.
type door interface{ call(call) reply }

// submit makes a call in the background.
func submit(through door, c call) <-chan reply {
	answered := make(chan reply, 1)
	go func() { answered <- through.call(c) }()
	return answered
}

// reply is what came back, with checks that chain.
type reply struct {
	httpapi.Transaction
	t *testing.T
	// code is the HTTP status, and 0 over MCP.
	code int
	body []byte
	// err is why there was no answer.
	err error
}

func (r reply) fail(want string) {
	r.t.Helper()
	r.t.Fatalf("want %s; got %d %s (error: %v)", want, r.code, r.body, r.err)
}

func (r reply) is(status domain.Status) reply {
	r.t.Helper()
	if r.Status != status {
		r.fail(string(status))
	}
	return r
}

func (r reply) hasCode(code int) reply {
	r.t.Helper()
	if r.code != code {
		r.fail(fmt.Sprint("HTTP status ", code))
	}
	return r
}

func (r reply) hasResult(result string) reply { //nolint:unparam // a test names the result that it expects
	r.t.Helper()
	if string(r.Result) != result {
		r.fail("the result " + result)
	}
	return r
}

// replays checks that the reply is an earlier one, given again from the log.
func (r reply) replays(earlier reply) reply {
	r.t.Helper()
	if !r.Replayed || r.ID != earlier.ID || r.Status != earlier.Status || r.Receipt != earlier.Receipt {
		r.fail("a replay of " + string(earlier.body))
	}
	return r
}
