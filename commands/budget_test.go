package commands_test

import (
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestEachOutcomeSettlesItsChargeOnce(t *testing.T) {
	for status, spent := range map[domain.Status]string{executed: "5", failed: "5", unknown: "5", blocked: "0"} {
		simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
			r.serve()
			r.tool.will(answer(commands.Outcome{Status: status}))
			r.execute(pay("k", small)).is(status)
			r.execute(pay("k", small)).replayed(true)
			pass(3 * time.Second)
			r.wantBalance("b", "0", spent)
			wantEqual(t, "events", len(typesIn(r.store, budgetStream("b"))), 2)
		}, withBudget("b", "10"))
	}
}

func TestTheSealReservesAndAnUnusedOneGivesBack(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("asks", large)).is(pending)
		r.wantBalance("b", "0", "0")
		r.sealedCall("k")
		r.wantBalance("b", "5", "0")
		r.execute(pay("next", small)).is(blocked).because(domain.ClassBudgetExceeded)
		pass(2 * time.Minute)
		r.execute(pay("k", small, retrying)).is(executed)
		r.wantBalance("b", "0", "5")
	}, withBudget("b", "9"))
}

func TestReconcilingSettlesInTheWindowOfTheReservation(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.tool.will(answer(commands.Outcome{Status: unknown}))
		stream := r.execute(pay("lost", small)).is(unknown).attempt().Seal.Charges[0].Account.Stream()
		r.tool.will(nil)
		r.execute(pay("today", small)).because(domain.ClassBudgetExceeded)
		pass(time.Hour)
		r.execute(pay("later", small)).is(executed)
		r.reconcile("lost", blocked).is(blocked)
		r.wantEvents(stream, "Reserved", "Confirmed", "Released")
		r.execute(pay("still full", small)).because(domain.ClassBudgetExceeded)
	}, withBudget("b", "5", func(b *domain.Budget) { b.Window = time.Hour }))
}

func TestALateOutcomeThatContradictsBlockedChargesAgainOnce(t *testing.T) {
	for _, retried := range []bool{false, true} {
		simulate(t, func(_ *testing.T, r *rig, store faultyStore) {
			r.serve()
			r.tool.will(hang(time.Minute))
			r.execute(pay("k", small)).is(unknown)
			r.reconcile("k", blocked)
			r.wantBalance("b", "0", "0")
			r.tool.will(answer(commands.Outcome{Status: blocked}))
			if retried {
				r.execute(pay("k", small, retrying)).is(blocked)
			}
			crashAt(store, 1, holding("Recharged"))
			pass(time.Minute)
			store.Tear(nil)
			pass(time.Minute)
			r.read("k").is(executed)
			r.wantBalance("b", "0", "5")
		}, withBudget("b", "5"))
	}
}

func TestACallTakesAllOfItsBudgetsOrNone(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("1", small)).is(executed)
		r.execute(pay("2", small)).is(blocked).because(domain.ClassBudgetExceeded)
		r.execute(pay("3", small, calling("look"))).is(executed)
		r.wantBalance("amount", "0", "5")
		r.wantBalance("calls", "0", "1")
	}, withBudget("amount", "100"), withBudget("calls", "1", func(b *domain.Budget) { b.Amount = nil }))
}

func TestAnAmountIsExactOrRefused(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		for _, bad := range []string{`-1`, `"ten"`, `true`, `" 1"`, `"NaN"`} {
			r.execute(pay(bad, 0, sending(`{"amount":`+bad+`}`))).is(blocked).because(domain.ClassInvalidArguments)
		}
		r.execute(pay("a", 0, sending(`{"amount":0.1}`))).is(executed)
		r.execute(pay("b", 0, sending(`{"amount":"0.20"}`))).is(executed)
		r.execute(pay("c", 0, sending(`{"amount":1e-40}`))).because(domain.ClassBudgetExceeded)
		r.execute(pay("d", 0)).is(executed)
	}, withBudget("b", "0.3"), func(setup *commands.Setup) { setup.Policy.Rules = nil })
}

func TestScopesKeepTheirOwnLimits(t *testing.T) {
	byKey := func(facts *domain.Facts) (string, error) { return facts.Key[:1], nil }
	for per, other := range map[domain.Per]commands.Request{
		domain.PerPrincipal:  pay("a3", small, by(stranger)),
		domain.PerSession:    pay("a3", small, in("other")),
		domain.PerExpression: pay("b3", small),
	} {
		simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
			r.execute(pay("a1", small)).is(executed)
			r.execute(pay("a2", small)).because(domain.ClassBudgetExceeded)
			r.execute(other).is(executed)
		}, withBudget("b", "5", func(b *domain.Budget) { b.Per, b.Scope = per, byKey }))
	}
}

