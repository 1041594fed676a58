package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// callBody is the body of POST /v1/calls.
type callBody struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Key       string          `json:"key,omitempty"`
	Session   string          `json:"session,omitempty"`
	Version   string          `json:"version,omitempty"`
	DryRun    bool            `json:"dry_run,omitempty"`
	Retry     bool            `json:"retry,omitempty"`
	Wait      string          `json:"wait,omitempty"`
	Context   json.RawMessage `json:"context,omitempty"`
}

func (a *app) callCommand() *cobra.Command {
	var (
		body        callBody
		wait        time.Duration
		callContext string
	)
	command := &cobra.Command{
		Use:   "call TOOL [ARGUMENTS]",
		Short: "Call a tool",
		Long: `Call a tool. ARGUMENTS is a JSON object, @FILE to read one from a file, or - for standard input.

The exit status is 0 if the call was executed, 3 if blocked, 4 if it waits for approval,
5 if it failed, and 6 if it is in flight or unknown. A dry run exits as its verdict would.`,
		Example: `  writ call refund '{"order_id": "A-1", "amount": 40}'
  writ call deploy @release.json --key v1.4.2 --wait 10m`,
		Args: takes(2, "TOOL"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			body.Tool, body.Wait = args[0], wait.String()
			if len(args) == 2 {
				if body.Arguments, err = a.readObject("arguments", args[1]); err != nil {
					return err
				}
			}
			if callContext != "" {
				if body.Context, err = a.readObject("--context", callContext); err != nil {
					return err
				}
			}
			return a.call(command.Context(), body)
		},
	}
	flags := command.Flags()
	flags.StringVar(&body.Key, "key", "", "calls with one `KEY` run at most once")
	flags.StringVar(&body.Session, "session", "", "the session's `NAME`")
	flags.StringVar(&body.Version, "tool-version", "", "refuse the call unless the tool has this `VERSION`")
	flags.BoolVar(&body.DryRun, "dry-run", false, "print the decision, and claim nothing")
	flags.BoolVar(&body.Retry, "retry", false, "give a blocked transaction a new attempt")
	flags.DurationVar(&wait, "wait", 0, "wait this long, such as 30s, for approval and the result")
	flags.StringVar(&callContext, "context", "", "a `JSON` object to carry into the receipt")
	a.addRekeyFlag(command)
	return a.asClient(command)
}

// readObject takes JSON from an argument, from @FILE, or from standard input for "-".
func (a *app) readObject(what, source string) (json.RawMessage, error) {
	var from io.Reader = strings.NewReader(source)
	if path, isFile := strings.CutPrefix(source, "@"); isFile {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from, what = file, path
	} else if source == "-" {
		from = a.in
	}
	text, err := io.ReadAll(io.LimitReader(from, domain.MaxRequestBytes+1))
	if err != nil {
		return nil, err
	}
	parsed, err := domain.ParseArguments(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", what, strings.TrimPrefix(err.Error(), "arguments: "))
	}
	return parsed.JSON(), nil
}

func (a *app) call(ctx context.Context, body callBody) error {
	send := func(c *client) error {
		t, err := post[httpapi.Transaction](ctx, c, "/v1/calls", body)
		if err != nil {
			return err
		}
		if err := a.printTransaction(t); err != nil {
			return err
		}
		return exitStatusOf(t)
	}
	if a.server != "" {
		return a.withClient(ctx, send)
	}
	return a.withAgent(ctx, func(n *node, local agent) error {
		err := send(n.client(local.principal))
		if ctx.Err() != nil {
			a.sayStopping()
		}
		return err
	})
}

func exitStatusOf(t httpapi.Transaction) error {
	dryRun := t.ID == ""
	switch {
	case t.Status == domain.StatusExecuted, dryRun && t.Decision.Verdict == domain.VerdictAllow:
		return nil
	case t.Status == domain.StatusBlocked, dryRun && t.Decision.Verdict == domain.VerdictDeny:
		return exitStatus(exitBlocked)
	case t.Status == domain.StatusFailed:
		return exitStatus(exitFailed)
	case t.Status == domain.StatusUnknown, t.Status == domain.StatusInFlight:
		return exitStatus(exitUnknown)
	default:
		return exitStatus(exitWaiting)
	}
}
