//go:build unix

package e2e_test

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// process is one run of writ. It is killed when its test ends, and a test that
// fails shows what it printed.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.WaitDelay = s.home, s.env, time.Second
	return command
}

func (s *site) start(args ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, command: s.command(args...), ended: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	check(s.t, p.command.Start())
	go func() {
		_ = p.command.Wait()
		close(p.ended)
	}()
	s.t.Cleanup(func() {
		p.kill()
		if s.t.Failed() {
			s.t.Logf("writ %q: %s\n%s%s", args, p.command.ProcessState, &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	check(p.t, p.command.Process.Signal(signal))
}

// kill is kill -9. It returns once the process is gone.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	<-p.ended
}

// stop is SIGTERM, and a clean end.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	p.exits(0)
}

// exits awaits the end and returns standard output. An end by a signal has the status -1.
func (p *process) exits(status int) string {
	p.t.Helper()
	await(p.t, "writ to end", p.ended)
	if state := p.command.ProcessState; state.ExitCode() != status {
		p.t.Fatalf("writ %q: %s, want exit status %d", p.command.Args[1:], state, status)
	}
	return p.stdout.String()
}

// says awaits a pattern on standard error, and returns the match and its groups.
func (p *process) says(pattern string) (found []string) {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	eventually(p.t, pattern, func() bool {
		ended := p.hasEnded()
		found = wanted.FindStringSubmatch(p.stderr.String())
		return found != nil || ended
	})
	if found == nil {
		p.t.Fatalf("writ %q ended without saying %q", p.command.Args[1:], pattern)
	}
	return found
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// server is a writ serve that listens.
type server struct {
	*process
	url string
}

func (s *site) serve() *server {
	s.t.Helper()
	return s.start("serve", "--listen", "127.0.0.1:0").listening()
}

func (p *process) listening() *server {
	p.t.Helper()
	return &server{p, p.says(`listening on (http://\S+) `)[1]}
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
