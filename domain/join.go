package domain

import "github.com/google/uuid"

// JoinOpened names the transaction that identical calls with no key now join.
type JoinOpened struct {
	Transaction uuid.UUID `json:"transaction"`
}

// Delivered says that the caller was handed an attempt's final answer, so the
// next identical call is a new one.
type Delivered struct {
	Transaction uuid.UUID `json:"transaction"`
	Attempt     uuid.UUID `json:"attempt"`
}

func (*JoinOpened) kind() kind     { return kind{"JoinOpened", 1} }
func (*Delivered) kind() kind      { return kind{"Delivered", 1} }
func (*JoinOpened) restarts() bool { return true }
func (*Delivered) restarts() bool  { return true }

// Join is the state of one call that has no key.
type Join struct {
	// Transaction is the latest one made for the call.
	Transaction uuid.UUID
	delivered   uuid.UUID
}

// Evolve returns the state after an entry.
func (j Join) Evolve(entry Entry) Join {
	switch e := entry.Event.(type) {
	case *JoinOpened:
		return Join{Transaction: e.Transaction}
	case *Delivered:
		return Join{e.Transaction, e.Attempt}
	default:
		return j
	}
}

// Admits reports whether an identical call belongs to the join's transaction,
// whose state is given. One that does not exist yet was torn from its claim.
func (j Join) Admits(t Transaction) bool {
	if !t.Exists() {
		return true
	}
	// Running a read twice is harmless, so it joins only one that had to wait.
	attempt := t.Current()
	if attempt.Tool.ReadOnly() && attempt.Ask == nil && attempt.Status != StatusDeferred {
		return false
	}
	return !attempt.Status.Settled() || attempt.ID() != j.delivered
}

// Deliver decides what follows from handing an attempt's answer to its caller.
func (j Join) Deliver(attempt Attempt) []Event {
	if !attempt.Status.Settled() || j.Transaction != attempt.Claim.Transaction || j.delivered == attempt.ID() {
		return nil
	}
	return []Event{&Delivered{j.Transaction, attempt.ID()}}
}
