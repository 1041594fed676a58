package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

// Actuator carries calls to one tool. It is safe for concurrent use.
type Actuator interface {
	// Destination gives the kind of actuator, such as "http", and where calls go,
	// such as a URL. Approvals are bound to both; only the address's digest is recorded.
	Destination() (kind, address string)

	// Actuate sends the call at most once, never starts to send after the context
	// has ended, and returns promptly when it does. The context ends at the
	// time-out and on an explicit cancel, not when a caller hangs up.
	Actuate(ctx context.Context, dispatch Dispatch) Outcome
}

// Dispatch is one sealed call on its way to a tool.
type Dispatch struct {
	// Transaction is the same for every attempt under one key, which makes it
	// the idempotency key to give the tool.
	Transaction uuid.UUID
	Attempt     uuid.UUID
	// Arguments is the JSON object that was sealed.
	Arguments json.RawMessage
	Trace     domain.Trace
	// MaxOutput is the most output that the actuator may keep, in bytes.
	MaxOutput int
	// Seal signs and returns the call's seal, a compact JWS. An input or a lookup has none, and gets "".
	Seal func() string
	// Facts gives what expressions may read about the call, for an actuator that shapes its request.
	Facts func() (*domain.Facts, error)
}

// Outcome is what an actuator knows about a dispatch.
type Outcome struct {
	// Status is executed, failed, blocked (only with proof that nothing ran) or
	// unknown. Anything else counts as unknown.
	Status domain.Status
	// Failure is set unless the tool succeeded within MaxOutput. Its message goes
	// to the log and the caller, so it holds no secret. Where the context ended
	// and left the status unknown, the kernel puts timeout or cancelled in its place.
	Failure *domain.Failure
	// Output is what the tool answered, also with an error: JSON, or else text.
	Output []byte
	// Artifacts are the links that the tool returned in place of content.
	Artifacts []string
	// Code is the HTTP or exit status, or 1 for an error that has neither, where Output is the whole answer that came with it.
	Code int
	// Redaction is set where secrets were taken out of Output.
	Redaction *Redaction
}

// Redaction lets a lookup read an answer as it came, since an id that it looks for may hold a secret's text.
type Redaction struct {
	Original []byte
	// Apply takes the secrets out of what was derived from Original.
	Apply func(string) string
}

func (o Outcome) succeeded() bool { return o.Status == domain.StatusExecuted && o.Failure == nil }

// answered reports whether the other side gave a whole answer, if only an error.
func (o Outcome) answered() bool { return o.succeeded() || o.Code != 0 }

func (o Outcome) cause() error {
	if o.Failure == nil {
		return errors.New("there was no answer")
	}
	return errors.New(o.Failure.Message)
}

// within drops an output that is too large.
func (o Outcome) within(maxOutput int) Outcome {
	if len(o.Output) > maxOutput {
		o.Output, o.Failure = nil, domain.Fail(domain.ClassOutputTooLarge, fmt.Sprintf("the tool's output is larger than %d bytes", maxOutput))
	}
	return o
}
