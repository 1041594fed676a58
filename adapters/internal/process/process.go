// Package process starts child programs so that whatever they start ends with them.
package process

import (
	"context"
	"os/exec"
	"time"
)

// waitDelay is how long Wait lets a grandchild hold a pipe once the child has gone.
const waitDelay = 500 * time.Millisecond

// Command prepares argv to run with no shell, in a process group of its own that
// is killed when the context ends. env is the whole environment, even when empty.
//
// Wait returns exec.ErrWaitDelay when the child succeeded but left a pipe open.
func Command(ctx context.Context, argv []string, dir string, env []string) *exec.Cmd {
	if len(argv) == 0 {
		argv = []string{""} // Start reports that there is no command.
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append([]string{}, env...) // A nil Env would inherit Writ's secrets.
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	cmd.WaitDelay = waitDelay
	return cmd
}

// KillGroup kills a command from Command and all that it started. It does nothing
// to one that never started. Do not call it long after Wait: ids are reused.
func KillGroup(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = killGroup(cmd.Process) // The group may be gone already.
	}
}
