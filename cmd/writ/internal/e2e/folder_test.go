//go:build unix

package e2e_test

import (
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func TestTheDataFolderAndAllInItArePrivate(t *testing.T) {
	for name, prepare := range map[string]func(string) error{
		"Writ creates it":   func(string) error { return nil },
		"it is there, open": func(folder string) error { return errors.Join(os.Mkdir(folder, 0o700), os.Chmod(folder, 0o755)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, refunds)
			check(t, prepare(s.data))
			s.serve().http("bot").call(refund("A-1", 40)).is("executed")
			for _, name := range []string{".", "signing.key", "writ.db", "writ.db-wal", "writ.db-shm", "views.db", "views.db-wal"} {
				info, err := os.Stat(filepath.Join(s.data, name))
				check(t, err)
				if info.Mode()&0o077 != 0 {
					t.Errorf("%s has the mode %s", name, info.Mode())
				}
			}
		})
	}
}

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	s := newSite(t, refunds)
	var starting []*process
	for range 4 {
		starting = append(starting, s.start("serve", "--listen", "127.0.0.1:0"))
	}
	keys := map[string]bool{}
	for _, p := range starting {
		keys[string(p.listening().http("ops").get("/.well-known/jwks.json").hasCode(200).body)] = true
	}
	if len(keys) != 1 {
		t.Errorf("they publish %q", slices.Sorted(maps.Keys(keys)))
	}
}

func TestRebuildGivesTheSameRows(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	bot := server.http("bot")
	s.payments.answer("lost", hangUp)
	bot.call(refund("paid", 40)).is("executed")
	bot.call(refund("denied", 9000)).is("blocked")
	bot.call(refund("waiting", 400)).is("pending_approval")
	s.writ("reconcile", bot.call(refund("lost", 40)).is("unknown").ID, "--status", "executed")
	s.writ("decline", string(bot.call(refund("declined", 400)).is("pending_approval").Approval.ID))
	server.stop()

	lists := func() string { return s.writ("ledger", "--json") + s.writ("approvals", "--json") }
	path := filepath.Join(s.data, "views.db")
	wantLists, wantRows := lists(), viewRows(t, path)
	for harm, do := range map[string]func(){
		"emptied": func() { query(t, path, `DELETE FROM ledger`) },
		"deleted": func() { check(t, os.Remove(path)) },
	} {
		do()
		if report := printed[struct{ Transactions int }](s, "rebuild"); report.Transactions != 5 {
			t.Errorf("%s: rebuilt %d transactions, want 5", harm, report.Transactions)
		}
		if rows := viewRows(t, path); !slices.Equal(rows, wantRows) {
			t.Errorf("%s: the rows are\n%s\nwant\n%s", harm, strings.Join(rows, "\n"), strings.Join(wantRows, "\n"))
		}
		if got := lists(); got != wantLists {
			t.Errorf("%s: the lists are\n%swant\n%s", harm, got, wantLists)
		}
	}
}

// viewRows gives every row of every table as text, sorted.
func viewRows(t *testing.T, path string) (all []string) {
	t.Helper()
	for _, table := range query(t, path, `SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		columns := query(t, path, `SELECT 'quote("' || name || '")' FROM pragma_table_info('`+table+`')`)
		all = append(all, query(t, path, `SELECT concat_ws(' ', '`+table+`', `+strings.Join(columns, ", ")+`) FROM `+table)...)
	}
	slices.Sort(all)
	return all
}

// query runs a statement that gives at most one column on a SQLite file.
func query(t *testing.T, path, statement string) (column []string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	rows, err := db.Query(statement)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		check(t, rows.Scan(&value))
		column = append(column, value)
	}
	check(t, rows.Err())
	return column
}
