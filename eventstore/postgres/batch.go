package postgres

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/writ-kernel/writ/eventstore"
)

const (
	// maxBatchBytes stays well inside the gigabyte that one message to the server can hold.
	maxBatchBytes = 256 << 20
	// maxNameBytes stays inside what an index entry can hold.
	maxNameBytes = 2000
)

var errNotText = errors.New("a stream's name or a record's type is not UTF-8 text without NUL")

// columns is a batch as the arguments of writ_append, whose indexes count from 1.
// It leaves out the appends that fail whatever the log holds.
type columns struct {
	places []int32 // Of each append of the batch among those that are sent, or 0.
	slots  map[string]int32
	size   int

	streams                     []string
	baseEnds, bases             []int32
	checkEnds, checkSlots       []int32
	checkExpected, checkReached []int64
	recordAppends, recordSlots  []int32
	recordVersions              []int64
	recordTypes                 []string
	recordData                  [][]byte
}

// span is the versions at which one append finds and leaves a stream.
type span struct {
	stream            string
	expected, reached eventstore.Version
}

func layOut(batch []eventstore.Append) (*columns, []error) {
	c := &columns{places: make([]int32, len(batch)), slots: make(map[string]int32, len(batch))}
	errs := make([]error, len(batch))
	for i, next := range batch {
		errs[i] = c.add(i, next)
	}
	return c, errs
}

func (c *columns) add(index int, next eventstore.Append) error {
	spans, consistent := spansOf(next.Writes)
	if !consistent || slices.ContainsFunc(next.After, func(base int) bool { return base < 0 || base >= index || c.places[base] == 0 }) {
		return eventstore.ErrConflict
	}
	if err := c.admit(next.Writes); err != nil {
		return err
	}
	for _, base := range next.After {
		c.bases = append(c.bases, c.places[base])
	}
	for _, span := range spans {
		c.checkSlots = append(c.checkSlots, c.slot(span.stream))
		c.checkExpected = append(c.checkExpected, int64(span.expected))
		c.checkReached = append(c.checkReached, int64(span.reached))
	}
	c.baseEnds = append(c.baseEnds, int32(len(c.bases)))
	c.checkEnds = append(c.checkEnds, int32(len(c.checkSlots)))
	c.places[index] = int32(len(c.checkEnds))
	for _, write := range next.Writes {
		for i, record := range write.Records {
			c.recordAppends = append(c.recordAppends, c.places[index])
			c.recordSlots = append(c.recordSlots, c.slot(write.Stream))
			c.recordVersions = append(c.recordVersions, int64(write.Expected)+int64(i)+1)
			c.recordTypes = append(c.recordTypes, record.Type)
			c.recordData = append(c.recordData, record.Data)
		}
	}
	return nil
}

// spansOf reports false where a write expects another version than the earlier ones leave.
func spansOf(writes []eventstore.Write) (spans []span, consistent bool) {
	seen := map[string]int{}
	for _, write := range writes {
		i, known := seen[write.Stream]
		if !known {
			i, seen[write.Stream] = len(spans), len(spans)
			spans = append(spans, span{write.Stream, write.Expected, write.Expected})
		}
		if write.Expected != spans[i].reached || write.Expected > math.MaxInt64 {
			return nil, false
		}
		spans[i].reached += eventstore.Version(len(write.Records))
	}
	return spans, true
}

// admit refuses one append for what the server would refuse the whole batch.
func (c *columns) admit(writes []eventstore.Write) error {
	size := c.size
	for _, write := range writes {
		if len(write.Stream) > maxNameBytes {
			return eventstore.ErrTooLarge
		}
		if !isText(write.Stream) {
			return errNotText
		}
		for _, record := range write.Records {
			if !isText(record.Type) {
				return errNotText
			}
			size += len(record.Type) + len(record.Data)
		}
	}
	if size > maxBatchBytes {
		return eventstore.ErrTooLarge
	}
	c.size = size
	return nil
}

func isText(name string) bool { return utf8.ValidString(name) && !strings.ContainsRune(name, 0) }

func (c *columns) slot(stream string) int32 {
	if c.slots[stream] == 0 {
		c.streams = append(c.streams, stream)
		c.slots[stream] = int32(len(c.streams))
	}
	return c.slots[stream]
}
