package mcpdoor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

var errHungUp = errors.New("the client has gone")

// visit is one request, from its arrival until its response has left.
type visit struct {
	principal domain.Principal
	// connection is the MCP session's id, if there is one, and session the call's unless it names its own.
	connection, session string
	// write sends a message to the client ahead of the response.
	write func([]byte) error
	// message is the request as it was sent.
	message []byte

	// ctx is the call's. It does not end with an HTTP request: clients hang up
	// just before they cancel, and only a context's first cause counts.
	ctx    context.Context
	end    context.CancelCauseFunc
	answer atomic.Pointer[commands.Answer]
	// tooLarge marks a call that the store could not record.
	tooLarge atomic.Bool
}

func newVisit(ctx context.Context, principal domain.Principal, connection string, message []byte) *visit {
	v := &visit{principal: principal, connection: connection, session: connection, message: message}
	v.ctx, v.end = context.WithCancelCause(context.WithoutCancel(ctx))
	return v
}

func (v *visit) cancelled() bool { return errors.Is(context.Cause(v.ctx), commands.ErrCancelled) }

// tokenInfo is the one value that the SDK carries from a request to its handler.
// It also binds an HTTP session to the principal that opened it.
func (v *visit) tokenInfo() *auth.TokenInfo {
	return &auth.TokenInfo{UserID: "principal " + v.principal.Name, Extra: map[string]any{"visit": v}}
}

func visitIn(extra *mcp.RequestExtra) *visit { return extra.TokenInfo.Extra["visit"].(*visit) }

// tell sends the client a request or, with no id, a notification.
func (v *visit) tell(id jsonrpc.ID, method string, params object) error {
	raw, err := marshal(params)
	if err != nil {
		return err
	}
	message, err := jsonrpc.EncodeMessage(&jsonrpc.Request{ID: id, Method: method, Params: raw})
	if err != nil {
		return err
	}
	return v.write(message)
}

func (v *visit) params() map[string]json.RawMessage { return members(members(v.message)["params"]) }

// call reads a tools/call from its bytes, since the SDK rounds the numbers in _meta.
func (v *visit) call() (call domain.Call, err error) {
	params := v.params()
	call = domain.Call{Principal: v.principal, Tool: stringOf(params["name"])}
	if call.Arguments, err = domain.ParseArguments(params["arguments"]); err != nil {
		return call, err
	}
	// A repeated key around the arguments is as ambiguous as one inside them.
	const envelopeDepth = 2
	if _, err := domain.ParseJSON(v.message, domain.MaxNesting+envelopeDepth); err != nil {
		return call, err
	}
	meta := members(params["_meta"])
	call.Trace = domain.Trace{Parent: stringOf(meta["traceparent"]), State: stringOf(meta["tracestate"])}
	call.Key, err = keyOf(meta["writ/key"])
	err = cmp.Or(err,
		readMeta(meta, "writ/retry", &call.Retry),
		readMeta(meta, "writ/session", &call.Session),
		readMeta(meta, "writ/permit", &call.Permit),
		readMeta(meta, "writ/grant", &call.Grant),
		readMeta(meta, "writ/version", &call.Version),
		readMeta(meta, "writ/context", &call.Context),
	)
	call.Session = cmp.Or(call.Session, v.session)
	return call, err
}

// keyOf refuses what it cannot use: ignoring a key would let the call run twice.
func keyOf(raw json.RawMessage) (string, error) {
	if raw == nil {
		return "", nil
	}
	if key := stringOf(raw); key != "" {
		return key, nil
	}
	number, err := domain.ParseDecimal(string(raw))
	if err != nil {
		return "", domain.Errorf(domain.ErrInvalid, `_meta["writ/key"] must be a number, or a string that is not empty`)
	}
	return domain.DecimalText(number), nil
}

func readMeta[T any](meta map[string]json.RawMessage, name string, into *T) error {
	if meta[name] == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(meta[name]))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return domain.Errorf(domain.ErrInvalid, "_meta[%q]: %s", name, domain.Clip(err.Error(), 300))
	}
	return nil
}
