package esdb_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb"
	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
	"github.com/writ-kernel/writ/eventstore/internal/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) eventstore.Store { return open(t, standin.FreshLog(t)).Store })
}

func TestMovable(t *testing.T) {
	conformance.RunMovable(t, func(t *testing.T) eventstore.Movable { return open(t, standin.FreshLog(t)).Store })
}

// node is an open store, and the test that it fails.
type node struct {
	*esdb.Store
	t *testing.T
}

func open(t *testing.T, url string) node {
	t.Helper()
	store, err := esdb.Open(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	return node{store, t}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(stream string, expected eventstore.Version, texts ...string) eventstore.Write {
	records := make([]eventstore.Record, len(texts))
	for i, text := range texts {
		records[i] = eventstore.Record{Type: "Noted", Data: []byte(text)}
	}
	return eventstore.Write{Stream: stream, Expected: expected, Records: records}
}

func textsOf(records []eventstore.Stored) (texts []string) {
	for _, record := range records {
		texts = append(texts, string(record.Data))
	}
	return texts
}

func (n node) try(writes ...eventstore.Write) error {
	return n.Append(n.t.Context(), eventstore.Append{Writes: writes})[0]
}

func (n node) gives(want error, writes ...eventstore.Write) {
	n.t.Helper()
	if err := n.try(writes...); !errors.Is(err, want) {
		n.t.Fatalf("Append gave %v, want %v", err, want)
	}
}

func (n node) lands(writes ...eventstore.Write) {
	n.t.Helper()
	n.gives(nil, writes...)
}

func (n node) after(position eventstore.Position) []eventstore.Stored {
	n.t.Helper()
	records, err := n.ReadLog(n.t.Context(), position, 10_000)
	check(n.t, err)
	return records
}

func (n node) holds(want ...string) {
	n.t.Helper()
	if got := textsOf(n.after(0)); !slices.Equal(got, want) {
		n.t.Fatalf("the log holds %q, want %q", got, want)
	}
}

func (n node) head() eventstore.Position {
	n.t.Helper()
	head, err := n.Head(n.t.Context())
	check(n.t, err)
	return head
}
