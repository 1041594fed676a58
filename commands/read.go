package commands

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// shownRepeats bounds how many resubmissions History returns.
const shownRepeats = 100

// Transaction reads one transaction from its stream. One that the reader may not
// see is domain.ErrNotFound. What has run out is recorded as expired first.
func (k *Kernel) Transaction(ctx context.Context, reader domain.Principal, id uuid.UUID) (Answer, error) {
	state, err := k.apply(ctx, id, domain.Expire{})
	if err != nil {
		return Answer{}, err
	}
	if !state.VisibleTo(reader) {
		return Answer{}, domain.Errorf(domain.ErrNotFound, "no such transaction")
	}
	return answerOf(state), nil
}

// History is the stored events of one transaction.
type History struct {
	Events []eventstore.Stored
	// Repeats are the latest resubmissions, key conflicts and refused seals. They name other
	// principals, so only operators and auditors get them.
	Repeats []eventstore.Stored
}

// History reads a transaction's events as they are stored.
func (k *Kernel) History(ctx context.Context, reader domain.Principal, id uuid.UUID) (history History, err error) {
	if _, err := k.Transaction(ctx, reader, id); err != nil {
		return History{}, err
	}
	history.Events, err = k.store.ReadStream(ctx, domain.TransactionStream(id), 0, 0)
	if err == nil && reader.SeesAll() {
		history.Repeats, err = k.store.ReadStream(ctx, domain.RepeatStream(id), 0, shownRepeats)
	}
	if err != nil {
		return History{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return history, nil
}
