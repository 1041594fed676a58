package commands_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

const stormLimit, stormCalls, stormUses, stormKeys = 4000, 14, 3, 30

// Each key has a session of its own, so that a label shows whose ask it came from.
func TestBudgetsApprovalsAndLabelsHoldWhileAppendsTear(t *testing.T) {
	setup := []change{
		withApprovers, withLabels, redeemed, payTaints,
		withBudget("amount", strconv.Itoa(stormLimit)), withBudget("calls", strconv.Itoa(stormCalls), func(b *domain.Budget) { b.Amount = nil }),
	}
	met := map[string]bool{}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := newStore(t)
				r := newRig(t, &slowStore{Store: store, delay: time.Millisecond}, setup...)
				s := &storm{t: t, random: rand.New(rand.NewPCG(seed, 1)), kernels: []*rig{r, r.twin(setup...), r.twin(setup...)}, acted: map[uuid.UUID]int{}}
				r.tool.will(s.act)
				r.grant(domain.Grant{Uses: stormUses})
				store.Tear(func(next eventstore.Append) (int, error) {
					if s.roll(2) == 0 {
						return 0, nil
					}
					return s.roll(len(next.Writes) + 1), errDisk
				})
				s.kernels[1].serve()
				var callers sync.WaitGroup
				for range 10 {
					callers.Go(func() {
						for range 30 {
							time.Sleep(time.Duration(s.roll(2)) * time.Second)
							s.governedStep()
						}
					})
				}
				callers.Wait()
				store.Tear(nil)
				pass(askExpiry + 3*timeout)
				s.checkGoverned(store)
				for _, record := range logAfter(store, 0) {
					met[record.Type] = true
				}
			})
		})
	}
	for _, rare := range []string{"Fenced", "LabelsDropped", "Released", "Declined", "Reconciled"} {
		wantEqual(t, "some seed met "+rare, met[rare], true)
	}
}

func (s *storm) governedStep() {
	r, key := s.kernels[s.roll(len(s.kernels))], strconv.Itoa(s.roll(stormKeys))
	got := r.read(key)
	switch status := got.Transaction.Status(); {
	case status == pending && s.roll(4) == 0:
		got = r.answer(got, domain.ActionDecline)
	case status == pending:
		got = r.accept(got, lowering(fmt.Sprintf(`{"amount":%d}`, 600+100*s.roll(2))))
	case status == unknown:
		got = r.reconcile(key, []domain.Status{blocked, executed}[min(s.effects(idOf(key), 0), 1)])
	default:
		got = r.execute(pay(key, []int{small, 600, 700, 700}[s.roll(4)], retrying, in(key)))
	}
	expected := []error{nil, commands.ErrUnavailable, domain.ErrKeyConflict, domain.ErrWrongState, domain.ErrInvalid}
	if !slices.ContainsFunc(expected, func(err error) bool { return errors.Is(got.err, err) }) {
		s.t.Errorf("unexpected error: %v", got.err)
	}
}

func (s *storm) checkGoverned(store eventstore.Store) {
	r, log := s.kernels[0], newBacklog(store)
	wantEqual(s.t, "transactions still due", len(must(log.Due(s.t.Context(), time.Now()))), 0)
	var spent domain.Amount
	calls, uses := 0, 0
	for id, state := range log.states {
		attempt := state.Current()
		if effects := s.effects(id, 0); effects > 1 || (effects == 1 && attempt.Status == blocked) {
			s.t.Errorf("%s is %s after %d effects", id, attempt.Status, effects)
		}
		if attempt.Status != blocked {
			spent, calls = spent.Plus(must(must(domain.ParseArguments(attempt.Arguments())).Amount("amount"))), calls+1
			if attempt.Ruling.Grant != nil {
				uses++
			}
		}
		label := "trusted"
		if s.checkSeals(store, id) {
			label = "tainted"
		}
		r.wantLabel(attempt.Claim.Key, "integrity", label)
	}
	r.wantBalance("amount", "0", spent.String())
	r.wantBalance("calls", "0", strconv.Itoa(calls))
	if spent.Compare(domain.AmountOf(stormLimit)) > 0 || calls > stormCalls || uses > stormUses {
		s.t.Errorf("%d calls spent %s and %d uses", calls, spent, uses)
	}
	for stream, account := range log.accounts {
		for _, hold := range account.Holds() {
			if log.states[hold.Transaction].Status() != unknown {
				s.t.Errorf("%s leaks a hold of %s", stream, hold.Transaction)
			}
		}
	}
}

// checkSeals finds, for each seal of a large amount, a grant or an approval of its own that covers it.
func (s *storm) checkSeals(store eventstore.Store, id uuid.UUID) (anySeal bool) {
	var state domain.Transaction
	spentAsks := map[domain.AskID]bool{}
	for _, record := range recordsOf(store, domain.TransactionStream(id)) {
		entry, before := entryOf(record), state.Latest()
		state = state.Evolve(entry)
		seal, isSeal := entry.Event.(*domain.Sealed)
		if anySeal = anySeal || isSeal; !isSeal || seal.Ruling.Grant != nil {
			continue
		}
		amountOf := func(a domain.Attempt) domain.Amount {
			return must(must(domain.ParseArguments(a.Arguments())).Amount("amount"))
		}
		if amount := amountOf(state.Latest()); before.Ask == nil && amount.Compare(domain.AmountOf(large)) < 0 {
			continue
		} else if before.Ask == nil || before.Ask.State != domain.AskApproved || spentAsks[before.Ask.Ask] || amount.Compare(amountOf(before)) > 0 {
			s.t.Fatalf("%s sealed %s beyond any approval: %v", id, amount, typesIn(store, record.Stream))
		}
		spentAsks[before.Ask.Ask] = true
	}
	return anySeal
}
