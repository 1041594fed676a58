package config

import (
	"cmp"
	"context"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// standIn answers for a server's tool while no server offers it, so that its
// keys still lead to the transactions that they led to before.
func standIn(t tool) *commands.Tool {
	t.Actuator = notOffered{}
	return &t.Tool
}

// applyOverlay lets what the config says of a server's tool win.
func applyOverlay(offered, ours *commands.Tool) {
	offered.Version = cmp.Or(ours.Version, offered.Version)
	offered.Description = cmp.Or(ours.Description, offered.Description)
	offered.Effect = cmp.Or(ours.Effect, offered.Effect)
	offered.Timeout = cmp.Or(ours.Timeout, offered.Timeout)
	offered.MaxOutput = cmp.Or(ours.MaxOutput, offered.MaxOutput)
	offered.Key, offered.RetryBlocked = ours.Key, ours.RetryBlocked
	if ours.Schema != nil {
		offered.Schema, offered.Validate = ours.Schema, ours.Validate
	}
}

type notOffered struct{}

func (notOffered) Destination() (kind, address string) { return "mcp", "" }

func (notOffered) Actuate(context.Context, commands.Dispatch) commands.Outcome {
	return commands.Outcome{
		Status:  domain.StatusBlocked,
		Failure: domain.Fail(domain.ClassUnreachable, "no MCP server offers this tool now, or more than one does"),
	}
}
