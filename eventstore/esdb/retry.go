package esdb

import (
	"context"
	"errors"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// With the pause doubling, the tries span about a second and a half.
	maxTries    = 7
	firstPause  = 25 * time.Millisecond
	maxTimeouts = 2
)

// refusal is an error of the store's own that another try would meet again.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// call runs an operation that is safe to repeat, until it has a definite answer.
func call[T any](ctx context.Context, c *connection, run operation[T]) (T, error) {
	timeouts := 0
	for try := 1; ; try++ {
		value, err := attempt(ctx, c, c.deadline(), run)
		if timedOut(err) {
			timeouts++
		}
		if err == nil || definite(err) || try == maxTries || timeouts == maxTimeouts {
			return value, err
		}
		if err := pause(ctx, firstPause<<(try-1)); err != nil {
			return value, err
		}
	}
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}

func definite(err error) bool {
	switch status.Code(err) {
	case codes.Unauthenticated, codes.PermissionDenied, codes.InvalidArgument, codes.Unimplemented:
		return true
	default:
		_, refused := errors.AsType[refusal](err)
		return refused || errors.Is(err, errClosed) ||
			hasCode(err, client.ErrorCodeWrongExpectedVersion) || hasCode(err, client.ErrorCodeStreamDeleted)
	}
}

// unreachable reports whether an error calls for a new client.
func unreachable(err error) bool {
	return status.Code(err) == codes.Unavailable || timedOut(err) || hasCode(err, client.ErrorCodeConnectionClosed)
}

func timedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || status.Code(err) == codes.DeadlineExceeded
}

// hasCode looks through wrapped errors, which the client's FromError does not.
func hasCode(err error, code client.ErrorCode) bool {
	found, ok := errors.AsType[*client.Error](err)
	return ok && found.IsErrorCode(code)
}
