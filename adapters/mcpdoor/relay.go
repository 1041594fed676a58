package mcpdoor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Relay passes MCP between a client on stdio and the Writ at url, with or without
// its /mcp. It never sends a call twice. It returns when in closes or the context ends.
func Relay(ctx context.Context, url, token string, in io.Reader, out io.Writer) error {
	remote, err := newRemote(url, token)
	if err != nil {
		return err
	}
	defer remote.close(ctx)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &relay{remote: remote, lines: newLines(ctx, in, out), stop: stop}

	for err == nil {
		next := r.lines.next(ctx)
		if err = next.err; err == nil {
			r.dispatch(ctx, next)
		}
	}
	defer time.AfterFunc(lastAnswers, stop).Stop()
	r.requests.Wait()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type relay struct {
	remote *remote
	lines  *lines
	stop   context.CancelFunc

	requests sync.WaitGroup
	// hangUps has a context.CancelFunc for the id of each request under way.
	hangUps sync.Map
}

// dispatch lets requests overlap. The handshake and notifications keep their order.
func (r *relay) dispatch(ctx context.Context, next line) {
	request, ok := next.message.(*jsonrpc.Request)
	if ok && request.IsCall() && request.Method != "initialize" {
		ctx, hangUp := context.WithCancel(ctx)
		r.hangUps.Store(request.ID, hangUp)
		r.requests.Go(func() {
			defer hangUp()
			r.forward(ctx, next)
		})
		return
	}
	if ok && request.Method == methodCancelled {
		// With no session, the closed stream tells Writ which of several calls with this id is meant.
		if hangUp, ok := r.hangUps.LoadAndDelete(cancelledID(request)); ok {
			hangUp.(context.CancelFunc)()
		}
	}
	r.forward(ctx, next)
}

// forward sends a message, and sees to it that a request gets an answer.
func (r *relay) forward(ctx context.Context, next line) {
	request, _ := next.message.(*jsonrpc.Request)
	answer, err := r.remote.exchange(ctx, next, r.write)
	if request == nil || !request.IsCall() {
		return
	}
	r.hangUps.Delete(request.ID)
	if err != nil && ctx.Err() == nil {
		answer, _ = jsonrpc.EncodeMessage(errorResponse(request.ID, jsonrpc.CodeInternalError, relayFailure(request, err)))
	}
	if answer != nil {
		r.write(answer)
	}
}

func (r *relay) write(data []byte) {
	if r.lines.write(data) != nil {
		r.stop() // the client has gone
	}
}

func relayFailure(request *jsonrpc.Request, err error) string {
	switch {
	case request.Method != methodCall:
		return err.Error()
	case errors.Is(err, errNotTaken):
		return fmt.Sprintf("%v. Nothing has run, and the call may be sent again.", err)
	default:
		return fmt.Sprintf("%v. The call may have run. Do not repeat it unless it has a key; "+
			"a person can look it up with `writ ledger`.", err)
	}
}
