package migrate

import (
	"context"
	"errors"
	"fmt"

	"github.com/writ-kernel/writ/eventstore"
)

// ErrPromised is a retired source whose log was bound for another target, where it may be live by now.
var ErrPromised = errors.New("the source was retired by a migration to another target")

var (
	errSameStore     = errors.New("the target is the source itself, or a copy of its files")
	errSourceFilling = errors.New("the source is itself being filled, and is not yet the whole log")
	errSourceGivenUp = errors.New("the source is a target that was given up, and may not be the whole log")
	errSourceEmpty   = errors.New("the source has no events, so there is nothing to move")
	errTargetRetired = errors.New("the target is retired, and can never take a log again; name an empty store")
	errBothLive      = errors.New("the target already has this log, and yet the source is live or was retired to another; only one copy may take calls")
	errNotRetired    = errors.New("the source is live, so there is no earlier migration to give up")

	errNotAbandonable = errors.New("the store to give up is not the unfinished target that the source was retired to")
	errCompleted      = errors.New("the migration to the store to give up was completed, so the log went live there; migrate from that store")
)

// sight is a store as it is before the move.
type sight struct {
	eventstore.Standing
	empty bool
}

func see(ctx context.Context, store eventstore.Movable) (sight, error) {
	standing, err := store.Standing(ctx)
	if err != nil {
		return sight{}, err
	}
	head, err := store.Head(ctx)
	return sight{standing, head == 0}, err
}

// plan is what check found.
type plan struct {
	// source is the standing that the move was allowed on, and the only one that it may replace.
	source   eventstore.Standing
	complete bool
}

// check changes nothing. It refuses a move that cannot work or could leave two live logs, and spots one that is complete.
func (m Move) check(ctx context.Context) (plan, error) {
	source, err := see(ctx, m.Source)
	if err != nil {
		return plan{}, err
	}
	target, err := see(ctx, m.Target)
	if err != nil {
		return plan{}, err
	}
	found := plan{source: source.Standing}
	retired, ours := source.Stage == eventstore.StageRetired, target.Origin == m.Source.ID()
	chosen := ours && source.Successor == m.Target.ID()
	switch {
	case m.Source.ID() == m.Target.ID():
		err = errSameStore
	case source.Stage == eventstore.StageFilling:
		err = errSourceFilling
	case retired && source.Successor == "":
		err = errSourceGivenUp
	case source.empty:
		err = errSourceEmpty
	case target.Stage == eventstore.StageRetired:
		err = errTargetRetired
	case !ours && (target.Stage == eventstore.StageFilling || !target.empty):
		err = fmt.Errorf("the target: %w; name an empty one", eventstore.ErrOccupied)
	case chosen:
		found.complete = target.Stage == eventstore.StageLive
		if !found.complete && m.Abandoned != nil {
			err = m.checkGivenUp(ctx)
		}
	case ours && target.Stage == eventstore.StageLive:
		err = errBothLive
	case !retired && (m.Abandoned != nil || m.EarlierTargetLost):
		err = errNotRetired
	case m.Abandoned != nil:
		err = m.checkAbandoned(ctx, source.Successor)
	case retired && !m.EarlierTargetLost:
		err = ErrPromised
	}
	return found, err
}

// checkAbandoned spares the target a claim that would come to nothing. The retirement itself decides.
func (m Move) checkAbandoned(ctx context.Context, successor string) error {
	abandoned, err := m.Abandoned.Standing(ctx)
	switch {
	case err != nil:
		return err
	case m.Abandoned.ID() != successor, abandoned.Origin != m.Source.ID():
		return errNotAbandonable
	case abandoned.Stage == eventstore.StageLive, abandoned.Successor != "":
		return errCompleted
	default:
		return nil
	}
}

// checkGivenUp lets the command that replaced the successor be repeated.
func (m Move) checkGivenUp(ctx context.Context) error {
	abandoned, err := m.Abandoned.Standing(ctx)
	if err == nil && abandoned != (eventstore.Standing{Stage: eventstore.StageRetired, Origin: m.Source.ID()}) {
		return errNotAbandonable
	}
	return err
}
