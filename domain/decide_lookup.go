package domain

import (
	"time"

	"github.com/google/uuid"
)

// ByLookup stands in the place of an operator's name where a lookup reconciled a call.
const ByLookup = "writ:lookup"

const (
	maxEvidenceBytes = 16 << 10
	// maxLookupsNoted keeps a source whose complaint is new each time from growing a stream.
	maxLookupsNoted = 8
)

// Presence is what a lookup shows of a call.
type Presence string

// What a lookup can show.
const (
	PresenceFound   Presence = "found"
	PresenceAbsent  Presence = "absent"
	PresenceUnclear Presence = "unclear"
)

// Evidence is one answer of the other side, and what was read from it.
type Evidence struct {
	Shows Presence `json:"shows"`
	// Cause says why it does not settle the call.
	Cause string `json:"cause,omitempty"`
	// Status is the HTTP or exit status.
	Status int `json:"status,omitempty"`
	// Answer has no Result past 16 KiB, or where rules would have to judge it first.
	Answer Output `json:"answer,omitzero"`
	// Watched is how long the reconciler had seen the call unknown when it asked, by its own monotonic clock.
	Watched time.Duration `json:"watched_ns"`
}

// LookedUp notes a lookup that left the attempt unknown, for another cause than the last.
type LookedUp struct {
	Evidence Evidence `json:"evidence"`
}

func (*LookedUp) kind() kind { return kind{"LookedUp", 1} }

// Conclude draws what follows from a lookup. It decides nothing once the attempt is no longer unknown.
type Conclude struct {
	Attempt  uuid.UUID
	Evidence Evidence
	// Binding is that of the tool whose lookup it was.
	Binding Digest
	// Grace is how long after the time-out a request may still take effect.
	Grace time.Duration
	// Output is the result of a call that was found, and Review the ruling on it, if any.
	Output Output
	Review *Ruling
}

func (c Conclude) decide(t Transaction, _ time.Time) ([]Event, error) { //nolint:unparam // it implements Command
	attempt, evidence := t.latest, c.Evidence
	if attempt.ID() != c.Attempt || attempt.Status != StatusUnknown {
		return nil, nil
	}
	if evidence.Answer.Size > maxEvidenceBytes || evidence.Answer.Digest == c.Output.Digest {
		evidence.Answer.Result = nil
	}
	reconciled := &Reconciled{Status: StatusBlocked, By: ByLookup, Evidence: &evidence, Ending: attempt.ending()}
	switch patience := attempt.Timeout() + c.Grace; {
	case evidence.Shows == PresenceFound:
		reconciled.Status, reconciled.Review = StatusExecuted, c.Review
		if reconciled.Output, reconciled.Failure = c.Review.pass(c.Output, nil); reconciled.Output.Withheld {
			evidence.Answer = Output{Size: evidence.Answer.Size, Withheld: true}
		}
		return []Event{reconciled}, nil
	case evidence.Shows != PresenceAbsent:
		evidence.Shows, evidence.Cause = PresenceUnclear, Clip(evidence.Cause, maxMessageBytes)
	case c.Binding != attempt.Seal.Binding:
		evidence.Cause = "the tool has changed since the call, so the lookup may be asking in the wrong place"
	case evidence.Watched < patience:
		evidence.Cause = "the call may yet arrive; it counts as blocked if it is still absent after " + patience.String()
	default:
		return []Event{reconciled}, nil
	}
	if last := attempt.Evidence; attempt.lookups >= maxLookupsNoted || last != nil && last.Cause == evidence.Cause {
		return nil, nil
	}
	return []Event{&LookedUp{evidence}}, nil
}
