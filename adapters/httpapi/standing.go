package httpapi

import (
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/projections"
)

// State says whether a permit or a grant is in force.
type State string

// The states of a permit or a grant.
const (
	StateActive  State = "active"
	StateExpired State = "expired"
	StateRevoked State = "revoked"
	StateUsedUp  State = "used_up"
)

// Standing is the record of a permit or a grant.
type Standing struct {
	ID       uuid.UUID   `json:"id" format:"uuid"`
	State    State       `json:"state" enum:"active,expired,revoked,used_up"`
	IssuedBy string      `json:"issued_by"`
	IssuedAt time.Time   `json:"issued_at"`
	Revoked  *Revocation `json:"revoked,omitempty"`
}

// Revocation is who took a permit or a grant out of force.
type Revocation struct {
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
}

// Bounds are the optional parts that permits and grants have in common.
type Bounds struct {
	Namespace      string    `json:"namespace,omitempty" doc:"The config's by default."`
	Principal      string    `json:"principal,omitempty" doc:"The only one whose calls it covers."`
	ExpiresAt      time.Time `json:"expires_at,omitzero"`
	Decision       string    `json:"decision,omitempty" doc:"The decision behind a permit. A grant that gives one holds only with such a permit."`
	ApprovalRecord string    `json:"approval_record,omitempty" doc:"The approval record behind a permit. A grant that gives one holds only with such a permit."`
	Note           string    `json:"note,omitempty"`
}

func standingOf(authority projections.Authority) Standing {
	issued := authority.Issued
	standing := Standing{ID: issued.ID(), State: StateActive, IssuedBy: issued.By, IssuedAt: authority.IssuedAt}
	switch grant := issued.Grant; {
	case authority.Revoked != nil:
		standing.State, standing.Revoked = StateRevoked, &Revocation{authority.Revoked.By, authority.RevokedAt, authority.Revoked.Note}
	case grant != nil && grant.Uses > 0 && authority.Uses.Spent.Compare(domain.AmountOf(int64(grant.Uses))) >= 0:
		standing.State = StateUsedUp
	case issued.Lapsed(time.Now()):
		standing.State = StateExpired
	}
	return standing
}

// expiry takes a time, or else a duration from now.
func (b Bounds) expiry(expires *string) (time.Time, error) {
	if expires == nil {
		return b.ExpiresAt, nil
	}
	if !b.ExpiresAt.IsZero() {
		return time.Time{}, domain.Errorf(domain.ErrInvalid, "give expires or expires_at, not both")
	}
	duration, err := time.ParseDuration(*expires)
	if err != nil || duration <= 0 {
		return time.Time{}, domain.Errorf(domain.ErrInvalid, `expires must be a duration above zero, such as "90m" or "24h"`)
	}
	return time.Now().Add(duration).UTC(), nil
}

func listAuthorities[Out any](x *exchange, list func(projections.Page) ([]projections.Authority, error), show func(projections.Authority) Out) ([]Out, *string, error) {
	rows, next, err := readRows(x, list, func(row projections.Authority) eventstore.Position { return row.Cursor })
	items := make([]Out, len(rows))
	for i, row := range rows {
		items[i] = show(row)
	}
	return items, next, err
}
