package projections

import (
	"context"
	"database/sql"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// A row is a permit or a grant. uses is the stream of a grant's uses.
const authoritiesSchema = `
CREATE TABLE authorities (
	position   INTEGER PRIMARY KEY,
	stream     TEXT NOT NULL UNIQUE,
	uses       TEXT,
	principal  TEXT NOT NULL,
	issued     TEXT NOT NULL,
	issued_at  INTEGER NOT NULL,
	revoked    TEXT,
	revoked_at INTEGER
) STRICT;`

const (
	saveIssued  = `INSERT INTO authorities VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)`
	saveRevoked = `UPDATE authorities SET revoked = ?, revoked_at = ? WHERE stream = ?`
)

type issuedRow struct {
	position eventstore.Position
	issued   *domain.Issued
	at       time.Time
}

func (r issuedRow) values() []any {
	stream, _ := r.issued.Streams()
	var uses sql.NullString
	var principal string
	if grant := r.issued.Grant; grant != nil {
		uses, principal = sql.NullString{String: domain.AccountRef{Grant: grant.ID}.Stream(), Valid: true}, grant.Principal
	} else {
		principal = r.issued.Permit.Principal
	}
	return []any{int64(r.position), stream, uses, principal, jsonOf(r.issued), r.at.UnixMicro()}
}

type revokedRow struct {
	stream  string
	revoked *domain.Revoked
	at      time.Time
}

func (r revokedRow) values() []any { return []any{jsonOf(r.revoked), r.at.UnixMicro(), r.stream} }

// Authority is a permit or a grant, as it stands.
type Authority struct {
	domain.Standing
	// Uses is how many of a grant's limited uses are reserved and spent.
	Uses   domain.Balance
	Cursor eventstore.Position
}

// Permits lists permits, oldest first. A reader who is no operator or auditor gets only those bound to it.
func (v *Views) Permits(ctx context.Context, page Page) ([]Authority, error) {
	return v.authorities(ctx, page, `uses IS NULL`, "")
}

// Grants lists grants, oldest first. A reader who is no operator or auditor gets only those bound to it.
func (v *Views) Grants(ctx context.Context, page Page) ([]Authority, error) {
	return v.authorities(ctx, page, `uses IS NOT NULL`, "")
}

// Permit finds one permit that the reader may see.
func (v *Views) Permit(ctx context.Context, reader domain.Principal, id uuid.UUID) (Authority, error) {
	return v.authority(ctx, reader, "permit", domain.PermitStream(id))
}

// Grant finds one grant that the reader may see.
func (v *Views) Grant(ctx context.Context, reader domain.Principal, id uuid.UUID) (Authority, error) {
	return v.authority(ctx, reader, "grant", domain.GrantStream(id))
}

func (v *Views) authority(ctx context.Context, reader domain.Principal, kind, stream string) (Authority, error) {
	found, err := v.authorities(ctx, Page{Reader: reader, Limit: 1}, `a.stream = @stream`, stream)
	if err != nil {
		return Authority{}, err
	}
	if len(found) == 0 {
		return Authority{}, domain.Errorf(domain.ErrNotFound, "no such %s", kind)
	}
	return found[0], nil
}

func (v *Views) authorities(ctx context.Context, page Page, condition, stream string) ([]Authority, error) {
	query := `SELECT a.position, issued, issued_at, coalesce(revoked, 'null'), coalesce(revoked_at, 0), coalesce(balance, 'null')
		FROM authorities a LEFT JOIN accounts ON accounts.stream = uses WHERE a.position > @after AND ` + condition
	if !page.Reader.SeesAll() {
		query += ` AND a.principal = @reader`
	}
	return list(ctx, v, scanAuthority, query+` ORDER BY a.position LIMIT @limit`,
		append(page.named(), sql.Named("after", int64(page.After)), sql.Named("stream", stream))...)
}

func scanAuthority(rows *sql.Rows, a *Authority) error {
	var issuedAt, revokedAt int64
	err := rows.Scan(&a.Cursor, fromJSON(&a.Issued), &issuedAt, fromJSON(&a.Revoked), &revokedAt, fromJSON(&a.Uses))
	if a.IssuedAt = time.UnixMicro(issuedAt).UTC(); a.Revoked != nil {
		a.RevokedAt = time.UnixMicro(revokedAt).UTC()
	}
	return err
}
