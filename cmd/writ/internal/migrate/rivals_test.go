package migrate_test

import (
	"context"
	"testing"

	"github.com/writ-kernel/writ/cmd/writ/internal/migrate"
	"github.com/writ-kernel/writ/eventstore"
)

// overtaken is a store that lets something else happen just before it is retired.
type overtaken struct {
	eventstore.Movable
	first func() error
}

func (s overtaken) RetireTo(ctx context.Context, was eventstore.Standing, successor string) error {
	if err := s.first(); err != nil {
		return err
	}
	return s.Movable.RetireTo(ctx, was, successor)
}

// unfinishedMove returns a retired source and its successor, which has the whole log and is not yet live.
func unfinishedMove(t *testing.T) (source, successor eventstore.Movable) {
	source, successor = withLog(t, newMemory(t)), newMemory(t)
	failing := tampering{successor, func(r []eventstore.Stored) ([]eventstore.Stored, error) { return r, errFault }}
	wantError(t, run(t, migrate.Move{Source: source, Target: failing}), errFault)
	return source, successor
}

func TestOfTwoMovesAtOnceOnlyOneFillsItsTarget(t *testing.T) {
	source, winner, loser := withLog(t, newSQLite(t)), newMemory(t), newMemory(t)
	raced := overtaken{source, func() error { return run(t, migrate.Move{Source: source, Target: winner}) }}
	wantError(t, run(t, migrate.Move{Source: raced, Target: loser}), migrate.ErrPromised)
	wantMoved(t, source, winner)
	wantStage(t, loser, filling)
	if got := logOf(t, loser); len(got) > 0 {
		t.Errorf("the loser holds %v", got)
	}
}

func TestAMoveThatDiedBeforeRetiringCannotResumeOnceTheLogHasGone(t *testing.T) {
	source, stale, successor := withLog(t, newSQLite(t)), newMemory(t), newMemory(t)
	dying := overtaken{source, func() error { return errFault }}
	wantError(t, run(t, migrate.Move{Source: dying, Target: stale}), errFault)
	wantError(t, run(t, migrate.Move{Source: source, Target: successor}), nil)

	wantError(t, run(t, migrate.Move{Source: source, Target: stale}), migrate.ErrPromised)
	wantRefusal(t, migrate.Move{Source: source, Target: newMemory(t), Abandoned: stale}, "not the unfinished target")
	wantStage(t, stale, filling)
	wantMoved(t, source, successor)
}

func TestASuccessorThatGoesLiveAtTheLastMomentIsNotGivenUp(t *testing.T) {
	source, first := unfinishedMove(t)
	second := newMemory(t)
	raced := overtaken{first, func() error { return run(t, migrate.Move{Source: source, Target: first}) }}
	if run(t, migrate.Move{Source: source, Target: second, Abandoned: raced}) == nil {
		t.Fatal("a live store was given up")
	}
	wantMoved(t, source, first)
	wantStage(t, second, filling)

	wantError(t, run(t, migrate.Move{Source: first, Target: newMemory(t)}), nil)
	wantRefusal(t, migrate.Move{Source: source, Target: second, Abandoned: first}, "went live there")
}

func TestATargetThatIsReplacedDuringItsMoveNeverGoesLive(t *testing.T) {
	for name, lost := range map[string]bool{"given up": false, "taken for lost": true} {
		t.Run(name, func(t *testing.T) {
			source, first := unfinishedMove(t)
			rival := migrate.Move{Source: source, Target: newMemory(t), EarlierTargetLost: lost}
			want := filling
			if !lost {
				rival.Abandoned, want = first, retired
			}
			replace := func(progress migrate.Progress) {
				if progress.Step == migrate.StepVerify {
					wantError(t, run(t, rival), nil)
				}
			}
			wantError(t, run(t, migrate.Move{Source: source, Target: first, Report: replace}), migrate.ErrPromised)
			wantStage(t, first, want)
			wantMoved(t, source, rival.Target)
		})
	}
}

func TestGivingUpResumesAfterAFaultAtAnyStep(t *testing.T) {
	for step := 0; ; step++ {
		source, first := unfinishedMove(t)
		second, fault := newMemory(t), &faults{left: step / 2, lands: step%2 == 1}
		err := run(t, migrate.Move{Source: faulty{source, fault, 4}, Target: faulty{second, fault, 4}, Abandoned: faulty{first, fault, 4}})
		if fault.left >= 0 {
			wantError(t, err, nil)
			return
		}
		wantError(t, err, errFault)
		if must(source.Standing(t.Context())).Successor != first.ID() {
			wantStage(t, first, retired)
		}
		wantError(t, run(t, migrate.Move{Source: source, Target: second, Abandoned: first}), nil)
		wantMoved(t, source, second)
	}
}
