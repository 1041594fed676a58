package esdb_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

func TestRetiringReachesLaterAndRunningNodes(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	running := open(t, server.URL())
	woken := running.awaiting()
	check(t, open(t, server.URL()).RetireTo(t.Context(), eventstore.Standing{Stage: eventstore.StageLive}, "next"))
	open(t, server.URL()).gives(eventstore.ErrNotLive, write("a", 0, "x"))

	// A subscription is in order, so a node that has seen this record has seen the retirement.
	server.Add("writ.default.b", "Noted", "later")
	check(t, <-woken)
	running.gives(eventstore.ErrNotLive, write("a", 0, "x"))
	running.holds("later")
}

func TestANodeTakesAppendsOnceAnotherHasFilledItsLog(t *testing.T) {
	url := standin.FreshLog(t)
	filler := open(t, url)
	check(t, filler.BeginFill(t.Context(), "source"))
	waiting := open(t, url)
	waiting.gives(eventstore.ErrNotLive, write("a", 0, "early"))
	check(t, filler.FinishFill(t.Context()))
	waiting.lands(write("a", 0, "1"))
}

func TestFillKeepsEachWriteWithinTheLimit(t *testing.T) {
	store := open(t, standin.Start(t, standin.Options{MaxAppendSize: 1024}).URL()+"&maxAppendSize=1024")
	check(t, store.BeginFill(t.Context(), "source"))
	texts := []string{strings.Repeat("1", 600), strings.Repeat("2", 600), "3", strings.Repeat("4", 1024)}
	var records []eventstore.Stored
	for i, record := range write("a", 0, texts...).Records {
		records = append(records, eventstore.Stored{Record: record, Stream: "a", Version: eventstore.Version(i + 1)})
	}
	err := store.Fill(t.Context(), records)
	if !errors.Is(err, eventstore.ErrTooLarge) || !strings.Contains(err.Error(), "stream a, version 4") {
		t.Fatalf("Fill gave %v", err)
	}
	store.holds(texts[:3]...)
}
