//go:build integration

// Package integration_test runs the writ program between other people's real clients and servers.
package integration_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// toolbox is a temporary folder with the writ program, a copy of testdata, and its npm packages.
var toolbox string

func TestMain(m *testing.M) {
	var err error
	if toolbox, err = os.MkdirTemp("", "writ-integration-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(toolbox)
	m.Run()
}

// need skips a test that lacks a program, or under CI fails it.
func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func needToolbox(t *testing.T) {
	t.Helper()
	need(t, "node")
	need(t, "npm")
	if err := fillToolbox(); err != nil {
		t.Fatal(err)
	}
}

var fillToolbox = sync.OnceValue(func() error {
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	defer cancel()
	if err := os.CopyFS(toolbox, os.DirFS("testdata")); err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", writProgram(), "../..")
	install := exec.CommandContext(ctx, "npm", "install", "--prefer-offline", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund")
	install.Dir = toolbox
	for _, step := range []*exec.Cmd{build, install} {
		if output, err := step.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", step, err, output)
		}
	}
	return nil
})

func writProgram() string { return filepath.Join(toolbox, "writ") }
