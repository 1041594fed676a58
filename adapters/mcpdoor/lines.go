package mcpdoor

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/writ-kernel/writ/domain"
)

// lastAnswers is how long requests may still be answered once their client has closed its side.
const lastAnswers = 2 * time.Second

// lines is MCP's stdio framing. The SDK's ends the session at the first bad line;
// this one answers it and goes on.
type lines struct {
	incoming chan line

	writing sync.Mutex
	out     io.Writer
}

type line struct {
	data    []byte
	message jsonrpc.Message
	err     error
}

// newLines reads until the input or the context ends. A read under way cannot be interrupted.
func newLines(ctx context.Context, in io.Reader, out io.Writer) *lines {
	l := &lines{incoming: make(chan line), out: out}
	go func() {
		reader := bufio.NewReaderSize(in, 64<<10)
		for next := (line{}); next.err == nil; {
			next = l.read(reader)
			select {
			case l.incoming <- next:
			case <-ctx.Done():
				return
			}
		}
	}()
	return l
}

// next returns the next good message, or io.EOF at the end of the input or the context.
func (l *lines) next(ctx context.Context) line {
	select {
	case next := <-l.incoming:
		return next
	case <-ctx.Done():
		return line{err: io.EOF}
	}
}

func (l *lines) read(reader *bufio.Reader) line {
	for {
		data, tail, err := readLine(reader)
		var refusal *jsonrpc.Response
		switch {
		case tail != nil:
			refusal = tooLarge(data, tail)
		case len(data) > 0:
			var message jsonrpc.Message
			if message, refusal = decode(data); refusal == nil {
				return line{data: data, message: message}
			}
		}
		if refusal != nil {
			if err := l.send(refusal); err != nil {
				return line{err: err}
			}
		}
		if err != nil {
			return line{err: err}
		}
	}
}

// readLine gives a line without its end; or, of one past the limit, its start and its tail.
func readLine(reader *bufio.Reader) (data, tail []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = reader.ReadSlice('\n')
		if tail != nil {
			tail = append(tail[max(0, len(tail)-endBytes):], piece...)
		} else if data = append(data, piece...); len(bytes.TrimRight(data, "\r\n")) > domain.MaxRequestBytes {
			tail = data
		}
	}
	return bytes.TrimSpace(data), tail, err
}

func (l *lines) send(message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return l.write(data)
}

func (l *lines) write(data []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if _, err := l.out.Write(append(data, '\n')); err != nil {
		return err
	}
	if buffered, ok := l.out.(interface{ Flush() error }); ok {
		return buffered.Flush()
	}
	return nil
}
