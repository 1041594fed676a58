package commands_test

import (
	"context"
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

// The seed fixes the mix of steps and faults; the scheduler still varies their interleaving.
func TestThePromisesHoldWhileAppendsTear(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := newStore(t)
				r := newRig(t, &slowStore{Store: store, delay: time.Millisecond})
				s := &storm{t: t, random: rand.New(rand.NewPCG(seed, 0)), kernels: []*rig{r, r.twin(), r.twin()}, acted: map[uuid.UUID]int{}}
				r.tool.will(s.act)
				store.Tear(s.tear)
				s.kernels[1].serve()
				s.kernels[2].serve()
				var callers sync.WaitGroup
				for range 8 {
					callers.Go(func() {
						for range 25 {
							time.Sleep(time.Duration(s.roll(3)) * time.Second)
							s.step()
						}
					})
				}
				callers.Wait()
				store.Tear(nil)
				pass(askExpiry + 3*timeout)
				s.check(store)
			})
		})
	}
}

// storm is callers, approvers, an operator and a tool that all act at random.
type storm struct {
	t       *testing.T
	kernels []*rig

	mu     sync.Mutex
	random *rand.Rand
	// acted counts the dispatches that changed the world.
	acted map[uuid.UUID]int
}

func (s *storm) roll(sides int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(sides)
}

func (s *storm) effects(id uuid.UUID, more int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acted[id] += more
	return s.acted[id]
}

// tear cuts one append in three at any point, which after its last write only loses the acknowledgement.
func (s *storm) tear(next eventstore.Append) (int, error) {
	if s.roll(3) > 0 {
		return 0, nil
	}
	return s.roll(len(next.Writes) + 1), errDisk
}

func (s *storm) act(ctx context.Context, dispatch commands.Dispatch) commands.Outcome {
	if s.roll(3) == 0 {
		return commands.Outcome{Status: []domain.Status{blocked, unknown}[s.roll(2)]}
	}
	s.effects(dispatch.Transaction, 1)
	return []behaviour{take(0), take(time.Second), take(time.Hour), hang(2 * timeout), answer(commands.Outcome{Status: failed})}[s.roll(5)](ctx, dispatch)
}

func (s *storm) step() {
	r, n := s.kernels[s.roll(len(s.kernels))], s.roll(12)
	key, amount := strconv.Itoa(n), []int{small, large, large, huge}[(n+s.roll(8)/7)%4]
	var got reply
	switch s.roll(8) {
	case 0:
		got = r.execute(pay("", []int{small, huge}[n%2], waiting(time.Second)))
	case 1:
		if got = r.claim(pay(key, amount, retrying)); got.err == nil {
			got = r.seal(key)
		}
		if got.Seal != "" {
			got = r.actuate(got.Seal)
		}
	case 2, 3, 4:
		switch got = r.read(key); {
		case got.Transaction.Status() == pending:
			got = r.answer(got, []domain.Action{domain.ActionAccept, domain.ActionAccept, domain.ActionDecline}[s.roll(3)])
		case got.Transaction.Status() == unknown:
			// An honest operator, who looks at the world first.
			got = r.reconcile(key, []domain.Status{blocked, executed}[min(s.effects(idOf(key), 0), 1)])
		}
	default:
		got = r.execute(pay(key, amount, retrying, waiting(time.Duration(s.roll(3))*time.Second)))
	}
	expected := []error{nil, commands.ErrUnavailable, domain.ErrKeyConflict, domain.ErrWrongState, domain.ErrNotFound, domain.ErrInvalid}
	if !slices.ContainsFunc(expected, func(err error) bool { return errors.Is(got.err, err) }) {
		s.t.Errorf("unexpected error: %v", got.err)
	}
	if got.Transaction.Status() == executed && s.effects(got.Transaction.ID(), 0) == 0 {
		s.t.Errorf("%s was answered as executed with no effect", got.Transaction.ID())
	}
}

// check adds to what the rig checks of every test: the hash chains, and a durable seal and start for each dispatch.
func (s *storm) check(store eventstore.Store) {
	log := newBacklog(store)
	wantEqual(s.t, "transactions still due", len(must(log.Due(s.t.Context(), time.Now()))), 0)
	total := 0
	for id, state := range log.states {
		effects, attempt := s.effects(id, 0), state.Current()
		total += effects
		if effects > 1 || (effects == 1 && attempt.Status == blocked) || !attempt.Status.Ended() || attempt.Ending.Receipt == "" {
			s.t.Errorf("%s is %s after %d effects: %v", id, attempt.Status, effects, typesIn(store, domain.TransactionStream(id)))
		}
		if effects > 0 && string(attempt.Claim.Arguments) != `{"amount":5}` && (attempt.Ask == nil || attempt.Ask.State != domain.AskApproved) {
			s.t.Errorf("%s ran %s with no approval", id, attempt.Claim.Arguments)
		}
	}
	if total == 0 {
		s.t.Error("nothing ran, so nothing was tested")
	}
}
