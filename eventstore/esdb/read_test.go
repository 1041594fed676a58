package esdb_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

func TestLogsShareAServerWithOtherApplications(t *testing.T) {
	server := standin.Start(t, standin.Options{})
	noise := func() {
		for range 700 {
			server.Add("orders-1", "Placed", "theirs")
		}
	}
	noise()
	one, other := open(t, server.URL()+"&log=a"), open(t, server.URL()+"&log=a-2")
	noise()
	if head := one.head(); head != 0 {
		t.Fatalf("an empty log's head is %d", head)
	}
	one.lands(write("s", 0, "1"))
	noise()
	other.lands(write("s", 0, "other"))
	one.lands(write("s", 1, "2"))
	noise()
	one.holds("1", "2")
	other.holds("other")
	later := open(t, server.URL()+"&log=a")
	if head, last := later.head(), one.after(0)[1].Position; head != last || later.ID() != one.ID() || other.ID() == one.ID() {
		t.Fatalf("the head is %d, not %d, or the ids are wrong: %s, %s, %s", head, last, one.ID(), later.ID(), other.ID())
	}

	before := server.Served()
	if rest := later.after(later.head()); len(rest) > 0 || server.Served()-before > 10 {
		t.Fatalf("the log's end gave %d records, and cost %d events to find again", len(rest), server.Served()-before)
	}
}

func TestTheLogIsReadAfterAnyNumber(t *testing.T) {
	store := open(t, standin.FreshLog(t))
	store.lands(write("a", 0, "1", "2"), write("b", 0), write("b", 0, "3"))
	all := store.after(0)
	for i, record := range all {
		for position, want := range map[eventstore.Position][]eventstore.Stored{
			record.Position - 1: all[i:], record.Position: all[i+1:], record.Position + 1: all[i+1:], 1: all, math.MaxUint64: nil,
		} {
			if got := textsOf(store.after(position)); !slices.Equal(got, textsOf(want)) {
				t.Errorf("after %d: got %q, want %q", position, got, textsOf(want))
			}
		}
	}
}

func TestALongStreamIsReadWhole(t *testing.T) {
	store := open(t, standin.FreshLog(t))
	texts := make([]string, 1024)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	store.lands(write("a", 0, texts...))
	store.holds(texts...)
	for _, test := range []struct{ after, newest, from int }{
		{0, 0, 0}, {100, 0, 100}, {0, 600, 424}, {0, 5000, 0}, {511, 5000, 511}, {512, 5000, 512},
	} {
		records, err := store.ReadStream(t.Context(), "a", eventstore.Version(test.after), test.newest)
		check(t, err)
		if !slices.Equal(textsOf(records), texts[test.from:]) {
			t.Errorf("%+v gave %d records", test, len(records))
		}
	}
}
