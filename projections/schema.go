package projections

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// schemaVersion goes up with any change to the tables or to what fills them.
// Views of another version are dropped and rebuilt, never migrated.
const schemaVersion = 1

// The checkpoint is the last record applied. Its hash tells whether the log
// still holds it, which a restored backup or another log would not.
const checkpointSchema = `
CREATE TABLE checkpoint (position INTEGER NOT NULL, hash TEXT NOT NULL) STRICT;
INSERT INTO checkpoint VALUES (0, '');`

const schema = checkpointSchema + ledgerSchema + approvalsSchema + receiptsSchema

type checkpoint struct {
	position eventstore.Position
	hash     domain.Digest
}

func readCheckpoint(row func(query string, args ...any) *sql.Row) (at checkpoint, err error) {
	err = row(`SELECT position, hash FROM checkpoint`).Scan(&at.position, &at.hash)
	return at, err
}

// adopt keeps the views if they were made by this release from this log.
func (v *Views) adopt(ctx context.Context) error {
	return v.write(ctx, func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
			return err
		}
		if version != schemaVersion {
			return reset(tx)
		}
		at, err := readCheckpoint(tx.QueryRow)
		if err != nil {
			return reset(tx)
		}
		if at.position == 0 {
			return nil
		}
		last, err := v.store.ReadLog(ctx, at.position-1, 1)
		if err != nil || (len(last) == 1 && last[0].Position == at.position && domain.DigestOf(last[0].Data) == at.hash) {
			return err
		}
		return reset(tx)
	})
}

func reset(tx *sql.Tx) error {
	var drops string
	err := tx.QueryRow(`SELECT coalesce(group_concat(printf('DROP TABLE "%w";', name), ''), '') FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`).Scan(&drops)
	if err != nil {
		return err
	}
	_, err = tx.Exec(drops + schema + fmt.Sprintf(`PRAGMA user_version = %d;`, schemaVersion))
	return err
}

// Rebuild throws every row away and derives them again from the log.
func (v *Views) Rebuild(ctx context.Context) error {
	if err := v.write(ctx, reset); err != nil {
		return err
	}
	return v.CatchUp(ctx)
}
