package domain

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

// Hold is what one try at a seal places on a session or an account, ahead of the
// seal itself. It counts only if a Sealed event names it.
type Hold struct {
	// ID is new for every try, so that a late or repeated hold is never taken for the sealed one.
	ID          uuid.UUID `json:"id"`
	Transaction uuid.UUID `json:"transaction"`
	Attempt     uuid.UUID `json:"attempt"`
}

// Holder is a state that holds are placed on.
type Holder interface {
	// Holds lists the holds that are not finally settled.
	Holds() []Hold
	// Settle decides what follows for the holder's stream from where an attempt stands.
	Settle(stream string, attempt Attempt) []Event
}

// Fenced moves a transaction's stream on, so that the seals which these holds
// were placed for can no longer land.
type Fenced struct {
	Holds []uuid.UUID `json:"holds"`
}

func (*Fenced) kind() kind { return kind{"Fenced", 1} }

// Fence voids those of the holds whose seal might still come. It is safe at any
// time: an owner that is alive meets a conflict, and tries again with a new hold.
type Fence struct{ Holds []Hold }

func (c Fence) decide(t Transaction, _ time.Time) ([]Event, error) { //nolint:unparam // it implements Command
	var open []uuid.UUID
	for _, hold := range c.Holds {
		if hold.Attempt == t.latest.ID() && t.latest.Seal == nil && !t.latest.Status.Ended() {
			open = append(open, hold.ID)
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	return []Event{&Fenced{open}}, nil
}

func (a Attempt) sealedWith(hold uuid.UUID) bool { return a.Seal != nil && a.Seal.Hold == hold }

// voids reports whether a seal that names the hold can never land.
func (a Attempt) voids(hold uuid.UUID) bool {
	return !a.sealedWith(hold) && (a.Seal != nil || a.Status.Ended() || slices.Contains(a.fenced, hold))
}

// Hold is the hold of an attempt's seal.
func (a Attempt) Hold(seal *Sealed) Hold { return Hold{seal.Hold, a.Claim.Transaction, a.ID()} }
