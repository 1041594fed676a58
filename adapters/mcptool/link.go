package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	startTimeout = 30 * time.Second
	// closeGrace is how long a server has to end in good order.
	closeGrace = 2 * time.Second
	// quietSession is how long an HTTP session goes unused before it is tested ahead of a call.
	quietSession = 10 * time.Second
	pingTimeout  = 2 * time.Second
	// handshakeRevision is the newest revision that opens with initialize.
	handshakeRevision = "2025-11-25"
)

// link is one MCP session with the server.
type link struct {
	session *mcp.ClientSession
	// usable ends when no new call should take the link. Calls under way go on.
	usable context.Context
	retire context.CancelCauseFunc
	// stale signals that the server's tools have changed.
	stale    chan struct{}
	lastUsed atomic.Pointer[time.Time]
}

// connect opens a link and learns the server's tools.
func (s *Server) connect() (*link, error) {
	l, err := s.open("")
	if err != nil && len(s.config.Argv) > 0 && s.life.Err() == nil {
		// Some older servers exit or fall silent when the first request is not initialize.
		l, err = s.open(handshakeRevision)
	}
	if err != nil {
		return nil, err
	}
	if err := s.listTools(l); err != nil {
		l.retire(err)
		return nil, err
	}
	return l, nil
}

func (s *Server) open(revision string) (*link, error) {
	l := &link{stale: make(chan struct{}, 1)}
	l.usable, l.retire = context.WithCancelCause(s.life)
	l.lastUsed.Store(new(time.Now()))
	transport, release, err := s.transport(l)
	if err != nil {
		l.retire(err)
		return nil, err
	}
	timer := time.AfterFunc(startTimeout, func() { l.retire(fmt.Errorf("no answer within %v", startTimeout)) })
	defer timer.Stop()

	opened, closed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(closed)
		session, err := l.client().Connect(l.usable, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		if err != nil {
			l.retire(err)
			return
		}
		l.session = session
		close(opened)
		go func() { l.retire(cmp.Or(session.Wait(), errors.New("it closed the connection"))) }()
		<-l.usable.Done()
		_ = session.Close() // waits for the calls under way
	}()
	s.workers.Go(func() {
		defer release()
		select {
		case <-opened:
			_ = s.await(context.Background(), closed)
		case <-l.usable.Done():
		}
		select {
		case <-closed:
		case <-time.After(closeGrace):
		}
	})

	select {
	case <-opened:
		return l, nil
	case <-l.usable.Done():
		return nil, context.Cause(l.usable)
	}
}

// transport also returns the function that ends, by force, all that it has started.
func (s *Server) transport(l *link) (mcp.Transport, func(), error) {
	if len(s.config.Argv) == 0 {
		return newHTTPTransport(s.config, l.retire)
	}
	child, err := startChild(s.config, s.log)
	if err != nil {
		return nil, nil, err
	}
	return newStdioConn(child), child.stop, nil
}

func (l *link) client() *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "writ", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		// It would send tools/call again after an input_required result.
		MultiRoundTrip:         &mcp.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { l.markStale() },
	})
	client.AddSendingMiddleware(neverCacheTools)
	return client
}

func (l *link) markStale() {
	select {
	case l.stale <- struct{}{}:
	default:
	}
}

// probe tests a session that has been quiet, since the server may have dropped
// it, and a ping can be spent on finding that out where a call cannot.
func (l *link) probe(ctx context.Context) error {
	last := l.lastUsed.Swap(new(time.Now()))
	if l.session.ID() == "" || time.Since(*last) < quietSession {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	ping := &exchange{limit: envelopeBytes}
	_ = l.session.Ping(ping.attach(ctx), nil)
	return context.Cause(l.usable)
}
