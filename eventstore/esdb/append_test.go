package esdb_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

// once meets the next append with a fault, and lets the later ones pass.
func once(server *standin.Server, fault func() standin.Fault) {
	var met atomic.Bool
	server.Intercept(func(standin.Attempt) standin.Fault {
		if met.Swap(true) {
			return standin.None
		}
		return fault()
	})
}

func wantOpenFate(t *testing.T, err error) {
	t.Helper()
	if err == nil || errors.Is(err, eventstore.ErrConflict) || errors.Is(err, eventstore.ErrTooLarge) {
		t.Fatalf("Append gave %v, want an error that leaves its fate open", err)
	}
}

func TestOneOfTwoNodesWinsAnIdenticalClaim(t *testing.T) {
	url := standin.FreshLog(t)
	nodes := []node{open(t, url), open(t, url)}
	for round := range 20 {
		claim := write("tx-"+strconv.Itoa(round), 0, "claim", "seal")
		var errs [2]error
		var racers sync.WaitGroup
		for i, racer := range nodes {
			racers.Go(func() { errs[i] = racer.try(claim) })
		}
		racers.Wait()
		if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(errors.Join(errs[:]...), eventstore.ErrConflict) {
			t.Fatalf("the race gave %v", errs)
		}
	}
	if records := nodes[0].after(0); len(records) != 40 {
		t.Fatalf("20 claims left %d records", len(records))
	}
}

func TestAnAppendWithNoAnswerLandsOnce(t *testing.T) {
	for name, test := range map[string]struct {
		fault    standin.Fault
		settings string
	}{
		"the server is not ready": {fault: standin.Refuse},
		"the commit times out":    {fault: standin.TimeOut},
		"the connection is cut":   {fault: standin.Disconnect},
		"the server is silent":    {standin.Silence, "&defaultDeadline=1000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := standin.Start(t, standin.Options{})
			store := open(t, server.URL()+test.settings)
			once(server, func() standin.Fault { return test.fault })
			store.lands(write("a", 0, "1", "2"), write("b", 0, "3"))
			store.holds("1", "2", "3")
		})
	}
}

func TestARetryRecognisesItsWriteUnderLaterOnes(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	var tries atomic.Int32
	server.Intercept(func(standin.Attempt) standin.Fault {
		if tries.Add(1) == 1 {
			return standin.TimeOut
		}
		server.Add("writ.default.a", "Noted", "theirs")
		return standin.None
	})
	store.lands(write("a", 0, "ours"))
	store.holds("ours", "theirs")
}

func TestARetryLosesToARivalWithTheSameRecords(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store, rival := open(t, server.URL()), open(t, server.URL())
	once(server, func() standin.Fault {
		if err := rival.try(write("tx", 0, "claim")); err != nil {
			t.Error(err)
		}
		return standin.Refuse
	})
	store.gives(eventstore.ErrConflict, write("tx", 0, "claim"), write("budget", 0, "hold"))
	store.holds("claim")
}

func TestAnUnansweredWriteAheadOfItsStreamStaysOpen(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	once(server, func() standin.Fault { return standin.Refuse })
	wantOpenFate(t, store.try(write("a", 3, "x")))
}

func TestATornAppendLeavesAPrefix(t *testing.T) {
	for name, test := range map[string]struct {
		fault standin.Fault
		want  []string
	}{
		"before a write": {standin.Refuse, []string{"claim"}},
		"after a write":  {standin.TimeOut, []string{"claim", "hold"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := standin.Start(t, standin.Options{})
			store := open(t, server.URL())
			server.Intercept(func(attempt standin.Attempt) standin.Fault {
				if attempt.Stream == "writ.default.budget" {
					return test.fault
				}
				return standin.None
			})
			errs := store.Append(t.Context(),
				eventstore.Append{Writes: []eventstore.Write{write("tx", 0, "claim"), write("budget", 0, "hold"), write("tx", 1, "seal")}},
				eventstore.Append{Writes: []eventstore.Write{write("other", 0, "on top")}, After: []int{0}})
			wantOpenFate(t, errs[0])
			if !errors.Is(errs[1], eventstore.ErrConflict) {
				t.Fatalf("the append on top of a torn one gave %v", errs[1])
			}
			other := open(t, server.URL())
			other.holds(test.want...)
			other.lands(write("tx", 1, "fence"))
		})
	}
}

func TestIndependentAppendsGoTogether(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	batch := make([]eventstore.Append, 8)
	for i := range batch {
		batch[i].Writes = []eventstore.Write{write(strconv.Itoa(i), 0, "x")}
	}
	var arrived atomic.Int32
	all := make(chan struct{})
	server.Intercept(func(standin.Attempt) standin.Fault {
		if int(arrived.Add(1)) == len(batch) {
			close(all)
		}
		<-all
		return standin.None
	})
	check(t, errors.Join(store.Append(t.Context(), batch...)...))
}

// filling is a write that the server counts as exactly size bytes.
func filling(stream string, size int) eventstore.Write {
	return write(stream, 0, "", strings.Repeat("x", size-4*len("Noted")))
}

func TestNothingOfATooLargeAppendIsWritten(t *testing.T) {
	store := open(t, standin.FreshLog(t))
	store.gives(eventstore.ErrTooLarge, write("a", 0, "first"), filling("b", 1<<20+1))
	store.holds()
	store.lands(filling("a", 1<<20), filling("b", 1<<20))
}

func TestTheServerMayHaveAnotherLimit(t *testing.T) {
	small := open(t, standin.Start(t, standin.Options{MaxAppendSize: 2000}).URL())
	small.gives(eventstore.ErrTooLarge, filling("a", 2001))
	small.holds()

	large := open(t, standin.Start(t, standin.Options{MaxAppendSize: 8 << 20}).URL()+"&maxAppendSize=8388608")
	large.lands(filling("a", 5<<20), write("b", 0, "next"))
	first := large.after(0)
	if rest := textsOf(large.after(first[len(first)-1].Position)); len(first) != 2 || len(rest) != 1 || rest[0] != "next" {
		t.Fatalf("the pages have %d and %d records", len(first), len(rest))
	}
}

func TestADeletedStreamIsNotClaimedAgain(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	store.lands(write("tx", 0, "claim"))
	server.Delete("writ.default.tx")
	if err := store.try(write("tx", 0, "claim")); err == nil || !strings.Contains(err.Error(), "was deleted") {
		t.Fatalf("the second claim gave %v", err)
	}
}

func TestJSONIsLabelledForTheServersTools(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	open(t, server.URL()).lands(write("a", 0, `{"a": 1}`, "\xff"))
	events := server.Events("writ.default.a")
	if events[0].ContentType != "application/json" || events[1].ContentType != "application/octet-stream" {
		t.Fatalf("the content types are %s and %s", events[0].ContentType, events[1].ContentType)
	}
}
