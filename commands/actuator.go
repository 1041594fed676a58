package commands

import (
	"context"
	"encoding/json"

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
	// Seal signs and returns the call's seal, a compact JWS. The fetch of an input has none, and gets "".
	Seal func() string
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
}
