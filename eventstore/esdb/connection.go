package esdb

import (
	"context"
	"sync"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/metadata"
)

// redirects bounds how often a new client is sent on to another leader.
const redirects = 3

// connection keeps a working client. One client does not last: after a failed
// discovery it is closed for good, and a failed read does not make it look for another node.
type connection struct {
	life   context.Context
	config *client.Configuration
	// greet is each new client's first call, and the others wait for it.
	greet func(context.Context, *client.Client) error

	mu      sync.Mutex
	current *link
}

// link is one client, until it is abandoned.
type link struct {
	client  *client.Client
	greeted chan struct{}
	life    context.Context
	abandon context.CancelCauseFunc
	calls   sync.WaitGroup
}

// operation is a call on the client. It may outlive its caller, so it shares no variable with it.
type operation[T any] func(context.Context, *client.Client) (T, error)

func (c *connection) deadline() time.Duration { return *c.config.DefaultDeadline }

// acquire counts a call on the current link, or on a new one.
func (c *connection) acquire() (*link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, errClosed
	}
	if c.current == nil || c.current.life.Err() != nil {
		made, err := client.NewClient(c.config)
		if err != nil {
			return nil, err
		}
		c.current = c.start(made)
	}
	c.current.calls.Add(1)
	return c.current, nil
}

func (c *connection) start(made *client.Client) *link {
	l := &link{client: made, greeted: make(chan struct{})}
	// The client's RequiresLeader option sets this header where it is never sent.
	l.life, l.abandon = context.WithCancelCause(metadata.AppendToOutgoingContext(c.life, "requires-leader", "true"))
	l.calls.Go(func() {
		ctx, cancel := context.WithTimeout(l.life, c.deadline())
		defer cancel()
		err := c.greet(ctx, made)
		for i := 0; i < redirects && hasCode(err, client.ErrorCodeNotLeader); i++ {
			err = c.greet(ctx, made)
		}
		if err != nil {
			l.abandon(err)
			return
		}
		close(l.greeted)
	})
	context.AfterFunc(l.life, func() { c.release(l) })
	return l
}

// release closes an abandoned client after its last call, since closing makes a running call panic.
func (c *connection) release(l *link) {
	c.mu.Lock()
	if c.current == l {
		c.current = nil
	}
	c.mu.Unlock()
	l.calls.Wait()
	_ = l.client.Close()
}

// attempt runs an operation once, for up to limit if that is above 0. It runs on
// a goroutine of its own, because the client ignores its context while it looks
// for a node, and never answers the calls that waited on a search that failed.
func attempt[T any](ctx context.Context, c *connection, limit time.Duration, run operation[T]) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	l, err := c.acquire()
	if err != nil {
		return none, err
	}
	running, cancel := context.WithCancel(l.life)
	defer cancel()
	if limit > 0 {
		running, cancel = context.WithTimeout(running, limit)
		defer cancel()
	}
	var value T
	done := make(chan error, 1)
	go func() {
		defer l.calls.Done()
		select {
		case <-l.greeted:
			var err error
			value, err = run(running, l.client)
			done <- err
		case <-running.Done():
		}
	}()
	select {
	case err = <-done:
		if err == nil {
			return value, nil
		}
	case <-running.Done():
		err = context.Cause(running)
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if unreachable(err) {
		l.abandon(err)
	}
	return none, err
}
