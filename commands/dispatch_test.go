package commands_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestAToolThatMisbehaves(t *testing.T) {
	for name, c := range map[string]struct {
		behave      behaviour
		write, read domain.Status
		class       domain.Class
	}{
		"panics":       {func(context.Context, commands.Dispatch) commands.Outcome { panic("oops") }, unknown, failed, domain.ClassExecution},
		"says nothing": {answer(commands.Outcome{}), unknown, failed, domain.ClassExecution},
		"times out":    {take(time.Hour), unknown, failed, domain.ClassTimeout},
		"hangs":        {hang(3 * timeout), unknown, failed, domain.ClassTimeout},
		"floods":       {answer(commands.Outcome{Status: executed, Output: make([]byte, 8<<20+1)}), executed, executed, domain.ClassOutputTooLarge},
		"rejects":      {answer(commands.Outcome{Status: blocked, Failure: domain.Fail(domain.ClassRejected, "no")}), blocked, blocked, domain.ClassRejected},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
				r.tool.will(c.behave)
				write, read := r.launch(t.Context(), pay("k", small)), r.launch(t.Context(), pay("k", small, calling("look")))
				r.tool.will(nil)
				r.execute(pay("bystander", small)).is(executed)
				read().is(c.read).because(c.class)
				got := write().is(c.write).because(c.class)
				wantEqual[any](t, "the receipt's status", r.receipt(got)["status"], string(c.write))
				wantEqual(t, "result", string(got.Result), "")

				r.execute(pay("k", small, retrying)).replayed(c.write != blocked)
				r.execute(pay("k", small, retrying, calling("look"))).is(executed)
			})
		})
	}
}

func TestTheLogKeepsResultsUpTo256KiB(t *testing.T) {
	r := newRig(t, newStore(t))
	for size, kept := range map[int]int{256 << 10: 256 << 10, 256<<10 + 1: 0} {
		output, key := []byte(`"`+strings.Repeat("x", size-2)+`"`), strconv.Itoa(size)
		r.tool.will(answer(commands.Outcome{Status: executed, Output: output}))
		wantEqual(t, "the caller's result", len(r.execute(pay(key, small)).is(executed).Result), size)
		replay := r.execute(pay(key, small)).is(executed)
		logged := replay.attempt().Output()
		wantEqual(t, "the replayed result", len(replay.Result), kept)
		wantEqual(t, "omitted", logged.Omitted(), kept == 0)
		wantEqual(t, "size", logged.Size, size)
		wantEqual(t, "digest", logged.Digest, domain.DigestOf(output))
	}
}
