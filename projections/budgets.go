package projections

import (
	"context"
	"database/sql"
	"time"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// A row is one scope and window of a budget, or the uses of a grant, which have no namespace.
const accountsSchema = `
CREATE TABLE accounts (
	position  INTEGER PRIMARY KEY,
	stream    TEXT NOT NULL UNIQUE,
	namespace TEXT,
	principal TEXT,
	until     INTEGER,
	account   TEXT,
	balance   TEXT NOT NULL
) STRICT;
CREATE INDEX accounts_by_window ON accounts (namespace, until);`

const saveAccount = `INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)
	ON CONFLICT (stream) DO UPDATE SET balance = excluded.balance, account = coalesce(excluded.account, account)`

type accountRow struct {
	position eventstore.Position
	stream   string
	// account is nil where the page holds only settlements.
	account *domain.AccountRef
	balance domain.Balance
}

func (r accountRow) values() []any {
	if r.account == nil {
		return []any{int64(r.position), r.stream, nil, nil, nil, nil, jsonOf(r.balance)}
	}
	until := sql.NullInt64{Int64: r.account.Until.UnixMicro(), Valid: !r.account.Until.IsZero()}
	return []any{int64(r.position), r.stream, r.account.Namespace, r.account.Principal, until, jsonOf(r.account), jsonOf(r.balance)}
}

func (c *changes) addPosting(record eventstore.Stored, event domain.Event, posting *domain.Posting) {
	row, seen := c.accounts[record.Stream]
	if !seen {
		row = accountRow{position: record.Position, stream: record.Stream}
	}
	key := holdKey{record.Stream, posting.Hold.ID}
	if reserved, ok := event.(*domain.Reserved); ok {
		row.account = &reserved.Account
		c.holds.place(key, posting.Hold, false)
	} else if confirmed, ok := event.(*domain.Confirmed); ok && confirmed.Doubtful {
		c.holds.place(key, posting.Hold, true)
	} else {
		c.holds.end(key)
	}
	row.balance = posting.Balance
	c.accounts[record.Stream] = row
}

// Account is where one scope of a budget stands in one window. Its limit is the one of its latest reservation.
type Account struct {
	domain.AccountRef
	domain.Balance
	Cursor eventstore.Position
}

// Budgets lists a namespace's accounts whose window has not ended, oldest first.
// A reader who is no operator or auditor gets only its own, and the global ones.
func (v *Views) Budgets(ctx context.Context, page Page, namespace string, now time.Time) ([]Account, error) {
	query := `SELECT position, account, balance FROM accounts
		WHERE namespace = @namespace AND (until IS NULL OR until > @now) AND position > @after`
	if !page.Reader.SeesAll() {
		query += ` AND (principal = @reader OR account ->> 'per' = 'global')`
	}
	scan := func(rows *sql.Rows, a *Account) error {
		return rows.Scan(&a.Cursor, fromJSON(&a.AccountRef), fromJSON(&a.Balance))
	}
	return list(ctx, v, scan, query+` ORDER BY position LIMIT @limit`,
		append(page.named(), sql.Named("namespace", namespace), sql.Named("now", now.UnixMicro()), sql.Named("after", int64(page.After)))...)
}

// Opened reports whether anything was ever reserved on an account.
func (v *Views) Opened(ctx context.Context, account domain.AccountRef) (bool, error) {
	scan := func(rows *sql.Rows, position *eventstore.Position) error { return rows.Scan(position) }
	found, err := list(ctx, v, scan, `SELECT position FROM accounts WHERE stream = ?`, account.Stream())
	return len(found) > 0, err
}
