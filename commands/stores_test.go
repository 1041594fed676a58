//go:build integration

package commands_test

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb"
	"github.com/writ-kernel/writ/eventstore/esdb/esdbtest"
	"github.com/writ-kernel/writ/eventstore/postgres"
	"github.com/writ-kernel/writ/eventstore/postgres/postgrestest"
	"github.com/writ-kernel/writ/eventstore/sqlite"
)

// scenarioStore names the variable that has the place where each scenario makes its log.
const scenarioStore = "WRIT_TEST_SCENARIO_STORE"

// longScenarios take thousands of commits, to show what no store has a part in.
const longScenarios = "Recorded|OnEveryStore|Summary|Forgets|Starves|Overload|WhileAppendsTear/seed_([1-9]|1[0-9])$"

func TestTheScenariosOnEveryStore(t *testing.T) {
	for name, place := range map[string]func(*testing.T) string{
		"SQLite":       func(t *testing.T) string { return "sqlite:" + t.TempDir() },
		"PostgreSQL":   func(t *testing.T) string { return postgrestest.New(t, "fsync = off").Database(t) },
		"EventStoreDB": func(t *testing.T) string { return esdbtest.URL(t) },
	} {
		t.Run(name, func(t *testing.T) {
			scenarios := exec.CommandContext(t.Context(), must(os.Executable()), "-test.v", "-test.timeout=5m", "-test.skip="+longScenarios)
			scenarios.Env = append(os.Environ(), scenarioStore+"="+place(t))
			output, err := scenarios.CombinedOutput()
			passed := strings.Count(string(output), "\n--- PASS")
			if err != nil || passed == 0 {
				t.Fatalf("%v\n%s", err, output)
			}
			t.Log(passed, "scenarios passed")
		})
	}
}

func TestMain(m *testing.M) {
	if place := os.Getenv(scenarioStore); place != "" {
		openReal = func() (eventstore.Store, error) { return openFreshLog(context.Background(), place) }
	}
	m.Run()
}

func openFreshLog(ctx context.Context, place string) (eventstore.Store, error) {
	name := "test_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	with := func(setting string) string {
		address := must(url.Parse(place))
		query := address.Query()
		query.Set(setting, name)
		address.RawQuery = query.Encode()
		return address.String()
	}
	switch scheme, rest, _ := strings.Cut(place, ":"); scheme {
	case "sqlite":
		return sqlite.Open(ctx, filepath.Join(rest, name))
	case "postgres":
		database, err := pgx.Connect(ctx, place)
		if err != nil {
			return nil, err
		}
		_, err = database.Exec(ctx, "CREATE SCHEMA "+name)
		if err = errors.Join(err, database.Close(ctx)); err != nil {
			return nil, err
		}
		return postgres.Open(ctx, with("search_path"))
	default:
		return esdb.Open(ctx, with("log"))
	}
}
