package commands

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

const (
	// deliveryGrace is how long after an attempt's end its answer may still be on
	// its way out, with Delivered about to follow, in this process or another.
	deliveryGrace = 500 * time.Millisecond
	deliveryPoll  = 2 * time.Millisecond
)

var errBeingDelivered = errors.New("the answer to an identical call is being handed over")

// locate opens the transaction that a submission belongs to. A write with no key
// joins the identical call that its caller may not have heard the end of.
func (k *Kernel) locate(u *journal.Unit, s *submission, arrived time.Time) (transaction, error) {
	if s.claim.Join == "" {
		return k.open(u, s.claim.Transaction)
	}
	join, err := journal.Open[domain.Join](u, s.claim.Join, 1)
	if err != nil {
		return transaction{}, err
	}
	if id := join.State().Transaction; id != uuid.Nil {
		t, err := k.open(u, id)
		if err != nil {
			return t, err
		}
		if join.State().Admits(t.State()) {
			s.claim.Transaction = id
			if s.followsClosely(t.State(), arrived) {
				return t, errBeingDelivered
			}
			return t, nil
		}
	}
	s.claim.Transaction = uuid.New()
	join.Emit(&domain.JoinOpened{Transaction: s.claim.Transaction})
	return k.open(u, s.claim.Transaction)
}

// followsClosely reports whether the submission came just after another's end,
// so that its caller may well have had that answer.
func (s *submission) followsClosely(t domain.Transaction, arrived time.Time) bool {
	if !t.Status().Settled() || t.Current().ID() == s.claim.Attempt {
		return false
	}
	return time.Since(t.Current().EndedAt) < deliveryGrace && time.Since(arrived) < deliveryGrace
}

// Delivered tells the kernel that the caller has been handed this answer. If it
// is the final answer to a write with no key, the next identical call is a new one.
func (k *Kernel) Delivered(answer Answer) {
	attempt := answer.Transaction.Current()
	if !attempt.Status.Settled() || attempt.Claim.Join == "" {
		return
	}
	k.recordAfterwards("a delivery", func(u *journal.Unit) error {
		join, err := journal.Open[domain.Join](u, attempt.Claim.Join, 1)
		if err == nil {
			join.Emit(join.State().Deliver(attempt)...)
		}
		return err
	})
}
