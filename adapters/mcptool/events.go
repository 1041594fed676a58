package mcptool

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const maxFieldBytes = 4096

// eventFilter rewrites a request's server-sent events for the SDK: the answer
// goes to the exchange, and nothing oversized or malformed gets through.
type eventFilter struct {
	io.Closer
	exchange *exchange
	lines    *bufio.Reader
	out      bytes.Buffer
	err      error
}

func (f *eventFilter) Read(into []byte) (int, error) {
	for f.out.Len() == 0 {
		if f.err != nil {
			return 0, io.EOF
		}
		f.err = f.filterEvent()
	}
	return f.out.Read(into)
}

func (f *eventFilter) filterEvent() error {
	data, fields, err := f.readEvent()
	if name, named := fields["event"]; named && name != "" && name != "message" {
		data = f.exchange.newFrame()
	}
	var pass jsonrpc.Message
	switch message := data.decode().(type) {
	case *jsonrpc.Response:
		if reply, ok := f.exchange.answer(message, data.outlined()); ok {
			pass = reply
		}
	case *jsonrpc.Request:
		if heeded(message) && !data.outlined() {
			pass = message
		}
	}
	// These let the SDK resume the stream, but never from beyond an event that was cut short.
	for _, name := range []string{"id", "retry"} {
		if value, ok := fields[name]; ok && err == nil {
			fmt.Fprintf(&f.out, "%s: %s\n", name, value)
		}
	}
	if pass != nil {
		writeEvent(&f.out, pass)
	} else if f.out.Len() > 0 {
		f.out.WriteByte('\n')
	}
	return err
}

// readEvent reads up to a blank line. On an error it returns what it has.
func (f *eventFilter) readEvent() (*frame, map[string]string, error) {
	data, fields := f.exchange.newFrame(), map[string]string{}
	for {
		if f.skipDataPrefix() {
			if err := data.addLine(f.lines); err != nil {
				return data, fields, err
			}
			continue
		}
		line := frame{limit: func() int { return maxFieldBytes }}
		if err := line.addLine(f.lines); err != nil {
			return data, fields, err
		}
		if !line.outlined() && len(bytes.TrimSpace(line.whole)) == 0 {
			return data, fields, nil
		}
		switch name, value, _ := bytes.Cut(line.whole, []byte(":")); string(name) {
		case "event", "id", "retry":
			fields[string(name)] = string(bytes.TrimSpace(value))
		}
	}
}

// skipDataPrefix looks no further than the line's end, where a quiet stream would hold it.
func (f *eventFilter) skipDataPrefix() bool {
	const prefix = "data:"
	for n := 1; n <= len(prefix); n++ {
		if start, _ := f.lines.Peek(n); string(start) != prefix[:n] {
			return false
		}
	}
	_, _ = f.lines.Discard(len(prefix))
	return true
}

func writeEvent(out *bytes.Buffer, message jsonrpc.Message) {
	data, _ := jsonrpc.EncodeMessage(message) // it was decoded, so it encodes
	fmt.Fprintf(out, "data: %s\n\n", data)
}
