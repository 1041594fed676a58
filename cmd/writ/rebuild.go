package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/domain"
)

func (a *app) rebuildCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rebuild",
		Short: "Throw the views away and derive them again from the log",
		Args:  takes(0),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.requireDataFolder(); err != nil {
				return err
			}
			return a.withNode(command.Context(), func(n *node) error { return a.rebuild(command.Context(), n) })
		},
	}
	a.addJSONFlag(command)
	return command
}

func (a *app) rebuild(ctx context.Context, n *node) error {
	n.warnIfHindered()
	if err := n.views.Rebuild(ctx); err != nil {
		return err
	}
	counts, err := n.views.Count(ctx)
	if err != nil {
		return err
	}
	report := struct {
		Transactions int                   `json:"transactions"`
		Statuses     map[domain.Status]int `json:"statuses"`
	}{Statuses: counts}
	for _, n := range counts {
		report.Transactions += n
	}
	if a.json {
		return printJSON(a.out, report)
	}
	fmt.Fprintf(a.out, "Rebuilt the views from the log: %s.\n", count(report.Transactions, "transaction"))
	return nil
}
