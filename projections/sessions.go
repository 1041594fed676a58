package projections

import (
	"context"
	"database/sql"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// A row is a session whose labels were ever written.
const sessionsSchema = `
CREATE TABLE sessions (
	position  INTEGER PRIMARY KEY,
	stream    TEXT NOT NULL UNIQUE,
	namespace TEXT NOT NULL,
	principal TEXT NOT NULL,
	name      TEXT NOT NULL,
	state     TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_by_name ON sessions (name);
CREATE INDEX sessions_by_principal ON sessions (principal);`

const saveSession = `INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (stream) DO UPDATE SET state = excluded.state`

type sessionRow struct {
	position eventstore.Position
	state    *domain.SessionState
}

func (r sessionRow) values() []any {
	ref := r.state.Session
	return []any{int64(r.position), ref.Stream(), ref.Namespace, ref.Principal, ref.Name, jsonOf(r.state)}
}

func (c *changes) addSession(record eventstore.Stored, event domain.Event, state *domain.SessionState) {
	c.sessions = append(c.sessions, sessionRow{record.Position, state})
	key := holdKey{stream: record.Stream}
	if held, ok := event.(*domain.LabelsHeld); ok {
		c.holds.place(key, held.Hold, false)
	} else {
		c.holds.end(key)
	}
}

// Session is a session and its written labels.
type Session struct {
	domain.SessionState
	Cursor eventstore.Position
}

// Sessions lists the sessions of a namespace whose labels were ever written, oldest
// first. The principal and the name of the filter narrow the list where they are set.
// A reader who is no operator or auditor gets only its own.
func (v *Views) Sessions(ctx context.Context, page Page, filter domain.SessionRef) ([]Session, error) {
	query := `SELECT position, state FROM sessions WHERE namespace = @namespace AND position > @after`
	if !page.Reader.SeesAll() {
		query += ` AND principal = @reader`
	}
	if filter.Principal != "" {
		query += ` AND principal = @principal`
	}
	if filter.Name != "" {
		query += ` AND name = @name`
	}
	scan := func(rows *sql.Rows, s *Session) error { return rows.Scan(&s.Cursor, fromJSON(&s.SessionState)) }
	return list(ctx, v, scan, query+` ORDER BY position LIMIT @limit`, append(page.named(), sql.Named("after", int64(page.After)),
		sql.Named("namespace", filter.Namespace), sql.Named("principal", filter.Principal), sql.Named("name", filter.Name))...)
}
