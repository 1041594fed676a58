package main

import (
	"context"
	_ "embed"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

//go:embed demo.yaml
var demoConfig string

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch Writ govern an agent's refunds",
		Long: `Watch Writ govern an agent's refunds, against a payment endpoint on loopback.
It works in a temporary folder, which it removes, and touches neither your config nor your log.`,
		Args: takes(0),
		RunE: func(command *cobra.Command, _ []string) error { return a.demo(command.Context()) },
	}
}

func (a *app) demo(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	endpoint := &payments{paid: map[string]int{}}
	server := &http.Server{Handler: endpoint, ReadHeaderTimeout: time.Second}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	scratch := newApp(a.in, a.out, a.errOut)
	if scratch.data, err = os.MkdirTemp("", "writ-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch.data)
	text := strings.ReplaceAll(demoConfig, "PAYMENTS_URL", "http://"+listener.Addr().String())
	loaded, err := config.Parse("demo.yaml", []byte(text))
	if err != nil {
		return err
	}
	return scratch.withNode(ctx, func(n *node) error {
		if err := n.govern(ctx, loaded); err != nil {
			return err
		}
		n.stayOn()
		fmt.Fprintf(a.out, "An agent refunds orders through Writ, under this config:\n\n%s", indented(text))
		s := &story{
			ctx: ctx, out: a.out, payments: endpoint, told: map[string]eventstore.Position{},
			agent:    n.client(domain.Principal{Name: "support-bot", Roles: []domain.Role{domain.RoleAgent}}),
			operator: n.client(domain.Principal{Name: "ops-1", Roles: localUser().Roles}),
		}
		return s.tell()
	})
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
}
