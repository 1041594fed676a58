package domain

import (
	"cmp"
	"maps"

	"github.com/google/uuid"
)

// DefaultSession is the session of a principal's calls that name none.
const DefaultSession = "default"

// SessionRef names a session. It belongs to its principal, so two never share one by name.
type SessionRef struct {
	Namespace string `json:"namespace"`
	Principal string `json:"principal"`
	Name      string `json:"name"`
}

// SessionOf names a principal's session, or its default one.
func SessionOf(namespace, principal, name string) SessionRef {
	return SessionRef{namespace, principal, cmp.Or(name, DefaultSession)}
}

// Stream names the session's stream.
func (s SessionRef) Stream() string {
	return hashedStream(sessionPrefix, s.Namespace, s.Principal, s.Name)
}

// SessionState is the part of every event of a session: all its written labels
// after that event, so that the last event alone gives the state.
type SessionState struct {
	Session SessionRef `json:"session"`
	Labels  Labels     `json:"labels,omitempty"`
}

func (s *SessionState) session() *SessionState { return s }
func (*SessionState) restarts() bool           { return true }

// SessionStateOf returns the SessionState of an event that has one, or nil.
func SessionStateOf(event Event) *SessionState {
	if e, ok := event.(interface{ session() *SessionState }); ok {
		return e.session()
	}
	return nil
}

// LabelsHeld comes before a seal, and says what the labels are once that seal has landed.
type LabelsHeld struct {
	SessionState
	Hold Hold   `json:"hold"`
	Next Labels `json:"next"`
}

// LabelsWritten lands the labels of a sealed call, or of a tool's result.
type LabelsWritten struct {
	SessionState
	Transaction uuid.UUID `json:"transaction"`
}

// LabelsDropped ends a hold whose seal never landed.
type LabelsDropped struct {
	SessionState
	Hold uuid.UUID `json:"hold"`
}

// LabelsReset is an operator's return of labels to their initial values.
type LabelsReset struct {
	SessionState
	// Names are the labels that were reset; none is all of them.
	Names []string `json:"names,omitempty"`
	By    string   `json:"by"`
	Note  string   `json:"note,omitempty"`
}

func (*LabelsHeld) kind() kind    { return kind{"LabelsHeld", 1} }
func (*LabelsWritten) kind() kind { return kind{"LabelsWritten", 1} }
func (*LabelsDropped) kind() kind { return kind{"LabelsDropped", 1} }
func (*LabelsReset) kind() kind   { return kind{"LabelsReset", 1} }

// Session is the state of one session. It has at most one hold, which must be
// settled before anything reads or writes its labels.
type Session struct {
	written Labels
	held    *LabelsHeld
}

// Evolve returns the state after an entry.
func (s Session) Evolve(entry Entry) Session {
	state := SessionStateOf(entry.Event)
	if state == nil {
		return s
	}
	held, _ := entry.Event.(*LabelsHeld)
	return Session{state.Labels, held}
}

// Written are the labels that were set since their last reset.
func (s Session) Written() Labels { return s.written }

// Holds lists the hold that is not settled, if there is one.
func (s Session) Holds() []Hold {
	if s.held == nil {
		return nil
	}
	return []Hold{s.held.Hold}
}

// Hold decides what must precede the seal of a call that writes labels.
func (s Session) Hold(ref SessionRef, policy *Policy, hold Hold, writes Labels) []Event {
	next, changed := policy.write(s.written, writes)
	if !changed {
		return nil
	}
	return []Event{&LabelsHeld{SessionState{ref, s.written}, hold, next}}
}

// Settle lands or drops the attempt's hold, once the attempt shows which.
func (s Session) Settle(_ string, attempt Attempt) []Event {
	if s.held == nil || s.held.Hold.Attempt != attempt.ID() {
		return nil
	}
	switch hold := s.held.Hold; {
	case attempt.sealedWith(hold.ID):
		return []Event{&LabelsWritten{SessionState{s.held.Session, s.held.Next}, hold.Transaction}}
	case attempt.voids(hold.ID):
		return []Event{&LabelsDropped{s.held.SessionState, hold.ID}}
	default:
		return nil
	}
}

// Write lands the labels of a result, which need no hold: the tool has answered.
func (s Session) Write(ref SessionRef, policy *Policy, transaction uuid.UUID, writes Labels) []Event {
	next, changed := policy.write(s.written, writes)
	if !changed {
		return nil
	}
	return []Event{&LabelsWritten{SessionState{ref, next}, transaction}}
}

// Reset asks for labels to go back to their initial values.
type Reset struct {
	By Principal
	// Names are the labels to reset; none is all of them.
	Names []string
	Note  string
}

// Reset decides an operator's reset.
func (s Session) Reset(ref SessionRef, policy *Policy, c Reset) ([]Event, error) {
	if err := cmp.Or(c.By.Require(RoleOperator), checkText("session", ref.Name, maxNameBytes),
		checkText("principal", ref.Principal, maxNameBytes), checkText("note", c.Note, maxMessageBytes)); err != nil {
		return nil, err
	}
	var kept Labels
	if len(c.Names) > 0 {
		kept = maps.Clone(s.written)
	}
	for _, name := range c.Names {
		if _, declared := policy.Labels[name]; !declared {
			return nil, Errorf(ErrInvalid, "no label is named %q", Clip(name, 80))
		}
		delete(kept, name)
	}
	return []Event{&LabelsReset{SessionState{ref, kept}, c.Names, c.By.Name, c.Note}}, nil
}
