package commands

import (
	"context"

	"github.com/writ-kernel/writ/domain"
)

// Approve records one person's answer to an ask: accept, decline or cancel. It
// only appends. An approved call is resumed by Serve, by a request that waits for
// it, or by a resubmission.
func (k *Kernel) Approve(ctx context.Context, answer domain.Answer) (Answer, error) {
	id, err := answer.Ask.Transaction()
	if err != nil {
		return Answer{}, err
	}
	state, err := k.apply(ctx, id, domain.Expire{}, answer)
	if err != nil {
		return Answer{}, err
	}
	if state.Status() == domain.StatusApproved {
		select {
		case k.nudge <- struct{}{}:
		default:
		}
	}
	return answerOf(state), nil
}
