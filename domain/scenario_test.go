package domain_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

// TestMain fixes the properties' seed. -rapid.seed=0 picks a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

type events = []domain.Event

// scenario reads: given events at the epoch, when a command comes after a while,
// then these events or this error, which leave this status if one is named.
type scenario struct {
	given  events
	after  time.Duration
	when   domain.Command
	then   events
	err    error
	status domain.Status
}

func play(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			decided, err := fold(s.given).Decide(s.when, epoch.Add(s.after))
			if !errors.Is(err, s.err) {
				t.Fatalf("error %v, want %v", err, s.err)
			}
			if got, want := spell(decided), spell(s.then); got != want {
				t.Fatalf("decided\n%swant\n%s", got, want)
			}
			if got := fold(and(s.given, decided...)).Status(); got != cmp.Or(s.status, got) {
				t.Errorf("status %s, want %s", got, s.status)
			}
		})
	}
}

func fold(history events) (state domain.Transaction) {
	for _, event := range history {
		state = state.Evolve(domain.Entry{Event: event, At: epoch})
	}
	return state
}

func and(history events, more ...domain.Event) events { return slices.Concat(history, more) }

func spell(history events) (text string) {
	for _, event := range history {
		text += domain.Entry{Event: event}.Type() + string(must(json.Marshal(event))) + "\n"
	}
	return text
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func arguments(text string) domain.Arguments { return must(domain.ParseArguments([]byte(text))) }

func id(n byte) uuid.UUID { return uuid.UUID{n, 15: n} }

// edit changes a fixture in place, so that a scenario shows only what is special about it.
func edit[T any](value *T, change func(*T)) *T {
	change(value)
	return value
}
