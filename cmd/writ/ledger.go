package main

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

const ledgerPage = 500

func (a *app) ledgerCommand() *cobra.Command {
	var (
		status string
		limit  uint
	)
	command := &cobra.Command{
		Use:   "ledger",
		Short: "List transactions, newest first",
		Args:  takes(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(c *client) error { return a.ledger(command.Context(), c, status, int(min(limit, math.MaxInt))) })
		},
	}
	addStatusFlag(command, &status, "only transactions with this `STATUS`, such as unknown", domain.Statuses()...)
	command.Flags().UintVar(&limit, "limit", 100, "list at most `N`; 0 lists all")
	return a.asClient(command)
}

func (a *app) ledger(ctx context.Context, c *client, status string, limit int) error {
	all := httpapi.TransactionList{Transactions: []httpapi.Transaction{}, Next: new("")}
	for all.Next != nil && (limit == 0 || len(all.Transactions) < limit) {
		size := ledgerPage
		if limit > 0 {
			size = min(size, limit-len(all.Transactions))
		}
		query := url.Values{"status": {status}, "limit": {strconv.Itoa(size)}, "cursor": {*all.Next}}
		page, err := get[httpapi.TransactionList](ctx, c, "/v1/transactions?"+query.Encode())
		if err != nil {
			return err
		}
		all.Transactions, all.Next = append(all.Transactions, page.Transactions...), page.Next
	}
	if a.json {
		return printJSON(a.out, all)
	}
	if len(all.Transactions) == 0 {
		fmt.Fprintln(a.out, "No transactions.")
		return nil
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTIME\tPRINCIPAL\tTOOL\tKEY\tSTATUS")
	for _, t := range all.Transactions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", t.ID, localTime(t.CreatedAt), visible(t.Principal),
			visible(domain.Clip(t.Tool, 40)), visible(domain.Clip(t.Key, 40)), describeStatus(t))
	}
	if all.Next != nil {
		fmt.Fprintln(table, "There are older ones; raise --limit to see them.")
	}
	return table.Flush()
}
