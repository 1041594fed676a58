package mcptool

import (
	"context"
	"time"
)

const (
	minBackoff = 250 * time.Millisecond
	maxBackoff = 30 * time.Second
)

// run is one try at starting the server and, if that works, the life of its link.
type run struct {
	wanted chan struct{} // a call is waiting, so cut the back-off short
	ready  chan struct{} // closed once link or err is set
	over   chan struct{} // closed once the next run has taken its place
	link   *link
	err    error
}

func newRun() *run {
	return &run{wanted: make(chan struct{}, 1), ready: make(chan struct{}), over: make(chan struct{})}
}

// supervise keeps the server connected until Close.
func (s *Server) supervise() {
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		current, next := s.run.Load(), newRun()
		if s.serve(current, next) > maxBackoff {
			backoff = minBackoff
		}
		select {
		case <-time.After(backoff):
		case <-next.wanted:
		case <-s.life.Done():
			return
		}
	}
}

// serve carries out a run, and says for how long the server was up.
func (s *Server) serve(current, next *run) time.Duration {
	defer close(current.over)
	current.link, current.err = s.connect()
	if current.err != nil {
		s.failure.Store(&current.err)
		s.warn("the MCP server did not start", current.err)
		s.run.Store(next)
		close(current.ready)
		s.started()
		return 0
	}
	close(current.ready)
	s.started()
	since := time.Now()
	s.followTools(current.link)
	s.warn("lost the MCP server", context.Cause(current.link.usable))
	s.run.Store(next)
	return time.Since(since)
}

func (s *Server) warn(message string, err error) {
	if s.life.Err() == nil {
		s.log.Warn(message, "error", err)
	}
}

// acquire returns the link for a call. If the server is down, it is started now.
func (s *Server) acquire(ctx context.Context) (*link, error) {
	current := s.run.Load()
	select {
	case <-current.ready:
		if current.err == nil && current.link.usable.Err() == nil {
			return current.link, nil
		}
		if err := s.await(ctx, current.over); err != nil {
			return nil, err
		}
		current = s.run.Load()
	default:
	}
	select {
	case current.wanted <- struct{}{}:
	default:
	}
	if err := s.await(ctx, current.ready); err != nil {
		return nil, err
	}
	return current.link, current.err
}

func (s *Server) await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return errClosed
	}
}
