package main

import (
	"context"
	"fmt"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/adapters/mcpdoor"
	"github.com/writ-kernel/writ/domain"
)

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the governed tools to one MCP client on standard input and output",
		Long: `Serve the governed tools to one MCP client on standard input and output. Put this command in
the client's settings. Calls are made as $WRIT_TOKEN's principal, or else as local-agent.
SIGHUP reloads the config.`,
		Args: takes(0),
		RunE: func(command *cobra.Command, _ []string) error { return a.mcp(command.Context()) },
	}
	a.addServerFlag(command)
	a.addAcceptFlags(command)
	return command
}

func (a *app) mcp(ctx context.Context) error {
	hangUps, ignore := notifyHangUps()
	defer ignore()
	if a.server != "" {
		base, err := serverURL(a.server)
		if err != nil {
			return err
		}
		return mcpdoor.Relay(ctx, base, token(), a.in, a.out)
	}
	return a.withAgent(ctx, func(n *node, principal domain.Principal) error {
		ctx := n.whileLive(ctx)
		n.stayOn()
		n.reloadOn(hangUps, func(loaded *config.Config) (func(), error) { return func() {}, checkSameAgent(loaded, principal) })
		// The door stays open after a signal until running calls have been answered.
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() {
			_ = n.kernel.Drain(serving)
			stop()
		})()
		return endOf(ctx, mcpdoor.Serve(serving, n.kernel, principal, mcpdoor.Options{Version: version(), Log: a.log}, a.in, a.out))
	})
}

// checkSameAgent refuses a config that changes who the client is, which its connection was opened with.
func checkSameAgent(loaded *config.Config, current domain.Principal) error {
	next, err := localAgent(loaded)
	if err == nil && !reflect.DeepEqual(next, current) {
		err = fmt.Errorf("it changes %s, as whom the client is connected; restart writ mcp for that", current.Name)
	}
	return err
}
