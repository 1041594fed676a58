package mcpdoor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// explain tells a model what happened to its call, whether anything ran, and what to do next.
func explain(attempt domain.Attempt) string {
	var failure domain.Failure
	if attempt.Failure != nil {
		failure = *attempt.Failure
	}
	cause := strings.TrimSuffix(failure.Message, ".")
	switch attempt.Status {
	case domain.StatusExecuted:
		return "The tool ran and succeeded" + missingOutput(attempt, failure.Class) + ". Do not send the call again to see a result: the work is done."
	case domain.StatusFailed:
		return fmt.Sprintf("The tool was called and failed (%s)%s. %s", cause, missingOutput(attempt, failure.Class), afterFailure(attempt))
	case domain.StatusBlocked:
		return fmt.Sprintf("Writ did not run this call (%s: %s). Nothing has run. %s", failure.Class, cause, afterRefusal(attempt, failure.Class))
	case domain.StatusPendingApproval:
		return fmt.Sprintf("This call is waiting for approval (%s). Nothing has run. "+
			"Tell the user that a person can approve it with `writ approve %s`; do not approve it yourself or reach the same effect another way. "+
			"You may send the identical call again: it keeps waiting on the same approval, gives the result once that is granted, and runs only once.",
			cause, attempt.Ask.Ask)
	case domain.StatusApproved, domain.StatusSealed:
		return "This call may run, and has not started yet. Send the identical call again to get its result; it runs only once."
	case domain.StatusInFlight:
		return "This call is still running. Send the identical call again to wait for its result; it runs only once."
	default:
		return fmt.Sprintf("The outcome of this call is unknown (%s). It may have acted. "+
			"Do not work around it with other arguments or another tool, which could do the same thing twice. "+
			"Tell the user that an operator must find out what happened and record it with `writ reconcile %s`.",
			cause, attempt.Claim.Transaction)
	}
}

func missingOutput(attempt domain.Attempt, class domain.Class) string {
	switch output := attempt.Output(); {
	case class == domain.ClassOutputTooLarge:
		return ", but its output was too large to return"
	case output.Omitted():
		return fmt.Sprintf(" earlier, and its output of %d bytes was too large to keep for replay", output.Size)
	case attempt.Reconciled != nil && output.Size == 0:
		return ", as an operator has confirmed, but its output was lost"
	case attempt.Status == domain.StatusExecuted:
		return ", with no output"
	default:
		return ""
	}
}

func afterFailure(attempt domain.Attempt) string {
	if attempt.Tool.ReadOnly() {
		return "It only reads, so it is safe to try again."
	}
	return "It may have done part of its work, so check before trying again."
}

func afterRefusal(attempt domain.Attempt, class domain.Class) string {
	var advice string
	switch class {
	case domain.ClassDenied, domain.ClassDeclined:
		return "Do not try to reach the same effect another way; tell the user why it was refused."
	case domain.ClassUnknownTool, domain.ClassVersionMismatch:
		advice = "List the tools to see what can be called."
	case domain.ClassInvalidArguments, domain.ClassRejected:
		advice = "You may correct the call and send it again."
	default:
		advice = "You may send the call again."
	}
	if attempt.Claim.Key != "" {
		advice += ` Under the same key, that takes "writ/retry": true in its _meta, unless the tool retries blocked calls by itself.`
	}
	return advice
}

// turnAway answers a request that has no transaction to show.
func (d *door) turnAway(err error) (*result, error) {
	switch {
	case errors.Is(err, domain.ErrInvalid):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error() + "; nothing has run"}
	case errors.Is(err, domain.ErrKeyConflict):
		return textResult(true, "Writ did not run this call (key_conflict): its key was already used for a different call. "+
			"Nothing has run now, but that earlier call may have. Do not change the key to get around this; tell the user."), nil
	case errors.Is(err, commands.ErrOverloaded):
		return textResult(true, "Writ is overloaded. This request ran nothing; send the identical call again in a few seconds."), nil
	case errors.Is(err, commands.ErrUnavailable):
		d.log.Warn("an MCP call found the kernel unavailable", "error", err)
		return textResult(true, "Writ is stopping or cannot reach its log. This request ran nothing; send the identical call again later."), nil
	case errors.Is(err, commands.ErrCancelled), errors.Is(err, errHungUp):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	default:
		d.log.Error("an MCP call failed", "error", err)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "Writ failed, and its log has the cause; this request ran nothing"}
	}
}
