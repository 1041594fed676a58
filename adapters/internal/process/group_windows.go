//go:build windows

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup kills the tree below a living leader, as Windows cannot kill a group.
func killGroup(leader *os.Process) error {
	var treeErr error
	// The handle keeps the id from passing to another process meanwhile.
	err := leader.WithHandle(func(uintptr) {
		taskkill := filepath.Join(os.Getenv("SystemRoot"), "System32", "taskkill.exe")
		treeErr = exec.Command(taskkill, "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	})
	if err != nil || treeErr != nil {
		return leader.Kill()
	}
	return nil
}
