package main

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
)

func (a *app) refusedSealsCommand() *cobra.Command {
	return a.asClient(&cobra.Command{
		Use:   "refused-seals",
		Short: "List the latest seals that executors presented in vain",
		Args:  takes(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(c *client) error { return a.refusedSeals(command.Context(), c) })
		},
	})
}

func (a *app) refusedSeals(ctx context.Context, c *client) error {
	list, err := get[httpapi.RefusedSealList](ctx, c, "/v1/seals/refused")
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.out, list)
	}
	rows := make([][]string, len(list.Refusals))
	for i, refused := range list.Refusals {
		if rows[i] = []string{localTime(refused.At), refused.By, "", refused.Cause}; refused.Transaction != uuid.Nil {
			rows[i][2] = refused.Transaction.String()
		}
	}
	err = printTable(a.out, "No seal has been refused.", "TIME BY TRANSACTION CAUSE", rows)
	if list.Next != nil {
		fmt.Fprintln(a.out, "There are older ones; GET /v1/seals/refused has them all.")
	}
	return err
}
