//go:build unix

package commandtool_test

import (
	"context"
	"io"
	"net"
	"testing"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// withGrandchild starts a call, and returns once the child's own child has
// connected. That one echoes for as long as it lives.
func withGrandchild(ctx context.Context, t *testing.T, role string) (<-chan commands.Outcome, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	parent, outcome := child(t, role, listener.Addr().String()), make(chan commands.Outcome, 1)
	go func() { outcome <- parent.Actuate(ctx, dispatch(padded(1<<20))) }()
	grandchild, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { grandchild.Close() })
	return outcome, grandchild
}

func TestTheContextsEndKillsTheWholeGroup(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	outcome, grandchild := withGrandchild(ctx, t, "spawn")
	cancel()
	want(t, <-outcome, domain.StatusUnknown, domain.ClassCancelled, "")
	_, err := io.ReadAll(grandchild)
	must(t, err)
}

func TestASuccessfulCommandMayLeaveAProcessHoldingItsOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	outcome, grandchild := withGrandchild(ctx, t, "abandon")
	want(t, <-outcome, domain.StatusExecuted, "", "done")
	cancel()
	_, err := grandchild.Write([]byte{1})
	must(t, err)
	_, err = grandchild.Read(make([]byte, 1))
	must(t, err)
}

func TestDeathByASignalIsUnknown(t *testing.T) {
	want(t, child(t, "die").Actuate(t.Context(), dispatch(`{}`)), domain.StatusUnknown, domain.ClassExecution, "")
}
