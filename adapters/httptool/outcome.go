package httptool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// answered takes the call's status from the HTTP status alone. Trouble with the
// body loses the output, but not the knowledge of what the tool did.
func (a *actuator) answered(ctx context.Context, response *http.Response, maxOutput int) commands.Outcome {
	code := response.StatusCode
	answer := strings.TrimSpace(fmt.Sprintf("the tool answered %d %s", code, http.StatusText(code)))
	outcome := commands.Outcome{Status: domain.StatusUnknown, Failure: domain.Fail(domain.ClassExecution, answer)}
	switch {
	case code < http.StatusOK:
		return outcome // The body of a 101 is the bare connection, which no context ends.
	case code < http.StatusMultipleChoices:
		outcome = commands.Outcome{Status: domain.StatusExecuted}
	case a.refuses(code):
		outcome = commands.Outcome{Status: domain.StatusBlocked, Failure: domain.Fail(domain.ClassRejected, answer)}
	}
	// The limit applies after the transport has decompressed the body.
	switch body, err := io.ReadAll(io.LimitReader(response.Body, max(int64(maxOutput), int64(maxOutput)+1))); {
	case len(body) > maxOutput:
		outcome.Failure = domain.Fail(domain.ClassOutputTooLarge, fmt.Sprintf("%s with more than %d bytes", answer, maxOutput))
	case err == nil:
		outcome.Output = body
	case outcome.Failure == nil:
		outcome.Failure = broken(ctx, answer+", but its output was lost", err)
	}
	return outcome
}

func (a *actuator) refuses(code int) bool {
	if a.refusals != nil {
		return slices.Contains(a.refusals, code)
	}
	return code/100 == 4 && code != http.StatusRequestTimeout && code != http.StatusConflict
}

// broken says why an exchange stopped. It never repeats the text of a protocol
// error, which quotes the server, who may be echoing the request's secrets.
func broken(ctx context.Context, what string, err error) *domain.Failure {
	class, cause := domain.ClassExecution, "the connection closed or did not carry valid HTTP"
	if errors.Is(ctx.Err(), context.Canceled) {
		class, cause = domain.ClassCancelled, "the call was cancelled"
	} else if ended(ctx) {
		class, cause = domain.ClassTimeout, "the time-out passed"
	} else if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network.Err.Error()
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the connection closed"
	}
	return domain.Fail(class, what+": "+cause)
}
