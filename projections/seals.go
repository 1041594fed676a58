package projections

import (
	"context"
	"database/sql"
	"time"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

const refusedSealsSchema = `
CREATE TABLE refused_seals (position INTEGER PRIMARY KEY, refusal TEXT NOT NULL) STRICT;`

const saveRefusedSeal = `INSERT INTO refused_seals VALUES (?, ?)`

// RefusedSeal is a redemption that was turned away.
type RefusedSeal struct {
	domain.SealRefused
	At     time.Time           `json:"at"`
	Cursor eventstore.Position `json:"-"`
}

func (r RefusedSeal) values() []any { return []any{int64(r.Cursor), jsonOf(r)} }

// RefusedSeals lists the refused redemptions, newest first, for operators and auditors.
func (v *Views) RefusedSeals(ctx context.Context, page Page) ([]RefusedSeal, error) {
	if !page.Reader.SeesAll() {
		return nil, page.Reader.Require(domain.RoleAuditor)
	}
	scan := func(rows *sql.Rows, r *RefusedSeal) error { return rows.Scan(&r.Cursor, fromJSON(r)) }
	return list(ctx, v, scan, `SELECT position, refusal FROM refused_seals WHERE position < ? ORDER BY position DESC LIMIT ?`, page.before(), page.Limit)
}
