package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/eventstore/sqlite"
)

func TestAFillingStoreRefusesEveryCommand(t *testing.T) {
	folder := t.TempDir()
	store, err := sqlite.Open(t.Context(), filepath.Join(folder, logName))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if err := store.BeginFill(t.Context(), "source"); err != nil {
		t.Fatal(err)
	}
	for _, variable := range []string{"WRIT_STORE", "WRIT_SERVER", "WRIT_CONFIG", "WRIT_TOKEN"} {
		t.Setenv(variable, "")
	}
	for _, args := range [][]string{
		{"ledger"}, {"budgets"}, {"rebuild"}, {"call", "pay"}, {"mcp"}, {"serve", "--listen", "127.0.0.1:0"}, {"backup", filepath.Join(folder, "copy")},
	} {
		var said strings.Builder
		status := run(t.Context(), append(args, "--data", folder), strings.NewReader(""), io.Discard, &said)
		if status != exitError || !strings.Contains(said.String(), errFilling.Error()) {
			t.Errorf("%s ended with %d and said %q", args[0], status, &said)
		}
	}
}
