package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestLikelyMistakesAreWarnedOf(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	started := start(t, parse(t, fmt.Sprintf(`principals:
  a: {token_env: A, roles: [agnet, cfo, night-shift]}
servers: {s: {url: %[2]q}}
tools:
  missing: {command: ./no-such-program}
  unfilled: {command: [%[1]q, "${HOME}/x", "${GIVEN}"], env: {GIVEN: x}}
  listed: {command: [%[1]q], schema: {type: array}, key: args.n, may_shrink: n}
labels: {seen: {}}
inputs:
  writes: {tool: pay, tools: [lisetd]}
budgets:
  b: {tools: [refnud], limit: 1}
rules:
  - {name: r, then: ask, approvers: cfo, when: "'night-shift' in principal.roles"}
  - {name: d, then: deny, set_labels: {seen: true}}
tests:
  - {name: t, tool: gone, expect: deny}
`, program, serve(t, "pay"))))
	want := `writ.yaml:2: principal "a": neither Writ nor any rule knows the role "agnet"
writ.yaml:5: tool "missing": the program "./no-such-program" is not found, or not executable
writ.yaml:6: tool "unfilled": ${HOME} is not filled in within command; pass it in env
writ.yaml:7: tool "listed": arguments are always an object, and the schema's type is "array"
writ.yaml:7: tool "listed": its key reads n, which may shrink, so a lowered redemption would be another transaction
writ.yaml:10: input "writes" is never available, since no read-only tool is named "pay"
writ.yaml:10: input "writes": the pattern "lisetd" matches no known tool
writ.yaml:12: budget "b": the pattern "refnud" matches no known tool
writ.yaml:15: rule "d": set_labels writes nothing with then: deny
writ.yaml:17: test "t": there is no known tool "gone"`
	if got := strings.Join(started.Warnings(t.Context()), "\n"); got != want {
		t.Errorf("warned\n%s", got)
	}
}
