package process_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/writ-kernel/writ/adapters/internal/process"
)

const childMark = "as-child"

// TestMain lets the test binary stand in for a child, which lives until its stdin ends.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == childMark {
		fmt.Print("token=", os.Getenv("WRIT_TOKEN"))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func child(t *testing.T) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return process.Command(t.Context(), []string{self, childMark}, "", nil)
}

func TestAnEmptyEnvironmentInheritsNothing(t *testing.T) {
	t.Setenv("WRIT_TOKEN", "secret")
	if output, err := child(t).Output(); err != nil || string(output) != "token=" {
		t.Fatalf("got %q, %v", output, err)
	}
}

func TestKillGroupEndsOnlyAStartedCommand(t *testing.T) {
	cmd := child(t)
	process.KillGroup(cmd)
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	process.KillGroup(cmd)
	if cmd.Wait() == nil {
		t.Fatal("the child ended by itself")
	}
}

func TestAnEmptyArgvDoesNotStart(t *testing.T) {
	if process.Command(t.Context(), nil, "", nil).Start() == nil {
		t.Fatal("it started")
	}
}
