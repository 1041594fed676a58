package commandtool_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const childMark = "as-child"

// TestMain lets the test binary stand in for a tool.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == childMark {
		os.Exit(act(os.Args[2], os.Args[3:]))
	}
	m.Run()
}

func act(role string, args []string) (status int) {
	switch role {
	case "echo":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "describe":
		_, err := os.Stat("marker")
		env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "SYSTEMROOT=") })
		fmt.Print(args, slices.Sorted(slices.Values(env)), err)
	case "fail":
		fmt.Print("partial")
		fmt.Fprint(os.Stderr, strings.Repeat("é", 1<<19), "the cause\n")
		return 3
	case "flood":
		for chunk, i := make([]byte, 1<<20), 0; i < floodMiB; i++ {
			if _, err := os.Stdout.Write(chunk); err != nil {
				return 1
			}
		}
		return len(args)
	case "die":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	case "hang": // It lives as long as the test keeps its connection.
		if conn, err := net.Dial("tcp", args[0]); err == nil {
			_, _ = io.Copy(conn, conn)
		}
	case "spawn", "abandon":
		grandchild := exec.Command(os.Args[0], childMark, "hang", args[0])
		grandchild.Stdout = os.Stdout
		if grandchild.Start() != nil {
			return 1
		}
		if role == "spawn" {
			_ = grandchild.Wait()
		}
		fmt.Print("done")
	}
	return 0
}
