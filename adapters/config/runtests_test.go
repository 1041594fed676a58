package config_test

import (
	"strings"
	"testing"
)

func TestAMissSaysWhatWasDecidedAndWhy(t *testing.T) {
	ran, misses := parse(t, `tools:
  pay: {command: no-such-program, schema: {required: [n], properties: {n: {minimum: 1}}}}
labels: {seen: {}}
inputs: {cap: {command: no-such-program, tools: pay}}
principals: {ops: {token_env: OPS, roles: approver}}
rules:
  - {name: small, when: args.n < 10, then: allow, set_labels: {seen: x}}
  - {name: cap, when: args.n > 100, narrow: {n: inputs.cap}}
tests:
  - {name: fine, tool: pay, arguments: {n: 1}, expect: allow, rules: small, granted: {}, set_labels: {seen: x}}
  - {name: verdict, tool: pay, arguments: {n: 50}, expect: allow}
  - {name: rules, tool: pay, arguments: {n: 1}, expect: allow, rules: []}
  - {name: labels, tool: pay, arguments: {n: 50}, expect: ask, set_labels: {seen: x}}
  - {name: granted, tool: pay, arguments: {n: 500}, inputs: {cap: 20}, expect: ask, granted: {n: 30}}
  - {name: input, tool: pay, arguments: {n: 500}, expect: ask}
  - {name: elsewhere, tool: other, arguments: {n: 500}, inputs: {cap: 20}, expect: ask}
  - {name: schema, tool: pay, expect: allow}
  - {name: narrowed, tool: pay, arguments: {n: 500}, inputs: {cap: 0}, expect: allow}
  - {name: role, tool: pay, principal: ops, expect: deny}
`).RunTests()
	want := []string{
		`11: test "verdict": expected allow, but got ask (default: no rule allows this call, so it needs approval); other rules: small: its condition is false; cap: its`,
		`12: test "rules": expected the rules [], but got ["small"]`,
		`13: test "labels": expected set_labels {"seen":"x"}, but got {}`,
		`14: test "granted": expected the arguments {"n":30} to be granted, but got {"n":20}`,
		`15: test "input": expected ask, but got deny (cap: the rule failed: input cap is unavailable: the test does not give it)`,
		`16: test "elsewhere": expected ask, but got deny (cap: the rule failed: input cap is unavailable: it is not fetched for other)`,
		`17: test "schema": expected allow, but got deny (the arguments do not fit the schema: `,
		`18: test "narrowed": expected allow, but got deny (the arguments do not fit the schema: `,
		`19: test "role": ops lacks the role agent`,
	}
	if ran != 10 || len(misses) != len(want) {
		t.Fatalf("ran %d, and missed\n%s", ran, strings.Join(misses, "\n"))
	}
	for i, miss := range misses {
		if !strings.HasPrefix(miss, "writ.yaml:"+want[i]) {
			t.Errorf(" got %s\nwant %s", miss, want[i])
		}
	}
}

func TestATestGivesRulesAllTheirFacts(t *testing.T) {
	_, misses := parse(t, `namespace: shop
default: deny
servers: {s: {command: no-such-program}}
tools: {get: {key: args.id}}
rules:
  - name: all
    then: allow
    when: >
      tool.effect == "read_only" && tool.actuator == "mcp" && principal.attrs.tier == 2 && now.getHours() == 8
      && [call.namespace, call.key, call.session, call.context.stage] == ["shop", "k", "s", "prod"]
tests:
  - {name: t, tool: get, effect: read_only, arguments: {id: k}, principal: {attrs: {tier: 2}}, session: s,
     context: {stage: prod}, now: "2026-03-02T09:30:00+01:00", expect: allow}
`).RunTests()
	if len(misses) > 0 {
		t.Error(misses)
	}
}
