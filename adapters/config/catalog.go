package config

import (
	"context"
	"maps"
	"slices"
	"strings"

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

// Tool waits for no server once one offers the name.
func (c *catalog) Tool(ctx context.Context, name string) *commands.Tool {
	if own, ok := c.own[name]; ok {
		return own
	}
	offers, unlisted := c.offers(ctx, name)
	if len(offers) == 0 && len(unlisted) > 0 {
		waking, stop := context.WithCancel(ctx)
		defer stop()
		woken := make(chan struct{}, len(unlisted))
		for _, u := range unlisted {
			go func() { u.running.Wake(waking); woken <- struct{}{} }()
		}
		for waiting := len(unlisted); waiting > 0 && len(offers) == 0; waiting-- {
			<-woken
			offers, unlisted = c.offers(ctx, name)
		}
	}
	switch overlay := c.overlays[name]; {
	case len(offers) == 1:
		return offers[0]
	case ctx.Err() != nil:
		return nil
	case overlay == nil && len(offers) == 0 && len(unlisted) > 0:
		// The tool may well exist, so it is out of reach rather than unknown.
		return &commands.Tool{Name: name}
	default:
		return overlay
	}
}

// offers gives the servers' tools of this name, and the servers that could have one but have no list.
func (c *catalog) offers(ctx context.Context, name string) (offers []*commands.Tool, unlisted []*upstream) {
	for _, u := range c.upstreams {
		switch {
		case !strings.HasPrefix(name, u.prefix):
		case !u.running.Listed():
			unlisted = append(unlisted, u)
		default:
			if offered, _ := u.tools(ctx); offered[name] != nil {
				offers = append(offers, offered[name])
			}
		}
	}
	return offers, unlisted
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
