package simulation

import (
	"cmp"
	"fmt"
	"hash"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// scheduler lets one goroutine go on at a time. Each parks before it touches
// anything shared; once all are parked or blocked, the seed picks the next.
type scheduler struct {
	test   *testing.T
	random *rand.Rand
	// steps digests every choice, so that two runs can be compared.
	steps   hash.Hash64
	waiting []*parked

	mu       sync.Mutex
	arrivals []*parked
	arrived  chan struct{}
}

type parked struct {
	// node is nil for what happens outside Writ.
	node  *node
	label string
	goOn  chan struct{}
}

func newScheduler(t *testing.T, seed uint64) *scheduler {
	return &scheduler{test: t, random: rand.New(rand.NewPCG(seed, 0)), steps: fnv.New64a(), arrived: make(chan struct{}, 1)}
}

// park waits for the goroutine's turn. Those that park in the same step must have different labels.
func (s *scheduler) park(n *node, label string) {
	if n != nil {
		label = n.name + " " + label
	}
	p := &parked{n, label, make(chan struct{})}
	s.mu.Lock()
	s.arrivals = append(s.arrivals, p)
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	<-p.goOn
}

// drive hands out turns until everything that it waits for has ended.
func (s *scheduler) drive(running *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		running.Wait()
		close(done)
	}()
	for {
		synctest.Wait()
		s.admit()
		ready, soonest := s.ready()
		switch {
		case len(ready) > 0 && s.roll(50) == 0:
			// Steps take time, during which timers fire.
			time.Sleep(s.upTo(20 * time.Millisecond))
		case len(ready) > 0:
			s.grant(ready[s.roll(len(ready))])
		case !s.idle(soonest, done):
			return
		}
	}
}

// admit orders the arrivals by their labels, since the order of arriving is Go's to choose.
func (s *scheduler) admit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.SortFunc(s.arrivals, func(a, b *parked) int { return cmp.Compare(a.label, b.label) })
	for i := 1; i < len(s.arrivals); i++ {
		if s.arrivals[i].label == s.arrivals[i-1].label {
			s.test.Errorf("two goroutines parked at once as %q, so the run may not replay", s.arrivals[i].label)
		}
	}
	s.waiting, s.arrivals = append(s.waiting, s.arrivals...), s.arrivals[:0]
	select {
	case <-s.arrived:
	default:
	}
}

// ready lists the goroutines that may go on, and says when the first paused one may.
func (s *scheduler) ready() (ready []int, soonest time.Duration) {
	for i, p := range s.waiting {
		var left time.Duration
		if p.node != nil && !p.node.dead {
			left = time.Until(p.node.pausedUntil)
		}
		if left <= 0 {
			ready = append(ready, i)
		} else if soonest == 0 || left < soonest {
			soonest = left
		}
	}
	return ready, soonest
}

func (s *scheduler) grant(i int) {
	p := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	fmt.Fprint(s.steps, time.Now().UnixNano(), p.label)
	if *trace {
		fmt.Println(time.Now().UTC().Format("04:05.000000"), p.label)
	}
	close(p.goOn)
}

// idle lets time pass until a goroutine parks or a pause ends, and reports whether there is more to do.
func (s *scheduler) idle(pause time.Duration, done <-chan struct{}) bool {
	var unpaused <-chan time.Time
	if pause > 0 {
		unpaused, done = time.After(pause), nil
	}
	select {
	case <-s.arrived:
	case <-unpaused:
	case <-done:
		return false
	}
	return true
}

func (s *scheduler) roll(sides int) int { return s.random.IntN(sides) }

// upTo is to the nanosecond, so that no two timers fall together.
func (s *scheduler) upTo(limit time.Duration) time.Duration {
	return 1 + time.Duration(s.random.Int64N(int64(limit)))
}
