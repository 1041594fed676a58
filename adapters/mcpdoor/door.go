// Package mcpdoor lets MCP clients call the kernel's tools, over HTTP and stdio.
//
// The SDK's server speaks the protocol. Each transport adds a visit to every
// request, with what the SDK does not pass on: the principal, the exact bytes,
// and whether the answer reached the client.
package mcpdoor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// maxHold is under the 60 seconds after which many clients give up.
const maxHold = 50 * time.Second

// Options configure a door.
type Options struct {
	// Version is Writ's, as clients are told.
	Version string
	// Log gets the failures whose cause a client is not told. It may be nil.
	Log *slog.Logger

	hold time.Duration // tests shorten maxHold
}

type door struct {
	kernel *commands.Kernel
	server *mcp.Server
	log    *slog.Logger
	hold   time.Duration
	forms  openForms
}

func newDoor(kernel *commands.Kernel, options Options) *door {
	d := &door{kernel: kernel, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), hold: cmp.Or(options.hold, maxHold)}
	d.server = mcp.NewServer(&mcp.Implementation{Name: "writ", Version: options.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	d.server.AddReceivingMiddleware(d.answerTools)
	return d
}

// answerTools stands in for the SDK's registry of tools: the kernel's list changes
// by itself, and a call to an unknown name needs its receipt too.
func (d *door) answerTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			return d.listTools(ctx).forRevision(request.ProtocolVersion()), nil
		case *mcp.CallToolRequest:
			result, err := d.callTool(ctx, request)
			if err != nil {
				return nil, err
			}
			return result.forRevision(request.ProtocolVersion()), nil
		default:
			return next(ctx, method, request)
		}
	}
}

func (d *door) callTool(ctx context.Context, request *mcp.CallToolRequest) (*result, error) {
	v := visitIn(request.Extra)
	call, err := v.call()
	if err != nil {
		return d.turnAway(err)
	}
	// The SDK ends its context with no cause for notifications/cancelled, and with
	// the connection's error otherwise. The kernel cancels a call only for the first.
	defer context.AfterFunc(ctx, func() {
		if cause := context.Cause(ctx); errors.Is(cause, context.Canceled) {
			v.end(commands.ErrCancelled)
		} else {
			v.end(errHungUp)
		}
	})()
	answer, form, err := d.execute(v, call, request)
	switch {
	case err != nil:
		v.tooLarge.Store(errors.Is(err, eventstore.ErrTooLarge))
		return d.turnAway(err)
	case form != nil && request.ProtocolVersion() >= firstSessionless:
		return inputRequired(form), nil
	}
	told := telling{Attempt: answer.Transaction.Current(), sent: call.Arguments, seal: answer.Seal, formOpen: form != nil}
	if told.Status != domain.StatusExecuted || answer.Result == nil {
		told.tool = d.tool(ctx, call.Tool)
	}
	v.answer.Store(&answer)
	return told.result(answer), nil
}

// execute also gives the form of an ask that is still pending, if the client is to have one.
func (d *door) execute(v *visit, call domain.Call, request *mcp.CallToolRequest) (commands.Answer, *domain.Elicited, error) {
	var state domain.AskID
	inRounds := request.ProtocolVersion() >= firstSessionless
	if inRounds {
		state = domain.AskID(request.Params.RequestState)
	}
	elicits := call.Principal.Attended && showsForms(request.ClientCapabilities())
	if !elicits && state == "" {
		answer, err := d.kernel.Execute(v.ctx, commands.Request{Call: call, Wait: d.hold, HoldDelivery: true})
		return answer, nil, err
	}
	if !elicits {
		return commands.Answer{}, nil, errForeignState
	}
	a := &attendance{door: d, visit: v, call: call, until: time.Now().Add(d.hold), inRounds: inRounds}
	answer, err := a.run(state)
	if err != nil || a.form == nil || !pending(answer.Transaction.Current(), a.form.Ask) {
		return answer, nil, err
	}
	return answer, a.form, nil
}

// delivered is called once the response to a visit has been flushed. A client
// that cancelled will not read it.
func (d *door) delivered(v *visit) {
	if answer := v.answer.Swap(nil); answer != nil && !v.cancelled() {
		d.kernel.Delivered(*answer)
	}
}
