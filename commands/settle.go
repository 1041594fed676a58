package commands

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// holder is the stream of a session or an account, open in a unit.
type holder struct {
	state func() domain.Holder
	emit  func(...domain.Event)
}

func openHolder(u *journal.Unit, stream string) (holder, error) {
	if domain.IsSessionStream(stream) {
		session, err := openKept[domain.Session](u, stream, 1)
		return holder{func() domain.Holder { return session.State() }, session.Emit}, err
	}
	account, err := openAccount(u, stream)
	return holder{func() domain.Holder { return account.State() }, account.Emit}, err
}

// settle brings the attempt's holds on these streams in line with where it stands.
func settle(u *journal.Unit, attempt domain.Attempt, streams []string) error {
	for _, stream := range streams {
		held, err := openHolder(u, stream)
		if err != nil {
			return err
		}
		held.emit(held.state().Settle(stream, attempt)...)
	}
	return nil
}

// accountsOf names the streams that the attempt's seal charged.
func accountsOf(attempt domain.Attempt) (streams []string) {
	if attempt.Seal != nil {
		for _, charge := range attempt.Seal.Charges {
			streams = append(streams, charge.Account.Stream())
		}
	}
	return streams
}

// resolve settles, from its own stream, the holds that a transaction has on
// another. One whose seal has not come is fenced off, and then given back.
func (k *Kernel) resolve(ctx context.Context, id uuid.UUID, stream string) error {
	k.begin()
	defer k.end()
	return k.journal.Run(ctx, func(u *journal.Unit) error {
		t, err := k.open(u, id)
		if err != nil {
			return err
		}
		held, err := openHolder(u, stream)
		if err != nil {
			return err
		}
		holds := held.state().Holds()
		if err := t.do(domain.Fence{Holds: holds}); err != nil {
			return err
		}
		for _, hold := range holds {
			if hold.Transaction != id {
				continue
			}
			attempt, found := t.State().Attempt(hold.Attempt)
			if !found {
				if attempt, err = k.pastAttempt(ctx, id, hold.Attempt); err != nil {
					return err
				}
				if !attempt.Status.Ended() {
					return fmt.Errorf("%w: transaction %s shows no end of the attempt %s", ErrUnavailable, id, hold.Attempt)
				}
			}
			held.emit(held.state().Settle(stream, attempt)...)
		}
		return nil
	})
}
