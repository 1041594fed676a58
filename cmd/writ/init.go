package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
)

//go:embed starter.yaml
var starterConfig []byte

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a config to start from",
		Long:  "Write a config to start from, to --config or else into the data folder. It never replaces a file.",
		Args:  takes(0),
		RunE:  func(*cobra.Command, []string) error { return a.init() },
	}
}

func (a *app) init() error {
	if a.config == "" {
		if _, err := a.openDataFolder(); err != nil {
			return err
		}
	}
	path, err := a.configPath()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; edit it, or name another file with --config", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(starterConfig)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(a.out, `Wrote %[1]s. Try it:

  writ call refund '{"order_id": "A-1", "amount": 40}'%[2]s
  writ call refund '{"order_id": "A-2", "amount": 400}'%[2]s
  writ approvals%[2]s

To serve it, set AGENT_TOKEN and OPS_TOKEN to secrets of your own and run: writ serve%[2]s
`, path, a.sameFlags())
	return nil
}
