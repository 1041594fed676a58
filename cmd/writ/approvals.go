package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

func (a *app) approvalsCommand() *cobra.Command {
	return a.asClient(&cobra.Command{
		Use:   "approvals",
		Short: "List the asks that wait for an answer, with their whole arguments",
		Args:  takes(0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(c *client) error { return a.approvals(command.Context(), c) })
		},
	})
}

func (a *app) approvals(ctx context.Context, c *client) error {
	all := httpapi.AskList{Approvals: []httpapi.Ask{}}
	for cursor := new(""); cursor != nil; {
		page, err := get[httpapi.AskList](ctx, c, "/v1/approvals?cursor="+url.QueryEscape(*cursor))
		if err != nil {
			return err
		}
		all.Approvals, cursor = append(all.Approvals, page.Approvals...), page.Next
	}
	if a.json {
		return printJSON(a.out, all)
	}
	if len(all.Approvals) == 0 {
		fmt.Fprintln(a.out, "No ask is waiting.")
		return nil
	}
	for _, ask := range all.Approvals {
		fields := fieldList{a.out}
		fields.add("ask", string(ask.ID))
		fields.add("call", ask.Principal+" wants "+ask.Tool)
		fields.addJSON("arguments", ask.Arguments)
		fields.add("why", ask.Decision.Reason)
		fields.add("needs", describeNeeds(ask.Approval))
		fields.add("approved by", strings.Join(ask.Approvers, ", "))
		fields.add("expires", localTime(ask.ExpiresAt))
		fmt.Fprintln(a.out)
	}
	fmt.Fprintf(a.out, "Answer with 'writ approve ASK%[1]s' or 'writ decline ASK%[1]s'.\n", a.sameFlags())
	return nil
}

func describeNeeds(approval httpapi.Approval) string {
	needs := make([]string, len(approval.Needs))
	for i, need := range approval.Needs {
		roles := make([]string, len(need.Roles))
		for j, role := range need.Roles {
			roles[j] = string(role)
		}
		needs[i] = count(need.Quorum, "approval") + " from the role " + strings.Join(roles, " or ")
	}
	return strings.Join(needs, "; ")
}

// answerBody is the body of POST /v1/approvals/{id}.
type answerBody struct {
	Action  domain.Action `json:"action"`
	Comment string        `json:"comment,omitempty"`
}

func (a *app) approveCommand() *cobra.Command {
	return a.answerCommand(domain.ActionAccept, &cobra.Command{
		Use:   "approve ASK",
		Short: "Approve an ask",
		Long: `Approve an ask, by the id that 'writ approvals' shows. After the last approval that it needs, a
running Writ with the same tool runs the call. With none, it runs when its caller sends it again.`,
	})
}

func (a *app) declineCommand() *cobra.Command {
	return a.answerCommand(domain.ActionDecline, &cobra.Command{Use: "decline ASK", Short: "Decline an ask"})
}

func (a *app) answerCommand(action domain.Action, command *cobra.Command) *cobra.Command {
	body := answerBody{Action: action}
	command.Flags().StringVar(&body.Comment, "comment", "", "`TEXT` to keep with the answer")
	command.Args = takes(1, "ASK")
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withClient(command.Context(), func(c *client) error {
			t, err := post[httpapi.Transaction](command.Context(), c, "/v1/approvals/"+idInPath(args[0]), body)
			if err != nil {
				return err
			}
			return a.printTransaction(t)
		})
	}
	return a.asClient(command)
}

func idInPath(id string) string { return url.PathEscape(strings.TrimSpace(id)) }
