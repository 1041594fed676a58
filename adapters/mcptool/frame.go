package mcptool

import (
	"bufio"
	"bytes"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// endlessBytes is how far past its limit a message may go before it counts as endless.
	endlessBytes = 1 << 30
	// outlineDepth reaches the members of a message's result or error.
	outlineDepth       = 2
	outlineStringBytes = 1024
)

var errEndless = errors.New("it sent a message without end")

// frame collects one JSON message in bounded memory. Past its limit it keeps an
// outline, which still tells whose answer this is and whether the tool failed.
type frame struct {
	limit   func() int
	size    int
	whole   []byte
	outline *outline
}

func (f *frame) Write(data []byte) (int, error) {
	f.size += len(data)
	if f.outline == nil && f.size > f.limit() {
		f.outline = &outline{}
		f.outline.add(f.whole)
		f.whole = nil
	}
	switch {
	case f.outline == nil:
		f.whole = append(f.whole, data...)
	case f.size-f.limit() > endlessBytes:
		return 0, errEndless
	default:
		f.outline.add(data)
	}
	return len(data), nil
}

// addLine consumes a line of any length, with its end.
func (f *frame) addLine(lines *bufio.Reader) error {
	for {
		piece, err := lines.ReadSlice('\n')
		if _, err := f.Write(piece); err != nil {
			return err
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (f *frame) outlined() bool { return f.outline != nil }

// decode returns nil for what is no JSON-RPC message.
func (f *frame) decode() jsonrpc.Message {
	data := f.whole
	if f.outlined() {
		data = f.outline.kept
	}
	message, _ := jsonrpc.DecodeMessage(bytes.TrimSpace(data))
	return message
}

// outline is JSON with its deep values and its long strings emptied.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
	text              []byte // the string being read
}

func (o *outline) add(data []byte) {
	for _, c := range data {
		switch {
		case o.inString:
			o.addToString(c)
		case c == '"':
			o.inString, o.text = true, o.text[:0]
		case c == '{' || c == '[':
			o.keep(c)
			o.depth++
		case c == '}' || c == ']':
			o.depth--
			o.keep(c)
		case c > ' ':
			o.keep(c)
		}
	}
}

func (o *outline) addToString(c byte) {
	if c != '"' || o.escaped {
		o.escaped = c == '\\' && !o.escaped
		if len(o.text) < outlineStringBytes {
			o.text = append(o.text, c)
		}
		return
	}
	o.inString = false
	o.keep('"')
	if len(o.text) < outlineStringBytes {
		o.keep(o.text...)
	}
	o.keep('"')
}

func (o *outline) keep(data ...byte) {
	if o.depth <= outlineDepth && len(o.kept) < envelopeBytes {
		o.kept = append(o.kept, data...)
	}
}
