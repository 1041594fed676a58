package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"writ": main}) }

// TestScripts runs the scenarios in testdata. Each starts in an empty home folder, $WORK.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "capture": capture, "eventually": eventually, "signal": sendSignal},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			return nil
		},
	})
}

// exits STATUS PROGRAM ARGS... runs a program and checks its exit status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// capture VARIABLE PATTERN sets a variable to the pattern's group in the last standard output.
func capture(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: capture VARIABLE PATTERN")
	}
	found := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(found) != 2 {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], found[1])
}

// eventually PATTERN FILE waits until a background program has written a match, which becomes the standard output.
func eventually(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: eventually PATTERN FILE")
	}
	pattern := regexp.MustCompile(args[0])
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[1]))
		if pattern.Match(text) {
			_, err := ts.Stdout().Write(text)
			ts.Check(err)
			return
		}
		if time.Now().After(giveUp) {
			ts.Fatalf("no match for %s in %q", args[0], text)
		}
	}
}

// signal HUP|TERM signals the latest background program.
func sendSignal(ts *testscript.TestScript, negated bool, args []string) {
	signal, known := map[string]os.Signal{"HUP": syscall.SIGHUP, "TERM": syscall.SIGTERM}[strings.Join(args, " ")]
	running := ts.BackgroundCmds()
	if negated || !known || len(running) == 0 {
		ts.Fatalf("usage: signal HUP|TERM, after a program was started with &")
	}
	ts.Check(running[len(running)-1].Process.Signal(signal))
}
