package mcptool

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// actuator carries calls to one tool of a server.
type actuator struct {
	server  *Server
	name    string
	native  json.RawMessage
	address string
}

func (a *actuator) Destination() (kind, address string) { return "mcp", a.address }

func (a *actuator) Actuate(ctx context.Context, dispatch commands.Dispatch) commands.Outcome {
	if !a.server.calls.TryRLock() {
		return ended(domain.StatusBlocked, domain.ClassUnreachable, fmt.Sprintf("MCP server %s is being stopped", a.server.config.Name))
	}
	defer a.server.calls.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var got report
	// A link may turn out to be dead before any of the call has left. A new one then carries it.
	for range 2 {
		l, err := a.server.acquire(ctx)
		if err != nil {
			got = report{err: err}
			break
		}
		if a.server.listing.Load().find(a.name, a.native) == nil {
			return ended(domain.StatusBlocked, domain.ClassRejected, "the MCP server has changed or withdrawn the tool")
		}
		if got = a.send(ctx, l, dispatch); got.sent || ctx.Err() != nil {
			break
		}
		l.retire(got.err)
	}
	switch name := a.server.config.Name; {
	case got.response != nil:
		return outcomeOf(got, dispatch.MaxOutput)
	case !got.sent || got.turnedAway:
		return ended(domain.StatusBlocked, domain.ClassUnreachable, fmt.Sprintf("could not reach MCP server %s: %v", name, got.err))
	default:
		return ended(domain.StatusUnknown, domain.ClassExecution, fmt.Sprintf("no answer from MCP server %s: %v", name, got.err))
	}
}

func (a *actuator) send(ctx context.Context, l *link, dispatch commands.Dispatch) report {
	if err := l.probe(ctx); err != nil {
		return report{err: err}
	}
	if err := ctx.Err(); err != nil {
		return report{err: err}
	}
	meta := mcp.Meta{"writ/transaction": dispatch.Transaction.String()}
	for name, value := range map[string]string{"writ/seal": dispatch.Seal(), "traceparent": dispatch.Trace.Parent, "tracestate": dispatch.Trace.State} {
		if value != "" {
			meta[name] = value
		}
	}
	e := &exchange{limit: dispatch.MaxOutput}
	_, err := l.session.CallTool(e.attach(ctx), &mcp.CallToolParams{Meta: meta, Name: a.name, Arguments: dispatch.Arguments})
	return e.finish(err)
}
