package commands_test

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/domain"
)

func TestAnAllowedCallCostsTwoCommits(t *testing.T) {
	for _, key := range []string{"k", ""} {
		store := &slowStore{Store: newStore(t)}
		r := newRig(t, store)
		store.commits.Store(0)
		got := r.execute(pay(key, small, undelivered)).is(executed).replayed(false)
		wantEqual(t, "commits", store.commits.Load(), 2)
		wantEqual(t, "result", string(got.Result), `{"paid":true}`)
		r.wantEvents(domain.TransactionStream(got.Transaction.ID()), "ExecutionClaimed", "Sealed", "ActuationStarted", "OutcomeRecorded")
		r.wantEffects(1)
	}
}

func TestConcurrentCallsShareCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{Store: newStore(t), delay: time.Millisecond}
		r := newRig(t, store)
		store.commits.Store(0)
		var replies []func() reply
		for i := range 50 {
			replies = append(replies, r.launch(t.Context(), pay(strconv.Itoa(i), small)))
		}
		for _, wait := range replies {
			wait().is(executed)
		}
		// The first claim, the others, and then the outcomes in at most two batches.
		if commits := store.commits.Load(); commits > 4 {
			t.Errorf("50 calls took %d commits", commits)
		}
	})
}

func TestChecksRunInOrderAndEachRefusalHasAReceipt(t *testing.T) {
	r := newRig(t, newStore(t), withRule(domain.Rule{Name: "never", Then: domain.VerdictDeny}))
	// Each request also fails every later check.
	for class, options := range map[domain.Class][]option{
		domain.ClassUnknownTool:      {calling("nope"), atVersion("2"), sending(`{}`)},
		domain.ClassVersionMismatch:  {atVersion("2"), sending(`{}`)},
		domain.ClassInvalidArguments: {atVersion("1"), sending(`{}`)},
		domain.ClassDenied:           {atVersion("1")},
	} {
		receipt := r.receipt(r.execute(pay(string(class), small, options...)).is(blocked).because(class))
		wantEqual(t, "the receipt's status", receipt["status"], "blocked")
		wantEqual[any](t, "the receipt's class", receipt["error_class"], string(class))
	}
	r.wantEffects(0)
}

func TestWhatIsNoTransactionRecordsNothing(t *testing.T) {
	r := newRig(t, newStore(t))
	head := must(r.store.Head(t.Context()))
	r.execute(pay("k", small, by(approver))).fails(domain.ErrForbidden)
	r.execute(pay(strings.Repeat("k", 256), small)).fails(domain.ErrInvalid)
	for amount, want := range map[int]domain.Verdict{small: "allow", large: "ask", huge: "deny"} {
		trial := must(r.DryRun(t.Context(), pay("k", amount).Call))
		wantEqual(t, "a dry run's verdict", trial.Ruling.Verdict, want)
		wantEqual(t, "a dry run is refused", trial.Failure != nil, want == "deny")
	}
	wantEqual(t, "the log's head", must(r.store.Head(t.Context())), head)
	r.wantEffects(0)
}

func TestWhoMayReadATransaction(t *testing.T) {
	r := newRig(t, newStore(t))
	r.execute(pay("allowed", small)).is(executed)
	r.execute(pay("asked", large)).is(pending)
	for _, c := range []struct {
		reader domain.Principal
		key    string
		want   error
	}{
		{agent, "allowed", nil}, {operator, "allowed", nil}, {approver, "asked", nil},
		{approver, "allowed", domain.ErrNotFound}, {stranger, "asked", domain.ErrNotFound}, {operator, "unused", domain.ErrNotFound},
	} {
		_, err := r.History(t.Context(), c.reader, idOf(c.key))
		wantError(t, err, c.want)
	}
}
