// Package mcptool governs the tools of an upstream MCP server, over stdio or
// streamable HTTP.
//
// The SDK's client speaks the protocol. Beneath it each transport keeps an
// exchange for every request, which knows what the SDK does not tell: whether
// the request left, and the exact bytes of its answer.
package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/writ-kernel/writ/commands"
)

// firstStartWait bounds how long a server that is slow to start holds up callers of Tools.
const firstStartWait = 15 * time.Second

// wakeWait bounds how long Wake waits for a server that has already failed to start.
const wakeWait = 2 * time.Second

var errClosed = errors.New("the connection to it is closed")

// Config says how to reach one server: by Argv, or else by URL.
type Config struct {
	// Name stands for the server in logs and errors.
	Name string
	Argv []string
	Dir  string
	// Env is the child's complete environment.
	Env     []string
	URL     string
	Headers map[string]string
	// Prefix goes before the name of each tool.
	Prefix string
	// TrustAnnotations lets the server's read-only hint make a tool read-only.
	TrustAnnotations bool
	// Log receives the child's stderr, and news of starts and failures. It may be nil.
	Log *slog.Logger
}

// Server is an upstream server that is kept connected. It is safe for concurrent use.
type Server struct {
	config Config
	log    *slog.Logger

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// calls is read-locked by each running call, and locked for good by Drain.
	calls   sync.RWMutex
	drained sync.Once

	// starting ends with the first start, or after firstStartWait.
	starting context.Context
	started  context.CancelFunc
	run      atomic.Pointer[run]
	failure  atomic.Pointer[error]
	listing  atomic.Pointer[listing]
}

// Start returns at once, and connects in the background.
func Start(config Config) *Server {
	s := &Server{config: config, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)).With("server", config.Name)}
	s.life, s.stop = context.WithCancel(context.Background())
	s.starting, s.started = context.WithTimeout(s.life, firstStartWait)
	s.run.Store(newRun())
	s.workers.Go(s.supervise)
	return s
}

// Tools returns the last known list, also while the server is down; callers must
// not change it. It waits only for the first start, and fails only while no list is known.
func (s *Server) Tools(ctx context.Context) ([]*commands.Tool, error) {
	if s.listing.Load() == nil {
		select {
		case <-s.starting.Done():
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if known := s.listing.Load(); known != nil {
		return known.tools, nil
	}
	if failure := s.failure.Load(); failure != nil {
		return nil, fmt.Errorf("MCP server %s: %w", s.config.Name, *failure)
	}
	return nil, fmt.Errorf("MCP server %s has not started yet", s.config.Name)
}

// Listed reports whether a list is known, so that Tools neither waits nor fails.
func (s *Server) Listed() bool { return s.listing.Load() != nil }

// Wake waits for the first start. Once that is over, it starts a server that is down
// without regard to the back-off, and waits a moment for it.
func (s *Server) Wake(ctx context.Context) {
	if s.starting.Err() == nil {
		_ = s.await(ctx, s.starting.Done())
		return
	}
	ctx, stop := context.WithTimeout(ctx, wakeWait)
	defer stop()
	_, _ = s.acquire(ctx) // Listed tells how it went.
}

// Drain blocks new calls as unreachable, and returns once those under way have ended.
func (s *Server) Drain() { s.drained.Do(s.calls.Lock) }

// Close ends the connection, and returns once no child is left.
func (s *Server) Close() error {
	s.stop()
	s.workers.Wait()
	return nil
}
