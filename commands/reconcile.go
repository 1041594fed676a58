package commands

import (
	"context"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

// Reconcile settles an unknown transaction on an operator's word. As blocked, its
// key can be tried again.
func (k *Kernel) Reconcile(ctx context.Context, id uuid.UUID, finding domain.Reconcile) (Answer, error) {
	if err := finding.By.Require(domain.RoleOperator); err != nil {
		return Answer{}, err
	}
	state, err := k.apply(ctx, id, finding)
	if err != nil {
		return Answer{}, err
	}
	return answerOf(state), nil
}
