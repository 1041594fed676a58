package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-kernel/writ/domain"
)

// takes checks a command's arguments, and names the one that is missing or extra.
// The first few, whose names are given, are required.
func takes(most int, required ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		for i, name := range required {
			if i >= len(args) || strings.TrimSpace(args[i]) == "" {
				return fmt.Errorf("%s is missing from: %s", name, synopsis(command))
			}
		}
		if len(args) > most {
			return fmt.Errorf("%q is one argument too many for: %s", domain.Clip(args[most], 80), synopsis(command))
		}
		return nil
	}
}

func synopsis(command *cobra.Command) string {
	return command.Parent().CommandPath() + " " + command.Use
}

// choice is a flag that takes one of a few statuses.
type choice struct {
	value   *string
	allowed []string
}

func addStatusFlag(command *cobra.Command, value *string, usage string, statuses ...domain.Status) {
	flag := choice{value: value}
	for _, status := range statuses {
		flag.allowed = append(flag.allowed, string(status))
	}
	command.Flags().Var(flag, "status", usage)
	_ = command.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(flag.allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "STATUS" }

func (c choice) Set(text string) error {
	if *c.value = strings.ToLower(text); !slices.Contains(c.allowed, *c.value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	return nil
}

// addCompletion makes an unknown shell an error. Cobra would print its help and
// succeed, and that would be saved as the script.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = func(*cobra.Command, []string) error {
		return errors.New("name a shell: bash, fish, powershell or zsh")
	}
	// Only a command that can run has its arguments checked.
	completion.Run = func(*cobra.Command, []string) {}
}
