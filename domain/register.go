package domain

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

// maxRegistered bounds the permits of one target, and the grants of one tool, that are in force at once.
const maxRegistered = 1000

// Authority is a permit or a grant: exactly one is set.
type Authority struct {
	Permit *Permit `json:"permit,omitempty"`
	Grant  *Grant  `json:"grant,omitempty"`
}

func (a Authority) whole() bool { return (a.Permit == nil) != (a.Grant == nil) }

// ID is the permit's or the grant's.
func (a Authority) ID() uuid.UUID {
	if a.Permit != nil {
		return a.Permit.ID
	}
	return a.Grant.ID
}

// Streams names its own stream, and its register.
func (a Authority) Streams() (own, register string) {
	if a.Permit != nil {
		return a.Permit.Streams()
	}
	return a.Grant.Streams()
}

// Lapsed reports whether it has expired.
func (a Authority) Lapsed(now time.Time) bool {
	if a.Permit != nil {
		return lapsed(a.Permit.ExpiresAt, now)
	}
	return lapsed(a.Grant.ExpiresAt, now)
}

// Issued opens the stream of a permit or a grant.
type Issued struct {
	Authority
	By string `json:"by"`
}

// Revoked ends a permit or a grant.
type Revoked struct {
	By   string `json:"by"`
	Note string `json:"note,omitempty"`
}

// Listed puts a permit or a grant in force, in the register where calls look for it.
type Listed struct{ Authority }

// Unlisted takes one out of force, since it is revoked or used up.
type Unlisted struct {
	ID uuid.UUID `json:"id"`
}

// RegisterSummed holds all that a register has in force, so that a reader can start from it.
type RegisterSummed struct {
	Listed []Authority `json:"listed,omitempty"`
}

func (*Issued) kind() kind             { return kind{"Issued", 1} }
func (*Revoked) kind() kind            { return kind{"Revoked", 1} }
func (*Listed) kind() kind             { return kind{"Listed", 1} }
func (*Unlisted) kind() kind           { return kind{"Unlisted", 1} }
func (*RegisterSummed) kind() kind     { return kind{"RegisterSummed", 1} }
func (*RegisterSummed) restarts() bool { return true }

func (e *RegisterSummed) whole() bool {
	return !slices.ContainsFunc(e.Listed, func(a Authority) bool { return !a.whole() })
}

// Standing is the state of one permit's or grant's own stream: the record of it.
type Standing struct {
	Issued              *Issued
	Revoked             *Revoked
	IssuedAt, RevokedAt time.Time
}

// Evolve returns the state after an entry.
func (s Standing) Evolve(entry Entry) Standing {
	switch e := entry.Event.(type) {
	case *Issued:
		s.Issued, s.IssuedAt = e, entry.At
	case *Revoked:
		s.Revoked, s.RevokedAt = e, entry.At
	}
	return s
}

// Revoke decides an operator's revocation, which changes nothing the second time.
func (s Standing) Revoke(by Principal, note string) ([]Event, error) {
	if err := checkText("note", note, maxMessageBytes); err != nil || s.Revoked != nil {
		return nil, err
	}
	return []Event{&Revoked{by.Name, note}}, nil
}

// Register is what is in force for one target or tool, oldest first. Calls read nothing else.
type Register struct {
	listed   []Authority
	unsummed int
}

// Evolve returns the state after an entry, and leaves r as it was.
func (r Register) Evolve(entry Entry) Register {
	switch e := entry.Event.(type) {
	case *Listed:
		return Register{append(slices.Clip(r.listed), e.Authority), r.unsummed + 1}
	case *Unlisted:
		return Register{slices.DeleteFunc(slices.Clone(r.listed), func(a Authority) bool { return a.ID() == e.ID }), r.unsummed + 1}
	case *RegisterSummed:
		return Register{listed: e.Listed}
	default:
		return r
	}
}

func (r Register) has(id uuid.UUID) bool {
	return slices.ContainsFunc(r.listed, func(a Authority) bool { return a.ID() == id })
}

func (r Register) inForce(now time.Time) []Authority {
	return slices.DeleteFunc(slices.Clone(r.listed), func(a Authority) bool { return a.Lapsed(now) })
}

// List puts a permit or grant in force, unless it already is.
func (r Register) List(authority Authority, now time.Time) ([]Event, error) {
	if r.has(authority.ID()) {
		return nil, nil
	}
	inForce := r.inForce(now)
	if len(inForce) >= maxRegistered {
		return nil, Errorf(ErrWrongState, "%d are already in force for this tool or target; revoke some first", maxRegistered)
	}
	if r.unsummed < SummaryInterval {
		return []Event{&Listed{authority}}, nil
	}
	return []Event{&RegisterSummed{inForce}, &Listed{authority}}, nil
}

// Unlist takes a permit or grant out of force, if it is in force.
func (r Register) Unlist(id uuid.UUID) []Event {
	if !r.has(id) {
		return nil
	}
	return []Event{&Unlisted{id}}
}
