package domain

import (
	"time"

	"github.com/google/uuid"
)

// sealLifetime is how long a seal can wait to be used.
const sealLifetime = time.Minute

// Judge decides an attempt that is freshly claimed, or approved: it is refused,
// put to people, or sealed.
type Judge struct {
	Policy       *Policy
	PolicyDigest Digest
	// Tool and Binding describe the tool as it is now.
	Tool    ToolRef
	Binding Digest
	// Arguments are the claim's, parsed.
	Arguments Arguments
	// Unfit is the check on tool, version or schema that the call failed, if any.
	Unfit *Failure
	// Random makes the id of an ask.
	Random uuid.UUID
}

func (j Judge) decide(t Transaction, now time.Time) ([]Event, error) {
	attempt := t.latest
	if !attempt.Undecided() && attempt.Status != StatusApproved {
		return nil, Errorf(ErrWrongState, "a transaction that is %s cannot be sealed", t.Status())
	}
	if j.Arguments.digest != attempt.Claim.Input {
		return nil, Errorf(ErrInvalid, "these are not the arguments that were claimed")
	}
	if attempt.expired(now) {
		return Expire{}.decide(t, now)
	}
	if t.acted != nil {
		j.Unfit = Fail(ClassDenied, "an earlier attempt under this key turned out to have run")
	}
	judged, failure := j.Weigh(attempt.Claim.facts(j.Arguments, j.Tool, now))
	ruling := Ruling{Decision: judged.Decision, Policy: j.PolicyDigest}
	if j.Tool != attempt.Tool {
		ruling.Tool = j.Tool
	}
	switch {
	case failure != nil:
		return []Event{&Refused{Ruling: ruling, Failure: *failure, Ending: attempt.ending()}}, nil
	case judged.Verdict == VerdictAsk && !attempt.approvedFor(judged.Needs, j.Binding):
		return []Event{&ApprovalRequested{
			Ask: newAskID(t.ID(), j.Random), Ruling: ruling, Needs: judged.Needs, Binding: j.Binding,
			ExpiresAt: attempt.Claim.Context.cut(now.Add(judged.Expires)),
		}}, nil
	default:
		return []Event{&Sealed{Ruling: ruling, Binding: j.Binding, Input: j.Arguments.digest, ExpiresAt: now.Add(sealLifetime)}}, nil
	}
}

// Weigh gives the judgement on a call and, if it is to be refused, why.
func (j Judge) Weigh(facts *Facts) (Judgement, *Failure) {
	failure := j.Unfit
	if deadline := facts.Context.Deadline; failure == nil && !deadline.IsZero() && !facts.Now.Before(deadline) {
		failure = Fail(ClassTimeout, "the call's deadline has passed")
	}
	if failure != nil {
		return Judgement{Decision: Decision{Verdict: VerdictDeny, Rules: []string{}, Reason: failure.Message}}, failure
	}
	judged := j.Policy.Judge(facts)
	if judged.Verdict == VerdictDeny {
		return judged, Fail(ClassDenied, judged.Reason)
	}
	return judged, nil
}

func (a Attempt) approvedFor(needs []Need, binding Digest) bool {
	return a.Status == StatusApproved && a.Ask.Binding == binding && a.Ask.satisfies(needs, a.Claim.Principal.Name)
}

func (e *ExecutionClaimed) facts(arguments Arguments, tool ToolRef, now time.Time) *Facts {
	return &Facts{
		Arguments: arguments, Tool: tool, Principal: e.Principal, Namespace: e.Namespace,
		Key: e.Key, Session: e.Session, Context: e.Context, Now: now,
	}
}

// cut brings a time forward to the deadline, where that is earlier.
func (c *CallContext) cut(limit time.Time) time.Time {
	if !c.Deadline.IsZero() && c.Deadline.Before(limit) {
		return c.Deadline.UTC()
	}
	return limit
}

// Expire ends a waiting attempt whose time is up. It decides nothing for any other.
type Expire struct{}

func (Expire) decide(t Transaction, now time.Time) ([]Event, error) {
	if !t.latest.expired(now) {
		return nil, nil
	}
	return []Event{&Expired{t.latest.ending()}}, nil
}

func (a Attempt) expired(now time.Time) bool {
	expiry := a.ExpiresAt()
	return !expiry.IsZero() && !now.Before(expiry)
}
