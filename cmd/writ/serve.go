package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/adapters/mcpdoor"
	"github.com/writ-kernel/writ/domain"
)

// lastAnswers is how long responses get to leave once every call is recorded.
// An MCP client's open stream would otherwise keep the server up for ever.
const lastAnswers = 2 * time.Second

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the HTTP API, and MCP at /mcp",
		Long: `Serve the HTTP API, and MCP at /mcp. While it runs, it also runs approved calls, expires
asks and recovers calls whose process died. SIGTERM or Ctrl-C lets running calls finish.`,
		Args: takes(0),
		RunE: func(command *cobra.Command, _ []string) error { return a.serve(command.Context()) },
	}
	command.Flags().StringVar(&a.listen, "listen", "127.0.0.1:7420", "the `ADDRESS` to listen on [$WRIT_LISTEN]")
	a.addRekeyFlag(command)
	return command
}

func (a *app) serve(ctx context.Context) error {
	loaded, name, err := a.loadConfig()
	if err != nil {
		return err
	}
	credentials, err := loaded.Credentials(os.Getenv)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", a.listen)
	if err != nil {
		return fmt.Errorf("%w; give another HOST:PORT with --listen", err)
	}
	defer listener.Close()
	loopback := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if _, anonymous := credentials.Anonymous(); anonymous && !loopback {
		return fmt.Errorf("%s sets anonymous, which is only for a loopback listener, and %s is none", name, a.listen)
	}
	return a.withNode(ctx, func(n *node) error {
		runtime, err := n.govern(ctx, loaded)
		if err != nil {
			return err
		}
		n.stayOn(runtime)
		fmt.Fprintf(a.errOut, "writ: listening on http://%s with %s\n", listener.Addr(), name)
		return n.listen(ctx, listener, httpapi.New(httpapi.Options{
			Kernel: n.kernel, Views: n.views, Authenticate: authenticator(credentials), Loopback: loopback,
			MCP:     mcpdoor.Handler(n.kernel, mcpdoor.Options{Version: version(), Log: a.log}),
			Version: version(), Log: a.log,
		}))
	})
}

func authenticator(credentials config.Credentials) func(string) (domain.Principal, bool) {
	return func(token string) (domain.Principal, bool) {
		if token == "" {
			return credentials.Anonymous()
		}
		return credentials.Authenticate(token)
	}
}

// listen serves until the context ends, and then until running calls have been answered.
func (n *node) listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(n.app.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	n.app.sayStopping()
	err := n.kernel.Drain(context.Background())
	flushing, cancel := context.WithTimeout(context.Background(), lastAnswers)
	defer cancel()
	if server.Shutdown(flushing) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
