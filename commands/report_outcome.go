package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

// Report is what an outside executor did with a seal that it redeemed.
type Report struct {
	By domain.Principal
	// Attempt is needed only where an earlier seal under the same key was also redeemed.
	Attempt uuid.UUID
	// Status is executed, failed, blocked (only if nothing ran) or unknown.
	Status domain.Status
	Result json.RawMessage
	// Error says why it is not executed, or why there is no result.
	Error string
}

// ReportOutcome records an executor's report, however late. The same report again
// changes nothing, and a different one is domain.ErrWrongState.
func (k *Kernel) ReportOutcome(ctx context.Context, id uuid.UUID, reported Report) (Answer, error) {
	k.begin()
	defer k.end()
	if !reported.Status.Ended() {
		return Answer{}, domain.Errorf(domain.ErrInvalid, "status must be executed, failed, blocked or unknown")
	}
	// A draining kernel still takes reports, since only the executor knows what happened.
	current := k.setup.Load()
	if current == nil {
		return Answer{}, errUnconfigured
	}
	state, err := k.apply(ctx, id)
	if err != nil {
		return Answer{}, err
	}
	attempt, err := state.RedeemedBy(reported.By.Name, reported.Attempt, reported.Status)
	if errors.Is(err, domain.ErrWrongState) {
		// The report may be a repeat, about an attempt that a retry has replaced.
		if past, unread := k.pastAttempt(ctx, id, reported.Attempt); unread != nil {
			return Answer{}, unread
		} else if past.Executor() == reported.By.Name && past.Outcome != nil {
			attempt, err = past, nil
		}
	}
	switch {
	case !state.Exists(), err != nil && !state.VisibleTo(reported.By) && !reported.By.Has(domain.RoleExecutor):
		return Answer{}, domain.Errorf(domain.ErrNotFound, "no such transaction")
	case err != nil:
		return Answer{}, err
	case attempt.Claim.Namespace != current.Namespace:
		return Answer{}, domain.Errorf(domain.ErrForbidden, "the call belongs to another namespace, whose rules must judge its result")
	}
	report, result := reportOf(attempt.Start.Owner, reported.outcome().within(current.Catalog.Tool(ctx, attempt.Tool.Name).maxOutput()))
	if attempt.Outcome == nil {
		if err := k.maySign(); err != nil {
			return Answer{}, err
		}
		if state, err = k.record(context.WithoutCancel(ctx), current, attempt, report, result); err != nil {
			return Answer{}, err
		}
	}
	if heard, kept := state.Attempt(attempt.ID()); kept {
		attempt = heard
	}
	if attempt.Outcome != nil && !report.Says(attempt) {
		return Answer{}, domain.Errorf(domain.ErrWrongState, "another outcome, %s, has already been reported", attempt.Outcome.Status)
	}
	return answerOf(state), nil
}

func (r Report) outcome() Outcome {
	outcome, class := Outcome{Status: r.Status, Output: r.Result}, domain.ClassExecution
	if r.Status == domain.StatusBlocked {
		class = domain.ClassRejected
	}
	if r.Status != domain.StatusExecuted || r.Error != "" {
		outcome.Failure = domain.Fail(class, cmp.Or(r.Error, "the executor gave no cause"))
	}
	return outcome
}
