package config

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/writ-kernel/writ/adapters/mcptool"
	"github.com/writ-kernel/writ/commands"
)

// catalog joins the config's own tools with those of its servers. The config's
// own tool wins a clash of names, and of two servers neither does.
type catalog struct {
	own map[string]*commands.Tool
	// overlays have no actuator. One answers for its tool while no server offers
	// it, so that the tool's keys still lead to their transactions.
	overlays  map[string]*commands.Tool
	upstreams []*upstream
}

func (c *catalog) Tool(ctx context.Context, name string) *commands.Tool {
	if own, ok := c.own[name]; ok {
		return own
	}
	var found *commands.Tool
	offers := 0
	for _, u := range c.upstreams {
		if !strings.HasPrefix(name, u.prefix) {
			continue
		}
		if offered, _ := u.tools(ctx); offered[name] != nil {
			found = offered[name]
			offers++
		}
	}
	if offers == 1 {
		return found
	}
	return c.overlays[name]
}

func (c *catalog) Tools(ctx context.Context) []*commands.Tool {
	tools := map[string]*commands.Tool{}
	for _, u := range c.upstreams {
		offered, _ := u.tools(ctx)
		for name, tool := range offered {
			if _, clash := tools[name]; clash {
				tool = nil
			}
			tools[name] = tool
		}
	}
	maps.DeleteFunc(tools, func(_ string, tool *commands.Tool) bool { return tool == nil })
	maps.Copy(tools, c.own)
	return slices.SortedFunc(maps.Values(tools), func(a, b *commands.Tool) int { return strings.Compare(a.Name, b.Name) })
}

// upstream is a running MCP server, seen through the config.
type upstream struct {
	server
	running  *mcptool.Server
	overlays map[string]*commands.Tool
	latest   atomic.Pointer[offer]
}

// offer is one list from a server, and what the config makes of it.
type offer struct {
	listed []*commands.Tool
	byName map[string]*commands.Tool
}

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
