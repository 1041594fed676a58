//go:build integration && unix

package postgrestest

import (
	"cmp"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
)

// guard outlives a test process that panics or is killed, since its input closes then too.
const guard = `read -r _; "$1" stop --wait --mode=immediate; rm -rf "$2"`

// installation is PostgreSQL's programs, and who runs them.
type installation struct {
	bin     string
	account *syscall.Credential // Nil unless the tests run as root, which PostgreSQL refuses.
}

func findInstallation(t testing.TB) installation {
	t.Helper()
	found, err := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	must(t, err)
	if len(found) == 0 {
		onPath, err := exec.LookPath("initdb")
		switch {
		case err == nil:
			found = []string{onPath}
		case os.Getenv("CI") != "":
			t.Fatal("CI is set, and PostgreSQL is not installed: ", err)
		default:
			t.Skip("PostgreSQL is not installed: ", err)
		}
	}
	newest := slices.MaxFunc(found, func(a, b string) int { return cmp.Compare(majorVersion(a), majorVersion(b)) })
	return installation{bin: filepath.Dir(newest), account: unprivilegedAccount(t)}
}

func majorVersion(initdb string) int {
	version, _ := strconv.Atoi(filepath.Base(filepath.Dir(filepath.Dir(initdb))))
	return version
}

func unprivilegedAccount(t testing.TB) *syscall.Credential {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	must(t, err)
	uid, err := strconv.Atoi(account.Uid)
	must(t, err)
	gid, err := strconv.Atoi(account.Gid)
	must(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (i installation) program(name string) string { return filepath.Join(i.bin, name) }

func (i installation) own(path string) error {
	if i.account == nil {
		return nil
	}
	return os.Chown(path, int(i.account.Uid), int(i.account.Gid))
}

// command runs in a process group of its own, so that an interrupt ends the test and spares the guard.
func (i installation) command(folder, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "PGDATA=" + filepath.Join(folder, "data")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: i.account, Setpgid: true}
	return cmd
}

// guardedFolder makes a folder for a cluster, which is stopped and removed however the test ends.
func (i installation) guardedFolder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "writ-postgres-") //nolint:usetesting // Another account cannot enter t.TempDir.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	must(t, i.own(folder))
	cmd := i.command(folder, "sh", "-c", guard, "guard", i.program("pg_ctl"), folder)
	input, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, input.Close())
		must(t, cmd.Wait())
	})
	return folder
}

// freePort stays below the ports that the system hands out, so that a stopped server keeps its own.
func freePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 20000 + rand.IntN(12000)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			must(t, listener.Close())
			return port
		}
	}
	t.Fatal("no free port on loopback")
	return 0
}
