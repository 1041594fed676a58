package commandtool

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func notStarted(ctx context.Context, err error) commands.Outcome {
	class := domain.ClassUnreachable
	if ctx.Err() != nil {
		class = classOfEnd(ctx)
	}
	return commands.Outcome{Status: domain.StatusBlocked, Failure: domain.Fail(class, "the command could not start: "+err.Error())}
}

func finished(ctx context.Context, state *os.ProcessState, stdout *cappedBuffer, stderr *tailBuffer) commands.Outcome {
	status, class, message := judge(ctx, state)
	if stdout.overflowed {
		message += fmt.Sprintf(" after more than %d bytes of output", stdout.limit)
		if status != domain.StatusUnknown {
			class = domain.ClassOutputTooLarge
		}
	}
	outcome := commands.Outcome{Status: status, Output: stdout.data}
	if status == domain.StatusFailed && !stdout.overflowed {
		outcome.Code = state.ExitCode()
	}
	if class != "" {
		if tail := stderr.text(); tail != "" {
			message += ": " + tail
		}
		outcome.Failure = domain.Fail(class, message)
	}
	return outcome
}

func judge(ctx context.Context, state *os.ProcessState) (domain.Status, domain.Class, string) {
	switch {
	case state != nil && state.Success():
		return domain.StatusExecuted, "", "the command succeeded"
	case ctx.Err() != nil:
		// Even an exit status may be the kill's doing: Windows has no other way to show one.
		return domain.StatusUnknown, classOfEnd(ctx), "the command was killed"
	case state != nil && state.Exited():
		return domain.StatusFailed, domain.ClassExecution, fmt.Sprintf("the command exited with status %d", state.ExitCode())
	default:
		return domain.StatusUnknown, domain.ClassExecution, fmt.Sprintf("the command did not exit by itself (%v)", state)
	}
}

func classOfEnd(ctx context.Context) domain.Class {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return domain.ClassTimeout
	}
	return domain.ClassCancelled
}
