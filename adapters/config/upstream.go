package config

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/writ-kernel/writ/adapters/mcptool"
	"github.com/writ-kernel/writ/commands"
)

// upstream is a running MCP server, seen through the config.
type upstream struct {
	server
	running  *sharedServer
	overlays map[string]*commands.Tool
	latest   atomic.Pointer[offer]
}

// offer is one list from a server, and what the config makes of it.
type offer struct {
	listed []*commands.Tool
	byName map[string]*commands.Tool
}

// tools waits for the server's first start.
func (u *upstream) tools(ctx context.Context) (map[string]*commands.Tool, error) {
	listed, err := u.running.Tools(ctx)
	if err != nil {
		return nil, err
	}
	if latest := u.latest.Load(); latest != nil && slices.Equal(latest.listed, listed) {
		return latest.byName, nil
	}
	byName := make(map[string]*commands.Tool, len(listed))
	for _, theirs := range listed {
		ours := *theirs
		ours.Actuator = bound{theirs.Actuator, u.settings()}
		if u.timeout != 0 {
			ours.Timeout = u.timeout
		}
		if overlay, ok := u.overlays[ours.Name]; ok {
			applyOverlay(&ours, overlay)
		}
		byName[ours.Name] = &ours
	}
	u.latest.Store(&offer{listed, byName})
	return byName, nil
}

// sharedServer lives for as long as any runtime uses it.
type sharedServer struct {
	*mcptool.Server
	// definition has no log, which is no reason to restart a server.
	definition mcptool.Config

	mu    sync.Mutex
	users int
}

// share takes over one of the earlier servers if it has this definition, and else starts one.
func share(config mcptool.Config, earlier []*upstream) *sharedServer {
	definition := config
	definition.Log = nil
	for _, u := range earlier {
		if reflect.DeepEqual(u.running.definition, definition) && u.running.retain() {
			return u.running
		}
	}
	return &sharedServer{Server: mcptool.Start(config), definition: definition, users: 1}
}

func (s *sharedServer) retain() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users > 0 {
		s.users++
	}
	return s.users > 0
}

func (s *sharedServer) release() error {
	s.mu.Lock()
	s.users--
	last := s.users == 0
	s.mu.Unlock()
	if !last {
		return nil
	}
	s.Drain()
	return s.Close()
}
