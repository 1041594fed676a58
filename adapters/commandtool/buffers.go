package commandtool

import "strings"

// maxTailBytes leaves room for the rest of a failure's message.
const maxTailBytes = 2048

// cappedBuffer keeps everything up to its limit, and nothing once that is passed.
// It never fails, since a closed pipe would kill the program in mid-effect.
type cappedBuffer struct {
	limit      int
	data       []byte
	overflowed bool
}

func (b *cappedBuffer) Write(chunk []byte) (int, error) {
	if b.overflowed || len(b.data)+len(chunk) > b.limit {
		b.data, b.overflowed = nil, true
	} else {
		b.data = append(b.data, chunk...)
	}
	return len(chunk), nil
}

// tailBuffer keeps the end of what it is given, where programs say what went wrong.
type tailBuffer struct{ data []byte }

func (b *tailBuffer) Write(chunk []byte) (int, error) {
	b.data = append(b.data, chunk...)
	if excess := len(b.data) - maxTailBytes; excess > 0 {
		b.data = append(b.data[:0], b.data[excess:]...)
	}
	return len(chunk), nil
}

func (b *tailBuffer) text() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(b.data), "?"))
}
