package esdb_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

// awaiting starts to wait for the next record.
func (n node) awaiting() <-chan error {
	head, woken := n.head(), make(chan error, 1)
	go func() { woken <- n.Await(n.t.Context(), head) }()
	return woken
}

func TestAnotherNodesAppendWakesAWaiter(t *testing.T) {
	url := standin.FreshLog(t)
	writer, reader := open(t, url), open(t, url)
	woken := reader.awaiting()
	writer.lands(write("a", 0, "1"))
	check(t, <-woken)
	reader.holds("1")
}

func TestAwaitSurvivesDroppedSubscriptions(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	for range 4 {
		woken := store.awaiting()
		server.DropSubscriptions()
		server.Add("writ.default.a", "Noted", "x")
		for range 300 {
			server.Add("orders-1", "Placed", "theirs")
		}
		check(t, <-woken)
	}
}

func TestTheStoreOutlivesAnOutage(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	woken := store.awaiting()
	server.Stop()
	if _, err := store.Head(t.Context()); err == nil {
		t.Fatal("Head answered with no server")
	}
	server.Add("writ.default.a", "Noted", "1")
	server.Resume()
	check(t, <-woken)
	store.lands(write("a", 1, "2"))
	store.holds("1", "2")
}

func TestWritersLoseAndRepeatNothingWhileConnectionsAreCut(t *testing.T) {
	t.Parallel()
	const writers, each = 8, 25
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	var seen sync.Map
	server.Intercept(func(attempt standin.Attempt) standin.Fault {
		text := string(attempt.Events[0].Data)
		if _, again := seen.LoadOrStore(text, true); !again && strings.HasSuffix(text, "/10") {
			return standin.Disconnect
		}
		return standin.None
	})
	var running sync.WaitGroup
	for writer := range writers {
		running.Go(func() {
			stream := strconv.Itoa(writer)
			for version, turn := 0, 0; version < each && turn < 2*each; turn++ {
				if store.try(write(stream, eventstore.Version(version), stream+"/"+strconv.Itoa(version))) == nil {
					version++
					continue
				}
				// With its tries used up, a write's fate is learned by reading.
				records, _ := store.ReadStream(t.Context(), stream, eventstore.Version(version), 0)
				version += len(records)
			}
		})
	}
	running.Wait()
	records := store.after(0)
	for _, record := range records {
		if want := record.Stream + "/" + strconv.Itoa(int(record.Version)-1); string(record.Data) != want {
			t.Fatalf("%s stands where %s should", record.Data, want)
		}
	}
	if len(records) != writers*each {
		t.Fatalf("the log has %d records", len(records))
	}
}

func TestEveryCallFindsTheLeader(t *testing.T) {
	for name, url := range map[string]func(first, second *standin.Server) string{
		"from a follower": func(_, second *standin.Server) string { return second.URL() },
		"by discovery":    func(_, second *standin.Server) string { return "esdb+discover://" + second.Address() + "?tls=false" },
		"from seeds": func(first, second *standin.Server) string {
			return "esdb://" + first.Address() + "," + second.Address() + "?tls=false"
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := standin.Start(t, standin.Options{})
			second := first.AddFollower(t)
			store := open(t, url(first, second))
			store.lands(write("a", 0, "1"))
			second.Lead()
			store.holds("1")
			first.Lead()
			store.lands(write("a", 1, "2"))

			woken := store.awaiting()
			first.Stop()
			second.Lead()
			store.holds("1", "2")
			store.lands(write("a", 2, "3"))
			check(t, <-woken)
		})
	}
}

func TestAServerThatLostTheLogIsRefused(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	store.lands(write("tx", 0, "claim"))
	server.Stop()
	server.Wipe()
	server.Resume()
	if err := store.try(write("tx", 0, "claim")); err == nil || !strings.Contains(err.Error(), "no longer holds the log") {
		t.Fatalf("the second claim gave %v", err)
	}
}

func TestCloseEndsRunningCallsAndFailsLaterOnes(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	store := open(t, server.URL())
	store.lands(write("a", 0, "1"))
	woken := store.awaiting()
	once(server, func() standin.Fault {
		_ = store.Close()
		return standin.Refuse
	})
	running := store.try(write("a", 1, "2"))
	_, later := store.Head(t.Context())
	for _, err := range []error{running, <-woken, later, store.Await(t.Context(), 0)} {
		if err == nil || errors.Is(err, eventstore.ErrConflict) || !strings.Contains(err.Error(), "the store is closed") {
			t.Errorf("a call gave %v", err)
		}
	}
}
