package main

import (
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
)

func (a *app) budgetsCommand() *cobra.Command {
	return a.asClient(&cobra.Command{
		Use:   "budgets",
		Short: "List what each budget has spent and has left",
		Args:  takes(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withPolicy(command.Context(), reads, func(c *client) error { return a.budgets(command.Context(), c) })
		},
	})
}

func (a *app) budgets(ctx context.Context, c *client) error {
	budgets, err := getAll(ctx, c, "/v1/budgets", url.Values{}, func(page httpapi.BudgetList) ([]httpapi.Budget, *string) { return page.Budgets, page.Next })
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.out, httpapi.BudgetList{Budgets: budgets})
	}
	rows := make([][]string, len(budgets))
	for i, b := range budgets {
		var until string
		if b.Window != nil {
			until = localTime(b.Window.Until)
		}
		rows[i] = []string{b.Name, b.Scope, b.Limit, b.Reserved, b.Spent, b.Remaining, until}
	}
	return printTable(a.out, "No budget has been charged.", "BUDGET SCOPE LIMIT RESERVED SPENT REMAINING UNTIL", rows)
}
