package mcptool

import (
	"bufio"
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdioConn is a connection to a child. Unlike the SDK's, it outlives a line that
// is too long or no message, and a child that stops reading holds no caller.
type stdioConn struct {
	child *child
	lines *bufio.Reader
	// turn is held while a line is being written.
	turn chan struct{}

	mu      sync.Mutex
	waiting map[jsonrpc.ID]*exchange
	// limit is the largest that any exchange has asked for, since a line may name its request last.
	limit int
}

func newStdioConn(c *child) *stdioConn {
	return &stdioConn{
		child:   c,
		lines:   bufio.NewReaderSize(c.stdout, 64<<10),
		turn:    make(chan struct{}, 1),
		waiting: map[jsonrpc.ID]*exchange{},
		limit:   maxListBytes,
	}
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return "" }

func (c *stdioConn) Close() error {
	c.child.askToExit()
	return nil
}

func (c *stdioConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line := frame{limit: c.lineLimit}
		if err := line.addLine(c.lines); err != nil {
			return nil, err
		}
		switch message := line.decode().(type) {
		case *jsonrpc.Response:
			if e := c.take(message.ID); e != nil {
				message, _ = e.answer(message, line.outlined())
			}
			return message, nil
		case *jsonrpc.Request:
			if heeded(message) && !line.outlined() {
				return message, nil
			}
		default:
			c.child.log.add("stdout", line.whole)
		}
	}
}

func (c *stdioConn) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	e, err := c.expect(ctx, message)
	if err != nil {
		<-c.turn
		return err
	}
	// A line once begun is finished, even if its caller leaves: half of one would spoil the next.
	written := make(chan error, 1)
	go func() {
		defer func() { <-c.turn }()
		n, err := c.child.stdin.Write(append(line, '\n'))
		if n == 0 && e != nil {
			e.update(func(r *report) { r.sent = false })
		}
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// expect begins the exchange of a request that has one, and keeps it until the context ends.
func (c *stdioConn) expect(ctx context.Context, message jsonrpc.Message) (*exchange, error) {
	e := exchangeIn(ctx)
	request, ok := message.(*jsonrpc.Request)
	if e == nil || !ok || !request.IsCall() {
		return nil, ctx.Err()
	}
	if err := e.begin(ctx, request.ID); err != nil {
		return nil, err
	}
	id := request.ID
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[id], c.limit = e, max(c.limit, e.limit)
	context.AfterFunc(ctx, func() { c.take(id) })
	return e, nil
}

func (c *stdioConn) take(id jsonrpc.ID) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.waiting[id]
	delete(c.waiting, id)
	return e
}

func (c *stdioConn) lineLimit() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.limit + envelopeBytes
}
