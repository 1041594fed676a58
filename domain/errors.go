package domain

import (
	"errors"
	"fmt"
)

// The ways in which a request is turned away without becoming a transaction or
// changing one. Test for them with errors.Is; the error's text gives the cause.
var (
	// ErrInvalid is a request that is malformed or past a limit.
	ErrInvalid = errors.New("invalid request")
	// ErrForbidden is a principal who may not do this, or a seal that is not good.
	ErrForbidden = errors.New("forbidden")
	// ErrNotFound is something that does not exist, or that the principal may not see.
	ErrNotFound = errors.New("not found")
	// ErrKeyConflict is a known key with other arguments, or from another principal.
	ErrKeyConflict = errors.New("this key was already used for a different call")
	// ErrWrongState is a command that the transaction's status does not admit.
	ErrWrongState = errors.New("wrong state")
	// ErrRepeated is the ErrWrongState of a principal who already did exactly this.
	ErrRepeated = fmt.Errorf("already done: %w", ErrWrongState)
)

// causeError reads as its cause alone and matches its kind.
type causeError struct {
	kind  error
	cause string
}

func (e *causeError) Error() string { return e.cause }
func (e *causeError) Unwrap() error { return e.kind }

// Errorf returns an error of one of the kinds above, whose text is the cause alone.
func Errorf(kind error, format string, args ...any) error {
	return &causeError{kind, fmt.Sprintf(format, args...)}
}
