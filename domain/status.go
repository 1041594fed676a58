package domain

// Status says where a transaction stands.
type Status string

// The statuses of a transaction.
const (
	// StatusExecuted means that the tool succeeded.
	StatusExecuted Status = "executed"
	// StatusPendingApproval waits for people.
	StatusPendingApproval Status = "pending_approval"
	// StatusApproved has its approvals and waits to be resumed or redeemed.
	StatusApproved Status = "approved"
	// StatusDeferred waits for a condition; a resubmission judges it again.
	StatusDeferred Status = "deferred"
	// StatusSealed waits for its seal to be used.
	StatusSealed Status = "sealed"
	// StatusBlocked means that provably nothing ran.
	StatusBlocked Status = "blocked"
	// StatusInFlight is being decided or is running.
	StatusInFlight Status = "in_flight"
	// StatusUnknown may have acted, and blocks its key until it is reconciled.
	StatusUnknown Status = "unknown"
	// StatusFailed means that the tool answered with an error.
	StatusFailed Status = "failed"
)

// Statuses lists every status.
func Statuses() []Status {
	return []Status{
		StatusExecuted, StatusPendingApproval, StatusApproved, StatusDeferred, StatusSealed,
		StatusBlocked, StatusInFlight, StatusUnknown, StatusFailed,
	}
}

// Settled reports whether it is known for good what the attempt did.
func (s Status) Settled() bool { return s == StatusExecuted || s == StatusBlocked || s == StatusFailed }

// Ended reports whether the attempt is over, and so has a receipt.
func (s Status) Ended() bool { return s.Settled() || s == StatusUnknown }

// Class names the kind of a Failure.
type Class string

// The classes of failure.
const (
	ClassUnknownTool      Class = "unknown_tool"
	ClassVersionMismatch  Class = "version_mismatch"
	ClassInvalidArguments Class = "invalid_arguments"
	ClassApprovalRequired Class = "approval_required"
	ClassDenied           Class = "denied"
	ClassDeclined         Class = "declined"
	ClassExpired          Class = "expired"
	ClassBudgetExceeded   Class = "budget_exceeded"
	ClassUnreachable      Class = "unreachable"
	ClassRejected         Class = "rejected"
	ClassTimeout          Class = "timeout"
	ClassCancelled        Class = "cancelled"
	ClassOutputTooLarge   Class = "output_too_large"
	ClassExecution        Class = "execution"
)

// Failure says why a call has no result.
type Failure struct {
	Class   Class  `json:"class"`
	Message string `json:"message"`
}

const maxMessageBytes = 4096

// Fail makes a Failure whose message is short enough for the log.
func Fail(class Class, message string) *Failure {
	return &Failure{Class: class, Message: Clip(message, maxMessageBytes)}
}
