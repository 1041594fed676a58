package bench

import (
	"cmp"
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/eventstore"
)

// The floor's table has the one index that an expected version needs.
const floorSchema = `
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE events (position INTEGER PRIMARY KEY, stream TEXT, version INTEGER, type TEXT, data BLOB, UNIQUE (stream, version));`

type floorWrite struct {
	stream string
	rows   []eventstore.Stored
	done   chan error
}

// floorRound writes a call's rows as Writ does, all but the last in one shared
// commit and the last in another. It reads, decides, encodes and signs nothing.
func floorRound(b *testing.B, callers int, rows []eventstore.Stored) round {
	b.Helper()
	db, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "floor.db"))
	check(b, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(floorSchema)
	check(b, err)
	insert, err := db.Prepare(`INSERT INTO events (stream, version, type, data) VALUES (?, ?, ?, ?)`)
	check(b, err)
	defer insert.Close()

	queue := make(chan floorWrite, callers)
	defer close(queue)
	go func() {
		for first := range queue {
			batch := []floorWrite{first}
			for len(queue) > 0 {
				batch = append(batch, <-queue)
			}
			err := commit(db, insert, batch)
			for _, write := range batch {
				write.done <- err
			}
		}
	}()
	return load(b, callers, func(int, int) error {
		stream, done, last := "tx-"+uuid.NewString(), make(chan error, 1), len(rows)-1
		queue <- floorWrite{stream, rows[:last], done}
		err := <-done
		queue <- floorWrite{stream, rows[last:], done}
		return cmp.Or(err, <-done)
	}, func() error { return nil })
}

func commit(db *sql.DB, insert *sql.Stmt, batch []floorWrite) error {
	if _, err := db.Exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	for _, write := range batch {
		for _, row := range write.rows {
			if _, err := insert.Exec(write.stream, int64(row.Version), row.Type, row.Data); err != nil {
				return err
			}
		}
	}
	_, err := db.Exec(`COMMIT`)
	return err
}
