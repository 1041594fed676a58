//go:build integration

package postgres_test

import (
	"reflect"
	"strconv"
	"sync"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/internal/conformance"
	"github.com/writ-kernel/writ/eventstore/postgres"
	"github.com/writ-kernel/writ/eventstore/postgres/postgrestest"
)

// Nothing may depend on the server's default isolation, so these run at its strictest too.
func TestNodes(t *testing.T) {
	server := postgrestest.New(t)
	for _, isolation := range []string{"read committed", "serializable"} {
		server.Exec(t, `ALTER ROLE writ SET default_transaction_isolation = '`+isolation+`'`)
		for name, test := range map[string]func(*testing.T, string){
			"they start together":                  nodesStartTogether,
			"their appends are linearizable":       nodesAreLinearizable,
			"a follower misses nothing":            followerOfNodesMissesNothing,
			"no commit passes an open one":         noCommitPassesAnOpenOne,
			"a check waits for an open commit":     checkWaitsForAnOpenCommit,
			"Retire waits for a commit and fences": retireWaitsAndFences,
		} {
			t.Run(isolation+"/"+name, func(t *testing.T) { test(t, server.Database(t)) })
		}
	}
}

func nodesStartTogether(t *testing.T, url string) {
	nodes, errs := make([]*postgres.Store, 8), make([]error, 8)
	var starting sync.WaitGroup
	for i := range nodes {
		starting.Go(func() { nodes[i], errs[i] = postgres.Open(t.Context(), url) })
	}
	starting.Wait()
	must(t, errs...)
	for i, node := range nodes {
		if node.ID() != nodes[0].ID() {
			t.Errorf("nodes opened the logs %s and %s", node.ID(), nodes[0].ID())
		}
		must(t, node.Append(t.Context(), add("a", eventstore.Version(i), "x"))[0], node.Close())
	}
}

func nodesAreLinearizable(t *testing.T, url string) {
	conformance.RunLinearizable(t, open(t, url), open(t, url), open(t, url))
}

func followerOfNodesMissesNothing(t *testing.T, url string) {
	const writers, each = 3, 40
	follower := open(t, url)
	var writing sync.WaitGroup
	defer writing.Wait()
	for writer := range writers {
		node := open(t, url)
		writing.Go(func() {
			for version := range eventstore.Version(each) {
				if err := node.Append(t.Context(), add(strconv.Itoa(writer), version, "x"))[0]; err != nil {
					t.Error(err, follower.Close())
				}
			}
		})
	}
	var seen []eventstore.Stored
	for position := eventstore.Position(0); len(seen) < writers*each; position = seen[len(seen)-1].Position {
		must(t, follower.Await(t.Context(), position))
		page, err := follower.ReadLog(t.Context(), position, 7)
		must(t, err)
		seen = append(seen, page...)
	}
	all, err := follower.ReadLog(t.Context(), 0, 1000)
	must(t, err)
	if !reflect.DeepEqual(seen, all) {
		t.Fatal("the follower saw another log than a later reader")
	}
}

// gate holds open the commit of any record of the stream "slow", after its insert.
type gate struct{ session }

func closeGate(t *testing.T, url string) gate {
	t.Helper()
	g := gate{connect(t, url)}
	g.run(`
		CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN
			PERFORM pg_advisory_xact_lock(1);
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER gate AFTER INSERT ON writ_events INITIALLY DEFERRED
			FOR EACH ROW WHEN (NEW.stream = 'slow') EXECUTE FUNCTION wait_at_gate();
		SELECT pg_advisory_lock(1)`)
	return g
}

func (g gate) awaitWaiting(sessions int) {
	g.await(`count(*) >= ` + strconv.Itoa(sessions) + ` FROM pg_locks WHERE NOT granted`)
}

func (g gate) open() { g.run(`SELECT pg_advisory_unlock(1)`) }

// holdCommitOpen leaves a node's commit of the text "first" open until finish.
func holdCommitOpen(t *testing.T, node *postgres.Store, url string) (g gate, finish func()) {
	g = closeGate(t, url)
	first := inBackground(func() []error { return node.Append(t.Context(), add("slow", 0, "first")) })
	g.awaitWaiting(1)
	return g, func() {
		g.open()
		must(t, first()...)
	}
}

func noCommitPassesAnOpenOne(t *testing.T, url string) {
	one, other := open(t, url), open(t, url)
	gate, finish := holdCommitOpen(t, one, url)
	second := inBackground(func() []error { return other.Append(t.Context(), add("quick", 0, "second")) })
	gate.awaitWaiting(2)
	wantLog(t, other)
	finish()
	must(t, second()...)
	wantLog(t, other, "first", "second")
}

func checkWaitsForAnOpenCommit(t *testing.T, url string) {
	one, other := open(t, url), open(t, url)
	gate, finish := holdCommitOpen(t, one, url)
	check := inBackground(func() []error { return other.Append(t.Context(), add("slow", 0), add("slow", 1)) })
	gate.awaitWaiting(2)
	finish()
	wantErrors(t, check(), eventstore.ErrConflict, nil)
}

func retireWaitsAndFences(t *testing.T, url string) {
	running, mover, queued := open(t, url), open(t, url), open(t, url)
	gate, finish := holdCommitOpen(t, running, url)
	retired := inBackground(func() error {
		return mover.RetireTo(t.Context(), eventstore.Standing{Stage: eventstore.StageLive}, "next")
	})
	gate.awaitWaiting(2)
	late := inBackground(func() []error { return queued.Append(t.Context(), add("a", 0, "late")) })
	gate.awaitWaiting(3)
	finish()
	must(t, retired())
	wantErrors(t, late(), eventstore.ErrNotLive)
	wantErrors(t, running.Append(t.Context(), add("a", 0, "x"), add("b", 0)), eventstore.ErrNotLive, eventstore.ErrNotLive)
	wantLog(t, mover, "first")
}
