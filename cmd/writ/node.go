package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/adapters/keyfile"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/sqlite"
	"github.com/writ-kernel/writ/projections"
)

// node is a kernel on its store and views.
type node struct {
	app    *app
	store  eventstore.Store
	views  *projections.Views
	kernel *commands.Kernel
	// runtime is the config that it governs by. A reload replaces it.
	runtime *config.Runtime
	// closers undo the node's parts, and run last to first.
	closers []func() error
}

// withNode opens a node, uses it, and closes it once its running calls are recorded.
func (a *app) withNode(ctx context.Context, use func(*node) error) (err error) {
	n := &node{app: a}
	defer func() {
		if closeErr := n.close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	if err := n.open(ctx); err != nil {
		return err
	}
	return use(n)
}

func (n *node) open(ctx context.Context) error {
	folder, err := n.app.openDataFolder()
	if err != nil {
		return err
	}
	if n.store, err = openStore(ctx, n.app.store, folder); err != nil {
		return err
	}
	n.closers = append(n.closers, n.store.Close)
	key, err := keyfile.Load(cmp.Or(n.app.keyFile, filepath.Join(folder, keyName)))
	if err != nil {
		return err
	}
	if n.views, err = projections.Open(ctx, filepath.Join(folder, viewsName), n.store); err != nil {
		return err
	}
	n.closers = append(n.closers, n.views.Close)
	n.kernel, err = commands.New(commands.Options{Store: n.store, Key: key, Log: n.app.log})
	return err
}

func openStore(ctx context.Context, url, folder string) (eventstore.Store, error) {
	scheme, rest, _ := strings.Cut(url, ":")
	switch {
	case url == "":
		return sqlite.Open(ctx, filepath.Join(folder, logName))
	case scheme == "sqlite" && rest != "":
		return sqlite.Open(ctx, strings.TrimPrefix(rest, "//"))
	default:
		// The rest of a URL may hold a password.
		return nil, fmt.Errorf("--store: %q is no store that this Writ has; use sqlite:PATH", scheme)
	}
}

func (n *node) close() (err error) {
	if n.kernel != nil {
		err = n.kernel.Close(context.Background())
	}
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// govern starts the config's tools and puts its policy in force.
func (n *node) govern(ctx context.Context, loaded *config.Config) error {
	runtime, err := loaded.Start(os.Environ(), n.app.log)
	if err != nil {
		return err
	}
	n.runtime = runtime
	n.closers = append(n.closers, func() error { return n.runtime.Close() })
	setup := runtime.Setup()
	setup.AcceptRekey = n.app.acceptRekey
	if err = n.kernel.Configure(ctx, setup); errors.Is(err, domain.ErrRekey) {
		err = fmt.Errorf("%w; if that is intended, start once with --accept-rekey", err)
	}
	return err
}

// consult puts the config in force for a command that calls no tool, and so declares no key expression.
func (n *node) consult(ctx context.Context, loaded *config.Config) error {
	runtime, err := loaded.Start(os.Environ(), n.app.log)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, runtime.Close)
	setup := runtime.Setup()
	setup.Keys = nil
	return n.kernel.Configure(ctx, setup)
}

// stayOn does what a process that stays does besides answering: it feeds the
// views, resumes, expires and recovers, and reports the config's likely mistakes.
func (n *node) stayOn() {
	runtime := n.runtime
	n.inBackground(func(ctx context.Context) { n.views.Run(ctx, n.app.log) })
	n.inBackground(func(ctx context.Context) { n.kernel.Serve(ctx, n.views) })
	n.inBackground(func(ctx context.Context) { n.warn(ctx, runtime) })
}

// inBackground runs work until the node closes, which waits for it.
func (n *node) inBackground(work func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	n.closers = append(n.closers, func() error {
		stop()
		working.Wait()
		return nil
	})
}

func (n *node) warn(ctx context.Context, runtime *config.Runtime) {
	for _, warning := range runtime.Warnings(ctx) {
		if ctx.Err() == nil {
			n.app.log.Warn(warning)
		}
	}
}
