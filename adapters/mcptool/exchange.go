package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// envelopeBytes is room for the JSON-RPC fields around a result.
const envelopeBytes = 64 << 10

var errSpent = errors.New("the request may not be sent any more")

// exchange is the transport's record of one request. It travels in the request's context.
type exchange struct {
	// limit is the size of the largest result to keep.
	limit int
	// shared lets the SDK read the result too; otherwise it gets an empty one.
	shared bool

	mu       sync.Mutex
	id       jsonrpc.ID
	finished bool
	report   report
}

// report is what became of a request.
type report struct {
	// sent is false only if the server cannot have received the request.
	sent bool
	// turnedAway means that the server no longer knew the session, and so did not act.
	turnedAway bool
	response   *jsonrpc.Response
	// outlined means that the response was too large, and only its outline was kept.
	outlined bool
	// err is why there is no response, where the transport knows.
	err error
}

type exchangeKey struct{}

func (e *exchange) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, e)
}

func exchangeIn(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

func (e *exchange) update(change func(*report)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.report)
}

// begin must precede the request's first byte. It succeeds at most once, and
// never after the context's end or finish.
func (e *exchange) begin(ctx context.Context, id jsonrpc.ID) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if e.finished || e.id.IsValid() {
		return errSpent
	}
	e.id, e.report.sent = id, true
	return nil
}

// answer records the response if it is this request's, and returns the one for the SDK.
func (e *exchange) answer(response *jsonrpc.Response, outlined bool) (*jsonrpc.Response, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if response.ID != e.id || e.report.response != nil {
		return nil, false
	}
	e.report.response, e.report.outlined = response, outlined
	if e.shared && !outlined {
		return response, true
	}
	return emptyResponse(e.id), true
}

func (e *exchange) answered() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.report.response != nil
}

// abandon records why no response will come, and returns one that ends the SDK's wait.
func (e *exchange) abandon(err error) *jsonrpc.Response {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.report.err = err
	return emptyResponse(e.id)
}

// finish bars any later send, so that a report of "not sent" stays true.
func (e *exchange) finish(sdkErr error) report {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.finished = true
	if e.report.err == nil {
		e.report.err = sdkErr
	}
	return e.report
}

func emptyResponse(id jsonrpc.ID) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Result: json.RawMessage("{}")}
}

// heeded reports whether the SDK needs a message that is no response. Its queue
// has no bound, so a flood of logs or progress must not reach it.
func heeded(request *jsonrpc.Request) bool {
	return request.IsCall() || request.Method == "notifications/tools/list_changed"
}
