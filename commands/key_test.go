package commands_test

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestAKnownKeyIsAnsweredFromItsStream(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		first := r.execute(pay("k", small)).is(executed)
		strict := r.twin(withRule(domain.Rule{Name: "never", Then: domain.VerdictDeny}))
		again := strict.execute(pay("k", small, atVersion("2"), sending(`{"amount": 5.0}`))).is(executed).replayed(true)
		wantEqual(t, "result", string(again.Result), string(first.Result))
		wantEqual(t, "receipt", *again.attempt().Ending, *first.attempt().Ending)
		synctest.Wait()
		r.execute(pay("k", small+1)).fails(domain.ErrKeyConflict)
		r.execute(pay("k", small, by(stranger))).fails(domain.ErrKeyConflict)
		synctest.Wait()

		r.wantEffects(1)
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "Sealed", "ActuationStarted", "OutcomeRecorded")
		r.wantEvents(domain.RepeatStream(idOf("k")), "Resubmitted", "KeyConflicted", "KeyConflicted")
		wantEqual(t, "repeats shown to an operator", len(must(r.History(t.Context(), operator, idOf("k"))).Repeats), 3)
		wantEqual(t, "repeats shown to the caller", len(must(r.History(t.Context(), agent, idOf("k"))).Repeats), 0)
	})
}

func TestAReplayDoesNotWaitForItsRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &slowStore{Store: newStore(t), delay: time.Second})
		r.execute(pay("k", small)).is(executed)
		r.execute(pay("k", small)).is(executed).replayed(true)
		r.wantEvents(domain.RepeatStream(idOf("k")))
		wantError(t, r.Drain(t.Context()), nil)
		r.wantEvents(domain.RepeatStream(idOf("k")), "Resubmitted")
	})
}

func TestRetry(t *testing.T) {
	r := newRig(t, newStore(t))
	r.execute(pay("k", huge)).is(blocked)
	r.execute(pay("k", huge)).is(blocked).replayed(true)
	r.execute(pay("k", small)).fails(domain.ErrKeyConflict)
	r.execute(pay("k", small, retrying)).is(executed).replayed(false)
	r.execute(pay("k", small, retrying)).is(executed).replayed(true)
	r.wantEffects(1)
}

func TestRetryBlocked(t *testing.T) {
	r := newRig(t, newStore(t), withPay(func(tool *commands.Tool) { tool.RetryBlocked = true }))
	// More attempts than one read of the stream's end covers.
	for range 20 {
		r.execute(pay("k", huge)).is(blocked).replayed(false)
	}
	r.execute(pay("k", small)).is(executed).replayed(false)
	r.execute(pay("k", small)).is(executed).replayed(true)
	r.wantEffects(1)
}

func TestKeyExpression(t *testing.T) {
	r := newRig(t, newStore(t), withPay(func(tool *commands.Tool) {
		tool.Key = func(facts *domain.Facts) (string, error) {
			if order, ok := facts.Arguments.Fields()["order"].(string); ok {
				return order, nil
			}
			return "", errors.New("no such key: order")
		}
	}))
	order := func(value string) option { return sending(`{"amount":5,"order":` + value + `}`) }
	wantEqual(t, "id", r.execute(pay("mine", small, order(`"o-1"`))).is(executed).Transaction.ID(), idOf("o-1"))
	r.execute(pay("another", small, order(`"o-1"`))).is(executed).replayed(true)
	for _, bad := range []string{`null`, `null`, `""`, strconv.Quote(strings.Repeat("o", 256))} {
		got := r.execute(pay("mine", small, order(bad))).is(blocked).because(domain.ClassInvalidArguments).replayed(false)
		wantEqual(t, "the id is random", got.Transaction.ID().Version(), 4)
	}
	r.wantEffects(1)
}

func TestAChangedKeyExpressionIsRefused(t *testing.T) {
	keyed := func(source string) change {
		return func(setup *commands.Setup) { setup.Keys = map[string]string{"pay": source} }
	}
	// The twin leaves the tool's key out, which must not make the log forget it.
	r := newRig(t, newStore(t), keyed("args.order")).twin(func(setup *commands.Setup) { setup.Keys = nil })
	r.execute(pay("k", small)).fails(domain.ErrRekey)
	wantError(t, r.configure(keyed("args.order")), nil)
	wantError(t, r.configure(keyed("")), domain.ErrRekey)
	wantError(t, r.configure(keyed("args.id"), withRule(domain.Rule{Then: domain.VerdictDeny})), domain.ErrRekey)
	r.execute(pay("k", small)).is(executed)
	wantError(t, r.configure(keyed("args.id"), func(setup *commands.Setup) { setup.AcceptRekey = true }), nil)
	wantError(t, r.configure(keyed("args.order")), domain.ErrRekey)
}

func TestAServersToolThatCallersHaveKeyedCannotQuietlyGainAnExpression(t *testing.T) {
	offered := func(setup *commands.Setup) {
		setup.Catalog.(catalog)["new"] = &commands.Tool{Name: "new", Actuator: setup.Catalog.(catalog)["pay"].Actuator}
	}
	r := newRig(t, newStore(t), offered)
	r.execute(pay("k", small, calling("new"))).is(executed)
	wantError(t, r.configure(offered, func(setup *commands.Setup) { setup.Keys["new"] = "args.id" }), domain.ErrRekey)
}

func TestAServingProcessStopsAToolThatAnotherHasRekeyed(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.serve()
		r.twin(func(setup *commands.Setup) { setup.Keys["pay"], setup.AcceptRekey = "args.id", true })
		pass(2 * time.Second)
		r.execute(pay("k", small)).fails(domain.ErrRekey)
		r.execute(pay("k", small, calling("look"))).is(executed)
	})
}

func TestKernelsRaceOnOneCall(t *testing.T) {
	for _, key := range []string{"k", ""} {
		synctest.Test(t, func(t *testing.T) {
			// Slow commits let each kernel decide before the other's append lands.
			r := newRig(t, &slowStore{Store: newStore(t), delay: time.Millisecond})
			r.tool.will(take(time.Second))
			kernels := []*rig{r, r.twin()}
			var replies []func() reply
			for i := range 20 {
				replies = append(replies, kernels[i%2].launch(t.Context(), pay(key, small, waiting(timeout))))
			}
			originals := 0
			for _, wait := range replies {
				if !wait().is(executed).Replayed {
					originals++
				}
			}
			wantEqual(t, "answers that are no replay", originals, 1)
			r.wantEffects(1)
		})
	}
}

func TestAToolCanDemandAKeyOfSomeForm(t *testing.T) {
	r := newRig(t, newStore(t))
	r.execute(pay("from before", small)).is(executed)
	r = r.twin(withPay(func(tool *commands.Tool) { tool.NeedsKey, tool.KeyPattern = true, regexp.MustCompile(`^k\d$`) }))
	r.execute(pay("", small)).is(blocked).because(domain.ClassInvalidArguments)
	r.execute(pay("k", small)).is(blocked).because(domain.ClassInvalidArguments)
	r.execute(pay("k1", small)).is(executed)
	r.execute(pay("from before", small)).is(executed).replayed(true)
	r.wantEffects(2)
}
