//go:build unix

package e2e_test

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestTheDemoEndsByItselfAndLeavesNothingBehind(t *testing.T) {
	s := newSite(t, "the demo must not read this")
	var endings []string
	for _, found := range regexp.MustCompile(`=> (\w+).* has paid (\S+ \d+) time`).FindAllStringSubmatch(s.writ("demo"), -1) {
		endings = append(endings, found[1]+" "+found[2])
	}
	want := []string{
		"executed A-1 1", "executed A-1 1",
		"blocked B-2 0",
		"pending_approval C-3 0", "executed C-3 1",
		"unknown D-4 1", "unknown D-4 1", "executed D-4 1",
	}
	if !slices.Equal(endings, want) {
		t.Errorf("the demo tells of %q, want %q", endings, want)
	}
	left, err := os.ReadDir(s.home)
	check(t, err)
	if len(left) != 1 {
		t.Errorf("the folder holds %v, want only the config", left)
	}
}
