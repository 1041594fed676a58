package commands

import (
	"context"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

// Cancel stops a call for its caller or an operator. One that has sent nothing
// becomes blocked. One that this process is running is interrupted, and ends
// unknown if it had been sent.
func (k *Kernel) Cancel(ctx context.Context, by domain.Principal, id uuid.UUID) (Answer, error) {
	answer, err := k.Transaction(ctx, by, id)
	if err != nil {
		return Answer{}, err
	}
	attempt := answer.Transaction.Current()
	if by.Name != attempt.Claim.Principal.Name && !by.Has(domain.RoleOperator) {
		return Answer{}, domain.Errorf(domain.ErrForbidden, "only its caller or an operator can cancel a call")
	}
	if attempt.AwaitsAsk() {
		return k.Approve(ctx, domain.Answer{Ask: attempt.Ask.Ask, By: by, Action: domain.ActionCancel})
	}
	if attempt.Unsent() {
		state, err := k.apply(ctx, id, domain.Withdraw{Attempt: attempt.ID(), By: by.Name})
		if err != nil {
			return Answer{}, err
		}
		return answerOf(state), nil
	}
	k.mu.Lock()
	running := k.running[id]
	k.mu.Unlock()
	switch {
	case running != nil:
		running.cancel(ErrCancelled)
		return k.Wait(ctx, by, id, 2*reportGrace)
	case attempt.Status == domain.StatusInFlight:
		return Answer{}, domain.Errorf(domain.ErrWrongState, "the call is not running in this process")
	default:
		return Answer{}, domain.Errorf(domain.ErrWrongState, "a transaction that is %s cannot be cancelled", attempt.Status)
	}
}
