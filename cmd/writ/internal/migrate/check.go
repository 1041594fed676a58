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
	errSourceEmpty   = errors.New("the source has no events, so there is nothing to move")
	errTargetRetired = errors.New("the target is retired, and can never take a log again; name an empty store")
	errBothLive      = errors.New("the target already has this log, and yet the source is live, as a restored copy would be; use only the target")
	errNotRetired    = errors.New("the source is live, so there is no earlier migration to give up")

	errNotAbandonable = errors.New("the store to give up is not an unfinished target of this source")
	errCompleted      = errors.New("the migration to the store to give up was completed, and the log is live there; migrate from that store")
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

// check changes nothing. It refuses a move that cannot work or could leave two live logs, and spots one that is complete.
func (m Move) check(ctx context.Context) (complete bool, err error) {
	source, err := see(ctx, m.Source)
	if err != nil {
		return false, err
	}
	target, err := see(ctx, m.Target)
	if err != nil {
		return false, err
	}
	retired, ours := source.Stage == eventstore.StageRetired, target.Origin == m.Source.ID()
	switch {
	case m.Source.ID() == m.Target.ID():
		return false, errSameStore
	case source.Stage == eventstore.StageFilling:
		return false, errSourceFilling
	case source.empty:
		return false, errSourceEmpty
	case target.Stage == eventstore.StageRetired:
		return false, errTargetRetired
	case !ours && (target.Stage == eventstore.StageFilling || !target.empty):
		return false, fmt.Errorf("the target: %w; name an empty one", eventstore.ErrOccupied)
	case ours && target.Stage == eventstore.StageLive && !retired:
		return false, errBothLive
	case ours && target.Stage == eventstore.StageLive:
		return true, nil
	case !retired && (m.Abandoned != nil || m.EarlierTargetLost):
		return false, errNotRetired
	case m.Abandoned != nil:
		return false, m.checkAbandoned(ctx, ours)
	case retired && !ours && !m.EarlierTargetLost:
		return false, ErrPromised
	default:
		return false, nil
	}
}

// checkAbandoned takes a retired store only when resuming: otherwise the log may have moved on from it, or gone to a third.
func (m Move) checkAbandoned(ctx context.Context, resuming bool) error {
	abandoned, err := m.Abandoned.Standing(ctx)
	switch {
	case err != nil:
		return err
	case abandoned.Origin != m.Source.ID(), m.Abandoned.ID() == m.Target.ID():
		return errNotAbandonable
	case abandoned.Stage == eventstore.StageLive:
		return errCompleted
	case abandoned.Stage == eventstore.StageRetired && !resuming:
		return errNotAbandonable
	default:
		return nil
	}
}
