package httpapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/writ-kernel/writ/adapters/internal/wire"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// Transaction is where a call stands.
type Transaction = wire.Transaction

type callRequest struct {
	Tool      string             `json:"tool"`
	Arguments json.RawMessage    `json:"arguments,omitempty" doc:"A JSON object."`
	Key       json.RawMessage    `json:"key,omitempty" doc:"A string or a number. Submissions with one key are one transaction."`
	Session   string             `json:"session,omitempty"`
	Version   json.RawMessage    `json:"version,omitempty" doc:"The call is refused unless the tool has this version."`
	DryRun    bool               `json:"dry_run,omitempty" doc:"Give the decision, and claim nothing."`
	Retry     bool               `json:"retry,omitempty" doc:"Give a blocked transaction a new attempt."`
	Wait      string             `json:"wait,omitempty" doc:"Hold the request for up to this long, until the call ends." example:"30s"`
	Context   domain.CallContext `json:"context,omitzero"`
}

var httpStatus = map[domain.Status]int{
	domain.StatusExecuted:        http.StatusOK,
	domain.StatusPendingApproval: http.StatusAccepted,
	domain.StatusApproved:        http.StatusAccepted,
	domain.StatusSealed:          http.StatusAccepted,
	domain.StatusBlocked:         http.StatusForbidden,
	domain.StatusInFlight:        http.StatusConflict,
	domain.StatusUnknown:         http.StatusConflict,
	domain.StatusFailed:          http.StatusFailedDependency,
}

func (a *api) call(x *exchange, body *callRequest) (Transaction, error) {
	request, err := body.request(x)
	if err != nil {
		return Transaction{}, err
	}
	if body.DryRun {
		trial, err := a.Kernel.DryRun(x.Context(), request.Call)
		return wire.OfTrial(request.Call, trial), err
	}
	answer, err := a.Kernel.Execute(x.Context(), request)
	if err != nil {
		return Transaction{}, err
	}
	x.status, x.flushed = httpStatus[answer.Transaction.Status()], func() { a.Kernel.Delivered(answer) }
	return wire.Of(answer), nil
}

func (body *callRequest) request(x *exchange) (commands.Request, error) {
	arguments, argumentsErr := domain.ParseArguments(body.Arguments)
	key, keyErr := body.key(x.Header)
	version, versionErr := textOf("version", body.Version)
	wait, waitErr := parseWait(body.Wait)
	return commands.Request{
		Call: domain.Call{
			Principal: x.by, Tool: body.Tool, Version: version, Arguments: arguments, Key: key,
			Session: body.Session, Retry: body.Retry, Context: body.Context,
			Trace: domain.Trace{Parent: x.Header.Get("Traceparent"), State: x.Header.Get("Tracestate")},
		},
		Wait:         wait,
		HoldDelivery: true,
	}, cmp.Or(argumentsErr, keyErr, versionErr, waitErr)
}

// key takes the body's key or the Idempotency-Key header's, which may be quoted or bare.
func (body *callRequest) key(header http.Header) (string, error) {
	key, err := textOf("key", body.Key)
	if err != nil {
		return "", err
	}
	for _, sent := range header.Values("Idempotency-Key") {
		if unquoted, err := strconv.Unquote(sent); err == nil && strings.HasPrefix(sent, `"`) {
			sent = unquoted
		}
		if key != "" && sent != "" && sent != key {
			return "", domain.Errorf(domain.ErrInvalid, "the request has two different keys; give one, in the body or as Idempotency-Key")
		}
		key = cmp.Or(key, sent)
	}
	return key, nil
}

type tool struct {
	Name        string          `json:"name"`
	Version     string          `json:"version,omitempty"`
	Description string          `json:"description,omitempty"`
	Effect      domain.Effect   `json:"effect"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}

type toolList struct {
	Tools []tool  `json:"tools"`
	Next  *string `json:"next"`
}

func (a *api) listTools(x *exchange, _ *none) (toolList, error) {
	list := toolList{Tools: []tool{}}
	for _, t := range a.Kernel.Tools(x.Context()) {
		list.Tools = append(list.Tools, tool{t.Name, t.Version, t.Description, cmp.Or(t.Effect, domain.EffectWrite), t.Schema})
	}
	return list, nil
}
