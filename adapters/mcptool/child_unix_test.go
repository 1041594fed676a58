//go:build unix

package mcptool

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestNoDescendantOutlivesClose(t *testing.T) {
	config := stdioConfig(t, newest)
	path := filepath.Join(config.Dir, "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	f := start(t, config, newLines())
	spawn, outcome := f.find("spawn"), make(chan commands.Outcome)
	go func() { outcome <- actuate(t.Context(), spawn, "{}") }()
	alive, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	want(t, <-outcome, domain.StatusExecuted, "")

	f.Close()
	// The pipe ends only when the child and its own child are both gone.
	if _, err := io.ReadAll(alive); err != nil {
		t.Error(err)
	}
}
