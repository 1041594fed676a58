package migrate_test

import (
	"strings"
	"testing"

	"github.com/writ-kernel/writ/cmd/writ/internal/migrate"
	"github.com/writ-kernel/writ/eventstore"
)

func wantRefusal(t *testing.T, move migrate.Move, cause string) {
	t.Helper()
	source, target := stageOf(t, move.Source), stageOf(t, move.Target)
	if err := run(t, move); err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("error %v, want %q", err, cause)
	}
	wantStage(t, move.Source, source)
	wantStage(t, move.Target, target)
}

func fillingFrom(t *testing.T, origin string, records ...eventstore.Stored) eventstore.Movable {
	store := newMemory(t)
	wantError(t, store.BeginFill(t.Context(), origin), nil)
	wantError(t, store.Fill(t.Context(), records), nil)
	return store
}

func TestAMoveThatCannotWorkLeavesTheSourceLive(t *testing.T) {
	source, closed := withLog(t, newMemory(t)), newMemory(t)
	wantError(t, closed.RetireTo(t.Context(), eventstore.Standing{Stage: live}, "next"), nil)
	// These two are what a source meets whose files were put back from before a move.
	diverged := fillingFrom(t, source.ID(), eventstore.Stored{Stream: "other", Version: 1})
	finished := fillingFrom(t, source.ID(), logOf(t, source)...)
	wantError(t, finished.FinishFill(t.Context()), nil)

	wantRefusal(t, migrate.Move{Source: source, Target: source}, "the source itself")
	wantRefusal(t, migrate.Move{Source: source, Target: withLog(t, newMemory(t))}, "another log")
	wantRefusal(t, migrate.Move{Source: source, Target: fillingFrom(t, "another")}, "another log")
	wantRefusal(t, migrate.Move{Source: source, Target: closed}, "target is retired")
	wantRefusal(t, migrate.Move{Source: source, Target: diverged}, "differ at event 1 of stream stream-0")
	wantRefusal(t, migrate.Move{Source: source, Target: finished}, "already has this log")
	wantRefusal(t, migrate.Move{Source: source, Target: newMemory(t), EarlierTargetLost: true}, "no earlier migration")
	wantRefusal(t, migrate.Move{Source: diverged, Target: newMemory(t)}, "itself being filled")
	wantRefusal(t, migrate.Move{Source: newMemory(t), Target: newMemory(t)}, "no events")
}

func TestARetiredSourceMovesElsewhereOnlyOnceItsTargetIsGivenUp(t *testing.T) {
	source, second, third := withLog(t, newSQLite(t)), newSQLite(t), newMemory(t)
	small := tampering{newMemory(t), func(r []eventstore.Stored) ([]eventstore.Stored, error) { return r[:3], eventstore.ErrTooLarge }}
	wantError(t, run(t, migrate.Move{Source: source, Target: small}), eventstore.ErrTooLarge)

	wantError(t, run(t, migrate.Move{Source: source, Target: second}), migrate.ErrPromised)
	wantRefusal(t, migrate.Move{Source: source, Target: second, Abandoned: third}, "not the unfinished target")
	wantRefusal(t, migrate.Move{Source: source, Target: small, Abandoned: small}, "not the unfinished target")
	interrupted := tampering{second, func(r []eventstore.Stored) ([]eventstore.Stored, error) { return r[:1], errFault }}
	wantError(t, run(t, migrate.Move{Source: source, Target: interrupted, Abandoned: small}), errFault)
	wantError(t, run(t, migrate.Move{Source: source, Target: second, Abandoned: small}), nil)
	wantMoved(t, source, second)

	wantRefusal(t, migrate.Move{Source: source, Target: small.Movable}, "target is retired")
	wantRefusal(t, migrate.Move{Source: source, Target: third, Abandoned: small}, "not the unfinished target")
	wantRefusal(t, migrate.Move{Source: source, Target: third, Abandoned: second}, "the log went live there")
	wantRefusal(t, migrate.Move{Source: small.Movable, Target: third, EarlierTargetLost: true}, "was given up")
	wantStage(t, second, live)
	wantError(t, run(t, migrate.Move{Source: source, Target: third, EarlierTargetLost: true}), nil)
	wantMoved(t, source, third)
}
