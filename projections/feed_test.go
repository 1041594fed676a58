package projections_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/projections"
)

// changesAfter reads a feed to the log's end.
func (r *rig) changesAfter(views *projections.Views, after eventstore.Position) (told []string, positions []eventstore.Position) {
	feed := must(views.Follow(r.t.Context(), &after))
	for head := must(r.store.Head(r.t.Context())); feed.Position() < head; {
		for _, change := range must(feed.Next(r.t.Context(), 0)) {
			told = append(told, fmt.Sprint(r.keys[change.Transaction.ID()], " ", change.Transaction.Status(), " ", change.Asked))
			positions = append(positions, change.Position)
		}
	}
	return told, positions
}

func TestAFeedTellsTheSameChangesFromAnyPositionAndInAnyPages(t *testing.T) {
	r := newRig(t)
	r.busyDay()
	r.call(agent, "e", "deny")
	r.call(agent, "e", "deny")
	want := []string{
		"a pending_approval true", "b sealed false", "b in_flight false", "b unknown false", "c pending_approval true", "d blocked false",
		"a blocked false", "b blocked false", "c approved false", "a pending_approval true",
		"b sealed false", "b in_flight false", "b failed false", "d sealed false", "d in_flight false", "d executed false",
		"e blocked false", "e blocked false",
	}
	told, positions := r.changesAfter(r.Views, 0)
	if !slices.Equal(told, want) {
		t.Fatalf("the feed told\n%q, want\n%q", told, want)
	}
	slow := r.open(filepath.Join(t.TempDir(), "slow.db"), &trickle{Store: r.store})
	for i, position := range positions {
		if rest, _ := r.changesAfter(slow, position); !slices.Equal(rest, want[i+1:]) {
			t.Errorf("after %d the feed told %q, want %q", position, rest, want[i+1:])
		}
	}
}

func TestAFeedStartsNowAndWaitsNoLongerThanItsPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.call(agent, "before", "deny")
		feed := must(r.Follow(t.Context(), nil))
		if changes, err := feed.Next(t.Context(), time.Minute); err != nil || len(changes) > 0 {
			t.Errorf("an idle feed gave %v, %v", changes, err)
		}
		time.AfterFunc(time.Second, func() { r.call(agent, "after", "ask") })
		if changes := must(feed.Next(t.Context(), time.Minute)); len(changes) != 1 || !changes[0].Asked {
			t.Errorf("the feed gave %v, want the ask", changes)
		}
		if _, err := r.Follow(t.Context(), new(feed.Position()+1)); !errors.Is(err, domain.ErrInvalid) {
			t.Errorf("a position past the log's end gave %v", err)
		}
	})
}
