package projections_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/projections"
)

// changesAfter reads a feed to the log's end.
func (r *rig) changesAfter(views *projections.Views, after projections.Place) (told []string, places []projections.Place) {
	feed := must(views.Follow(r.t.Context(), &after))
	for head := must(r.store.Head(r.t.Context())); feed.Place().Position < head; {
		for _, change := range must(feed.Next(r.t.Context(), 0)) {
			told = append(told, fmt.Sprint(r.keys[change.Transaction.ID()], " ", change.Transaction.Status(), " ", change.Asked))
			places = append(places, change.Place)
		}
	}
	return told, places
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
	told, places := r.changesAfter(r.Views, projections.Place{})
	if !slices.Equal(told, want) {
		t.Fatalf("the feed told\n%q, want\n%q", told, want)
	}
	slow := r.open(filepath.Join(t.TempDir(), "slow.db"), &trickle{Store: r.store})
	for i, place := range places {
		if rest, _ := r.changesAfter(slow, place); !slices.Equal(rest, want[i+1:]) {
			t.Errorf("after %v the feed told %q, want %q", place, rest, want[i+1:])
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
	})
}

func TestAFeedGoesOnFromNoPlaceOfAnotherLog(t *testing.T) {
	r := newRig(t)
	r.call(agent, "k", "deny")
	end := must(r.Follow(t.Context(), nil)).Place()
	for _, place := range []projections.Place{
		{Store: end.Store, Position: end.Position + 1}, {Store: "another", Position: end.Position}, {Store: "another"}, {Position: 1},
	} {
		if _, err := r.Follow(t.Context(), &place); !errors.Is(err, projections.ErrForeignPlace) {
			t.Errorf("%v gave %v", place, err)
		}
	}
}
