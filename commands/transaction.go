package commands

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// attemptEvents is more than most attempts have, so one read finds the latest claim.
const attemptEvents = 32

// Answer is where a call stands.
type Answer struct {
	Transaction domain.Transaction
	// Replayed means that the request neither opened the attempt nor ran the tool.
	Replayed bool
	// Result is the tool's whole answer for the caller that ran it, and for any
	// other what the log keeps.
	Result json.RawMessage
	// Seal is set by Kernel.Seal.
	Seal string
}

func answerOf(t domain.Transaction) Answer {
	return Answer{Transaction: t, Result: t.Current().Output().Result}
}

// transaction is a transaction's stream, open in a unit. Units open a join
// stream before a transaction, and a transaction before any other stream.
type transaction struct {
	journal.Cursor[domain.Transaction]
	unit   *journal.Unit
	signer *signer
}

func (k *Kernel) open(u *journal.Unit, id uuid.UUID) (transaction, error) {
	cursor, err := journal.Open[domain.Transaction](u, domain.TransactionStream(id), attemptEvents)
	return transaction{cursor, u, k.signer}, err
}

// do decides a command and emits its events, each ending with its receipt.
func (t transaction) do(command domain.Command) error {
	events, err := t.State().Decide(command, t.unit.Now())
	for _, event := range events {
		ending := domain.EndingOf(event)
		if ending == nil {
			t.Emit(event)
			continue
		}
		before := t.State()
		t.EmitSigned(event, func(entry domain.Entry) {
			ending.ReceiptID = uuid.Must(uuid.NewV7())
			ending.Receipt = t.signer.receipt(before.Receipt(ending.ReceiptID, entry))
		})
	}
	return err
}

// apply runs commands on one transaction, stopping at the first error, and returns its state.
func (k *Kernel) apply(ctx context.Context, id uuid.UUID, commands ...domain.Command) (state domain.Transaction, err error) {
	k.begin()
	defer k.end()
	err = k.journal.Run(ctx, func(u *journal.Unit) error {
		t, err := k.open(u, id)
		if err != nil {
			return err
		}
		for i := 0; err == nil && i < len(commands); i++ {
			err = t.do(commands[i])
		}
		state = t.State()
		if errors.Is(err, domain.ErrRepeated) && u.Doubtful() {
			// It was this very command, whose acknowledgement was lost.
			return nil
		}
		return err
	})
	return state, err
}
