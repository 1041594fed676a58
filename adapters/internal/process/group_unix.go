//go:build unix

package process

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error {
	if syscall.Kill(-leader.Pid, syscall.SIGKILL) != nil {
		// The group is empty: its leader has ended, or moved to another.
		return leader.Kill()
	}
	return nil
}
