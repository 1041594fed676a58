package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/mcpdoor"
)

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the governed tools to one MCP client on standard input and output",
		Long: `Serve the governed tools to one MCP client on standard input and output. Put this command in
the client's settings. Calls are made as $WRIT_TOKEN's principal, or else as local-agent.`,
		Args: takes(0),
		RunE: func(command *cobra.Command, _ []string) error { return a.mcp(command.Context()) },
	}
	a.addServerFlag(command)
	a.addRekeyFlag(command)
	return command
}

func (a *app) mcp(ctx context.Context) error {
	if a.server != "" {
		base, err := serverURL(a.server)
		if err != nil {
			return err
		}
		return mcpdoor.Relay(ctx, base, token(), a.in, a.out)
	}
	return a.withAgent(ctx, func(n *node, local agent) error {
		n.stayOn(local.runtime)
		// The door stays open after a signal until running calls have been answered.
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() {
			_ = n.kernel.Drain(serving)
			stop()
		})()
		return mcpdoor.Serve(serving, n.kernel, local.principal, mcpdoor.Options{Version: version(), Log: a.log}, a.in, a.out)
	})
}
