package conformance

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/writ-kernel/writ/eventstore"
)

func bytesComeBackUnchanged(s subject) {
	records := []eventstore.Record{
		{Type: "Spaced", Data: []byte(`{"b": 12.50,  "a":9007199254740993, "a":"\u0000"}`)},
		{Type: "Binary.v2", Data: []byte{0, 0xff, 0xfe, '\'', 0}},
		{Type: "Empty", Data: []byte{}},
		{Type: "Nil"},
		{Type: "Large", Data: bytes.Repeat([]byte("0123456789abcdef"), 32<<10)},
	}
	s.lands(eventstore.Write{Stream: "a", Records: records})
	same := func(got eventstore.Stored, want eventstore.Record) bool {
		return got.Type == want.Type && bytes.Equal(got.Data, want.Data)
	}
	if !slices.EqualFunc(s.stream("a"), records, same) {
		s.Error("ReadStream changed the records")
	}
	if !slices.EqualFunc(s.log(10), records, same) {
		s.Error("ReadLog changed the records")
	}
}

func callersCannotAlterTheLog(s subject) {
	written := write("a", 0, "original")
	s.lands(written)
	clear(written.Records[0].Data)
	clear(s.stream("a")[0].Data)
	clear(s.log(1)[0].Data)
	s.holds("a", "original")
}

func streamIsReadInPart(s subject) {
	s.lands(write("a", 0, "1", "2"), write("a-other", 0, "x"), write("A", 0, "y"), write("a", 2, "3", "4"))
	for _, test := range []struct {
		after  eventstore.Version
		newest int
		want   []string
	}{
		{0, 0, []string{"1", "2", "3", "4"}},
		{1, 0, []string{"2", "3", "4"}},
		{4, 0, nil},
		{9, 0, nil},
		{0, 1, []string{"4"}},
		{0, 3, []string{"2", "3", "4"}},
		{0, 9, []string{"1", "2", "3", "4"}},
		{2, 3, []string{"3", "4"}},
		{4, 1, nil},
	} {
		records, err := s.store.ReadStream(s.Context(), "a", test.after, test.newest)
		s.check(err)
		if got := textsOf(records); !slices.Equal(got, test.want) {
			s.Errorf("after %d, newest %d: got %q, want %q", test.after, test.newest, got, test.want)
		}
	}
}

func logIsReadInPages(s subject) {
	s.lands(write("b", 0, "1", "2"), write("a", 0, "3"))
	s.lands(write("b", 2, "4"), write("a", 1, "5"))
	a, b := s.stream("a"), s.stream("b")
	want := []eventstore.Stored{b[0], b[1], a[0], b[2], a[1]}
	for _, limit := range []int{1, 2, 5, 100} {
		if got := s.log(limit); !reflect.DeepEqual(got, want) {
			s.Errorf("pages of %d give %v, want %v", limit, got, want)
		}
	}
}

func headIsTheLastPosition(s subject) {
	if head := s.head(); head != 0 {
		s.Fatalf("an empty log's head is %d", head)
	}
	s.lands(write("a", 0, "1"), write("b", 0, "2", "3"))
	s.conflicts(write("a", 0, "x"))
	if head, last := s.head(), s.stream("b")[1].Position; head != last {
		s.Fatalf("the head is %d, and the last record is at %d", head, last)
	}
}
