package httptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// answered reads the response. Trouble with the body loses the output, and the
// knowledge of what the tool did only where that depends on the body.
func (a *actuator) answered(ctx context.Context, response *http.Response, dispatch commands.Dispatch) commands.Outcome {
	code, maxOutput := response.StatusCode, dispatch.MaxOutput
	answer := strings.TrimSpace(fmt.Sprintf("the tool answered %d %s", code, http.StatusText(code)))
	if code < http.StatusOK {
		// The body of a 101 is the bare connection, which no context ends.
		return commands.Outcome{Status: domain.StatusUnknown, Failure: domain.Fail(domain.ClassExecution, answer)}
	}
	// The limit applies after the transport has decompressed the body.
	body, err := io.ReadAll(io.LimitReader(response.Body, max(int64(maxOutput), int64(maxOutput)+1)))
	whole := err == nil && len(body) <= maxOutput
	status, doubt := a.classify(dispatch, code, body, whole)
	outcome, shown := commands.Outcome{Status: status}, body
	if whole && a.redactor != nil {
		if redacted := a.redactor.Replace(string(body)); redacted != string(body) {
			shown, outcome.Redaction = []byte(redacted), &commands.Redaction{Original: body, Apply: a.redactor.Replace}
		}
	}
	switch {
	case doubt != nil && outcome.Redaction != nil:
		// The cause could quote a part of a secret.
		outcome.Failure = domain.Fail(domain.ClassExecution, answer+", which its outcomes could not classify")
	case doubt != nil:
		outcome.Failure = domain.Fail(domain.ClassExecution, answer+", and "+doubt.Error())
	case status == domain.StatusBlocked:
		outcome.Failure = domain.Fail(domain.ClassRejected, answer)
	case status != domain.StatusExecuted:
		outcome.Failure = domain.Fail(domain.ClassExecution, answer)
	}
	switch {
	case whole:
		outcome.Output, outcome.Code = shown, code
	case len(body) > maxOutput:
		outcome.Failure = domain.Fail(domain.ClassOutputTooLarge, fmt.Sprintf("%s with more than %d bytes", answer, maxOutput))
	case outcome.Failure == nil:
		outcome.Failure = broken(ctx, answer+", but its output was lost", err)
	}
	return outcome
}

// classify gives unknown, and the cause, unless the expressions agree on one status or leave it to the HTTP status.
func (a *actuator) classify(dispatch commands.Dispatch, code int, body []byte, whole bool) (status domain.Status, doubt error) {
	usual := domain.StatusUnknown
	if code < http.StatusMultipleChoices {
		usual = domain.StatusExecuted
	} else if a.refuses(code) {
		usual = domain.StatusBlocked
	}
	if len(a.outcomes) == 0 {
		return usual, nil
	}
	facts, err := dispatch.Facts()
	if err != nil {
		return domain.StatusUnknown, err
	}
	if facts = facts.WithReply(code, body); !whole {
		facts.Reply.Body = func() (any, error) { return nil, errors.New("it did not arrive whole") }
	}
	for _, candidate := range slices.Sorted(maps.Keys(a.outcomes)) {
		switch holds, err := a.outcomes[candidate](facts); {
		case err != nil:
			return domain.StatusUnknown, fmt.Errorf("the expression for %s failed: %w", candidate, err)
		case holds && status != "":
			return domain.StatusUnknown, fmt.Errorf("that counts as both %s and %s", status, candidate)
		case holds:
			status = candidate
		}
	}
	if status == "" && usual != domain.StatusUnknown && a.outcomes[usual] != nil {
		return domain.StatusUnknown, fmt.Errorf("that does not count as %s", usual)
	}
	return cmp.Or(status, usual), nil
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
