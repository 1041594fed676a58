package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/writ-kernel/writ/eventstore"
)

const (
	historySeed    = 1
	historyClients = 6
	historyStreams = 3
	stepsPerClient = 60
)

var errNotLinearizable = errors.New("no order of the steps explains their answers")

// RunLinearizable races appends, version checks and reads through stores that
// share one empty log, and wants each to have taken effect at one instant.
func RunLinearizable(t *testing.T, nodes ...eventstore.Store) {
	t.Helper()
	if err := checkLinearizable(t.Context(), nodes); err != nil {
		t.Fatal(err)
	}
}

func streamsAreLinearizable(s subject) { RunLinearizable(s.T, s.store) }

// step is a read or one write, and its answer. An append of several writes is not atomic on every store.
type step struct {
	stream   string
	reads    bool
	expected eventstore.Version
	texts    []string // That were written, or that were read.
	landed   bool
}

// streamModel is one stream, as the texts that it holds.
var streamModel = porcupine.Model{
	Init:  func() any { return []string(nil) },
	Equal: func(a, b any) bool { return slices.Equal(a.([]string), b.([]string)) },
	Step: func(state, input, _ any) (bool, any) {
		held, taken := state.([]string), input.(step)
		switch {
		case taken.reads:
			return slices.Equal(taken.texts, held), held
		case taken.expected != eventstore.Version(len(held)):
			return !taken.landed, held
		default:
			return taken.landed, slices.Concat(held, taken.texts)
		}
	},
}

func checkLinearizable(ctx context.Context, nodes []eventstore.Store) error {
	var clock atomic.Int64
	clients := make([]client, historyClients)
	var running errgroup.Group
	for i := range clients {
		clients[i] = client{id: i, store: nodes[i%len(nodes)], clock: &clock, seen: map[string]eventstore.Version{}}
		running.Go(func() error { return clients[i].run(ctx) })
	}
	if err := running.Wait(); err != nil {
		return err
	}
	histories := map[string][]porcupine.Operation{}
	for _, finished := range clients {
		for _, operation := range finished.history {
			stream := operation.Input.(step).stream
			histories[stream] = append(histories[stream], operation)
		}
	}
	for stream, history := range histories {
		if !porcupine.CheckOperations(streamModel, history) {
			return fmt.Errorf("stream %s: %w:\n%s", stream, errNotLinearizable, describe(history))
		}
	}
	return nil
}

func describe(history []porcupine.Operation) (lines []byte) {
	slices.SortFunc(history, func(a, b porcupine.Operation) int { return int(a.Call - b.Call) })
	for _, operation := range history {
		lines = fmt.Appendf(lines, "from %d to %d: %+v\n", operation.Call, operation.Return, operation.Input)
	}
	return lines
}

// client expects each stream at the version that it saw last.
type client struct {
	id      int
	store   eventstore.Store
	clock   *atomic.Int64
	seen    map[string]eventstore.Version
	history []porcupine.Operation
}

func (c *client) run(ctx context.Context) error {
	random := rand.New(rand.NewPCG(historySeed, uint64(c.id)))
	var next step
	for number := range stepsPerClient {
		// A write follows a read of its stream, or it would seldom land.
		if next.reads {
			next = step{stream: next.stream}
		} else {
			next = step{stream: fmt.Sprint("s", random.IntN(historyStreams)), reads: random.IntN(3) > 0}
		}
		if !next.reads {
			next.expected = c.seen[next.stream]
			for record := range random.IntN(3) {
				next.texts = append(next.texts, fmt.Sprintf("%d.%d.%d", c.id, number, record))
			}
		}
		called := c.clock.Add(1)
		taken, err := c.take(ctx, next)
		if err != nil {
			return err
		}
		c.history = append(c.history, porcupine.Operation{ClientId: c.id, Input: taken, Call: called, Return: c.clock.Add(1)})
	}
	return nil
}

func (c *client) take(ctx context.Context, next step) (step, error) {
	if next.reads {
		records, err := c.store.ReadStream(ctx, next.stream, 0, 0)
		next.texts, c.seen[next.stream] = textsOf(records), eventstore.Version(len(records))
		return next, err
	}
	err := c.store.Append(ctx, appendOf(write(next.stream, next.expected, next.texts...)))[0]
	if errors.Is(err, errConflict) {
		return next, nil
	}
	next.landed = true
	c.seen[next.stream] += eventstore.Version(len(next.texts))
	return next, err
}
