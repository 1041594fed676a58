package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/domain"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Check the config",
		Long:  "Check the config. Its MCP servers are started to learn their tools. No tool is called, and the log is not opened.",
		Args:  takes(0),
		RunE:  func(command *cobra.Command, _ []string) error { return a.check(command.Context()) },
	}
	a.addJSONFlag(command)
	return command
}

type checkReport struct {
	Config   string   `json:"config"`
	Tools    int      `json:"tools"`
	Rules    int      `json:"rules"`
	Warnings []string `json:"warnings"`
}

func (a *app) check(ctx context.Context) error {
	loaded, name, err := a.loadConfig()
	if err != nil {
		return err
	}
	runtime, err := loaded.Start(os.Environ(), a.log)
	if err != nil {
		return err
	}
	defer runtime.Close()
	report := checkReport{Config: name, Warnings: append([]string{}, runtime.Warnings(ctx)...)}
	if _, err := loaded.Credentials(os.Getenv); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			report.Warnings = append(report.Warnings, line+" (only writ serve needs it)")
		}
	}
	setup := runtime.Setup()
	report.Tools, report.Rules = len(setup.Catalog.Tools(ctx)), len(setup.Policy.Rules)
	if a.json {
		return printJSON(a.out, report)
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(a.errOut, "warning:", domain.Visible(warning))
	}
	fmt.Fprintf(a.out, "%s is valid: %s, %s.\n", name, count(report.Tools, "tool"), count(report.Rules, "rule"))
	return nil
}