func TestCallsOnOneBudgetShareCommitsAndFillItExactly(t *testing.T) {
	for _, processes := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			store := &slowStore{Store: newStore(t), delay: time.Millisecond}
			kernels := []*rig{newRig(t, store, withBudget("b", "100"))}
			for len(kernels) < processes {
				kernels = append(kernels, kernels[0].twin(withBudget("b", "100")))
			}
			var callers sync.WaitGroup
			var refused atomic.Int64
			for i := range 300 {
				callers.Go(func() {
					if got := kernels[i%processes].execute(pay(strconv.Itoa(i), 1)); got.err != nil {
						t.Error(got.err)
					} else if failure := got.attempt().Failure; failure != nil && failure.Class == domain.ClassBudgetExceeded {
						refused.Add(1)
					}
				})
			}
			callers.Wait()
			kernels[0].wantEffects(100)
			kernels[0].wantBalance("b", "0", "100")
			wantEqual(t, "refusals", refused.Load(), 200)
			if commits := store.commits.Load(); processes == 1 && commits > 10 {
				t.Errorf("300 calls took %d commits", commits)
			}
		})
	}
}

func TestALongBudgetIsReadFromItsSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &slowStore{Store: newStore(t)}
		r := newRig(t, store, withBudget("b", "1001"))
		for i := range 1000 {
			r.execute(pay(strconv.Itoa(i), 1)).is(executed)
		}
		fresh := r.twin(withBudget("b", "1001"))
		store.read.Store(0)
		fresh.execute(pay("last", 1)).is(executed)
		if read := store.read.Load(); read > 2*domain.SummaryInterval {
			t.Errorf("a call read %d events", read)
		}
		fresh.execute(pay("over", 1)).because(domain.ClassBudgetExceeded)
	})
}

// A process dies after each write of the two appends in turn, and another clears up.
func TestNoCrashLeaksAHoldOrLosesACharge(t *testing.T) {
	setup := []change{withBudget("a", "5"), withBudget("b", "5"), withLabels, withRule(domain.Rule{Name: "taints", SetLabels: taint})}
	for _, during := range []string{"Sealed", "OutcomeRecorded"} {
		for land, cut := 0, true; cut; land++ {
			t.Run(fmt.Sprint(during, " after ", land), func(t *testing.T) {
				simulate(t, func(t *testing.T, r *rig, store faultyStore) {
					wasCut := crashAt(store, land, holding(during))
					r.execute(pay("k", small))
					_ = r.Drain(t.Context())
					cut = wasCut()
					store.Tear(nil)
					survivor := r.twin(setup...)
					survivor.serve()
					pass(2 * timeout)
					spent, label := "0", "trusted"
					if got := survivor.read("k"); got.err == nil && got.attempt().Seal != nil {
						spent, label = "5", "tainted"
					}
					survivor.wantBalance("a", "0", spent)
					survivor.wantBalance("b", "0", spent)
					survivor.wantLabel("", "integrity", label)
					r.crashed = true
				}, setup...)
			})
		}
	}
}

// Each process always has its next append queued, and the first has a head start.
func TestABusyProcessStarvesNoOtherOfABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay, run = 10 * time.Millisecond, 6 * time.Second
		first := newRig(t, &lockedStore{Store: newStore(t), delay: delay, lock: make(chan struct{}, 1)}, withBudget("b", "1000000"))
		kernels, calls := []*rig{first, first.twin(withBudget("b", "1000000"))}, make([]atomic.Int64, 2)
		var callers sync.WaitGroup
		end := time.Now().Add(run)
		for i := range 8 {
			process := i / 4
			callers.Go(func() {
				for n := 0; time.Now().Before(end); n++ {
					if got := kernels[process].execute(pay(fmt.Sprint(i, " ", n), 1)); got.err == nil && time.Now().Before(end) {
						calls[process].Add(1)
					}
				}
			})
			time.Sleep(delay * 7 / 3)
		}
		callers.Wait()
		if a, b := calls[0].Load(), calls[1].Load(); 4*min(a, b) < max(a, b) {
			t.Errorf("the processes made %d and %d calls", a, b)
		}
	})
}
