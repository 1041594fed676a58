package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

func (a *app) showCommand() *cobra.Command {
	return a.asClient(&cobra.Command{
		Use:   "show ID",
		Short: "Show a transaction and its timeline",
		Long:  "Show a transaction and its timeline. ID is the transaction's, or that of one of its asks.",
		Args:  takes(1, "ID"),
		RunE: func(command *cobra.Command, args []string) error {
			id, _, _ := strings.Cut(args[0], ".")
			return a.withClient(command.Context(), func(c *client) error { return a.show(command.Context(), c, id) })
		},
	})
}

func (a *app) show(ctx context.Context, c *client, id string) error {
	t, err := get[httpapi.Transaction](ctx, c, "/v1/transactions/"+idInPath(id))
	if err != nil {
		return err
	}
	events, err := timeline(ctx, c, t.ID)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.out, struct {
			httpapi.Transaction
			Events []httpapi.Event `json:"events"`
		}{t, events})
	}
	fields := fieldList{a.out}
	fields.add("call", t.Principal+" called "+t.Tool)
	fields.add("key", t.Key)
	fields.add("session", t.Session)
	fields.addJSON("arguments", t.Arguments)
	if err := a.printTransaction(t); err != nil {
		return err
	}
	fields.add("attempt", t.Attempt)
	fields.add("receipt", t.Receipt)
	fmt.Fprintln(a.out)
	printTimeline(a.out, events, "2006-01-02 15:04:05.000")
	return nil
}

// timeline is a transaction's events and its repeats, in the log's order.
func timeline(ctx context.Context, c *client, id string) ([]httpapi.Event, error) {
	history, err := get[httpapi.EventList](ctx, c, "/v1/transactions/"+id+"/events")
	events := slices.Concat(history.Events, history.Repeats)
	slices.SortFunc(events, func(x, y httpapi.Event) int { return cmp.Compare(x.Position, y.Position) })
	return events, err
}

func printTimeline(out io.Writer, events []httpapi.Event, timeLayout string) {
	for _, event := range events {
		stored, _ := json.Marshal(event)
		// An event that only a newer server knows is still listed, by its name.
		entry, _ := domain.DecodeEntry(event.Type, stored)
		fmt.Fprintf(out, "%s  %-17s  %s\n", event.At.Local().Format(timeLayout), visible(event.Type), visible(tell(entry.Event)))
	}
}

// tell puts an event into words.
func tell(event domain.Event) string {
	switch e := event.(type) {
	case *domain.ExecutionClaimed:
		return fmt.Sprintf("%s called %s with %s", e.Principal.Name, e.Tool.Name, domain.Clip(string(e.Arguments), 80))
	case *domain.Refused:
		return describeFailure(&e.Failure)
	case *domain.ApprovalRequested:
		return e.Ruling.Reason
	case *domain.Approved:
		return commented("by "+e.By, e.Comment)
	case *domain.Declined:
		return commented(string(e.Action)+" by "+e.By, e.Comment)
	case *domain.Expired:
		return "nothing ran"
	case *domain.Sealed:
		if e.Ruling.Verdict == domain.VerdictAsk {
			return "judged again; the approval covers " + e.Ruling.Reason
		}
		return e.Ruling.Reason
	case *domain.ActuationStarted:
		return "the tool may act from here, for up to " + e.Timeout.String()
	case *domain.OutcomeRecorded:
		return commented(string(e.Status), describeFailure(e.Failure))
	case *domain.Abandoned:
		return commented(string(e.Status), e.Failure.Message)
	case *domain.Reconciled:
		return commented(string(e.Status)+", found by "+e.By, e.Note)
	case *domain.Resubmitted:
		return fmt.Sprintf("%s sent it again and was told %s", e.Principal, e.Status)
	case *domain.KeyConflicted:
		return e.Principal + " used its key for a different call"
	default:
		return ""
	}
}

func commented(text, comment string) string {
	if comment == "" {
		return text
	}
	return text + " (" + comment + ")"
}
