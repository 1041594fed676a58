package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/domain"
)

// wholePolicy uses names before it declares them, and has a secret in each place that takes one.
const wholePolicy = `rules:
  - {when: content.contains("x"), name: a, phase: Tool_Result, set_labels: {seen: True, level: 2}}
  - {name: b, phase: tool_call, when: inputs.open, narrow: {n: inputs.nav.cash * 0.50}}
  - {name: c, then: defer, when: "inputs[args.which]"}
budgets:
  calls: {limit: 3}
  money: {tools: pay, amount: args.n, limit: 1000.00, per: inputs.nav.owner, window: 7d}
labels:
  seen:
  level: {values: [1, 2], initial: 1, monotonic: true}
inputs:
  nav: {http: {url: "http://me:secret@localhost/?key=secret", headers: {A: secret}}, arguments: {id: args.id}, max_age: 5s, as_of: at}
  open: {command: [check, secret], env: {A: secret}, timeout: 20s}
tools:
  pay: {command: x, on_approve: redeem, may_shrink: n, requires: [grant, permit], target: args.id}
principals:
  ops: {token_env: OPS, roles: approver}
`

func TestTheWholePolicyReachesTheSetup(t *testing.T) {
	setup := start(t, parse(t, wholePolicy)).Setup()
	policy, terms := setup.Policy, setup.Catalog.Tool(t.Context(), "pay").Terms
	calls, money := policy.Budgets[0], policy.Budgets[1]
	got := fmt.Sprintln(policy.Rules[1].Inputs, policy.Rules[2].Inputs, money.Inputs, calls.Per, calls.Amount == nil, money.Per, money.Limit,
		money.Window, terms.Redeem, terms.NeedsPermit, terms.NeedsGrant, terms.MayShrink, setup.Roles, setup.Inputs[1].Timeout)
	if want := "[open nav] [nav open] [nav] principal true expression 1000.00 168h0m0s true true true [n] map[ops:[approver]] 20s\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if target, err := terms.Target(&domain.Facts{Arguments: arguments(t, `{"id": 7}`)}); target != "7" {
		t.Errorf("the target is %q, %v", target, err)
	}
}

func TestTheDocumentHoldsThePolicyAndNoSecret(t *testing.T) {
	document := func(text string) string { return string(start(t, parse(t, text)).Setup().Policy.Document) }
	got := document(wholePolicy)
	for _, want := range []string{
		`{"name":"a","phase":"tool_result","when":"content.contains(\"x\")","set_labels":{"level":"2","seen":"true"}}`,
		`{"name":"b","when":"inputs.open","narrow":{"n":"inputs.nav.cash*0.50"}}`,
		`"labels":{"level":{"values":["1","2"],"initial":"1","monotonic":true},"seen":{}}`,
		`"money":{"tools":["pay"],"amount":"args.n","limit":"1000.00","per":"inputs.nav.owner","window":"168h0m0s"}`,
		`"arguments":{"id":"args.id"},"as_of":"at","max_age":"5s"}`,
		`"tools":{"pay":{"on_approve":"redeem","may_shrink":["n"],"requires":["permit","grant"],"target":"args.id"}}`,
		`"roles":{"ops":["approver"]}`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
	if strings.Contains(got, "secret") {
		t.Errorf("a secret is in %s", got)
	}
	for old, changed := range map[string]string{"localhost": "127.0.0.1", "[check,": "[other,"} {
		if document(strings.Replace(wholePolicy, old, changed, 1)) == got {
			t.Errorf("the document is the same with %s", changed)
		}
	}
}

func TestDurationsTakeDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"1d": 24 * time.Hour, "1d 12h": 36 * time.Hour, "90m": 90 * time.Minute} {
		if got := start(t, parse(t, "budgets: {b: {limit: 1, window: "+text+"}}")).Setup().Policy.Budgets[0].Window; got != want {
			t.Errorf("%s is %s", text, got)
		}
	}
}

func TestMistakesInAPolicyHaveTheirLineAndCause(t *testing.T) {
	const declared = "labels: {trust: {values: [high, low]}}\ninputs: {nav: {command: x}, scan: {command: x, arguments: {text: content}}}\n"
	for text, want := range map[string]string{
		`rules: [{name: r, then: deny, when: labels.turst == "low"}]`:      `when: the label "turst" is not declared; there are trust`,
		`rules: [{name: r, then: deny, when: labels.trust == "lwo"}]`:      `when: the label trust is never "lwo"`,
		`rules: [{name: r, then: deny, when: inputs.nva}]`:                 `when: the input "nva" is not declared`,
		`rules: [{name: r, then: deny, when: inputs.scan}]`:                "when: a tool_call rule cannot read the input scan, whose arguments read content",
		`rules: [{name: r, then: deny, when: result.ok}]`:                  "when: a tool_call rule cannot read result",
		`rules: [{name: r, then: deny, when: content == ""}]`:              "when: a tool_call rule cannot read content",
		`rules: [{name: r, then: deny, when: result.ok, phase: response}]`: "when: a response rule cannot read result",
		`rules: [{name: r, then: deny, phase: result}]`:                    "phase must be one of",
		`rules: [{name: r, then: deny, phase: request, tools: a}]`:         "tools has no place in a request rule",
		`rules: [{name: r, phase: response, narrow: {n: 1}}]`:              "narrow has no place in a response rule",
		`rules: [{name: r, phase: tool_result, narrow: {n: 1}}]`:           "narrow has no place in a tool_result rule",
		`rules: [{name: r, phase: tool_result, then: ask}]`:                "a tool_result rule cannot ask",
		`rules: [{name: r, phase: tool_result, then: defer}]`:              "a tool_result rule cannot defer",
		`rules: [{name: r, set_labels: {turst: low}}]`:                     `the label "turst" is not declared under labels; did you mean "trust"?`,
		`rules: [{name: r, set_labels: {trust: none}}]`:                    `"none" is not a value of the label "trust"`,
		`rules: [{name: r, set_labels: {}}]`:                               "set_labels is empty",
		`rules: [{name: r, narrow: {n: args.n > 1}}]`:                      "n: the expression gives bool, not a number",
		`rules: [{name: r, narrow: {n: 1}, quorum: 2}]`:                    "quorum is only for a rule that asks",
		`default: defer`:                                      "default must be one of allow, ask, deny",
		`budgets: {b: {amount: args.n}}`:                      `budget "b" needs a limit`,
		`budgets: {b: {limit: -1}}`:                           "limit must be a number from 0 up",
		`budgets: {b: {limit: "1,000"}}`:                      "limit must be a number from 0 up",
		`budgets: {b: {limit: 1, per: user}}`:                 "per must be principal, session, global or an expression",
		`budgets: {b: {limit: 1, amount: result.cost}}`:       "amount: a budget cannot read result",
		`budgets: {b: {limit: 1, window: 999999999d}}`:        "window must be a duration",
		`tools: {t: {command: x, key: string(now)}}`:          "key: a key cannot read now",
		`tools: {t: {command: x, key: labels.trust}}`:         "key: a key cannot read labels",
		`tools: {t: {command: x, target: inputs.nav}}`:        "target: a target cannot read inputs",
		`tools: {t: {command: x, requires: approval}}`:        "requires must be one of permit, grant",
		`tools: {t: {command: x, on_approve: wait}}`:          "on_approve must be one of run, redeem",
		`tests: [{name: t, tool: a}]`:                         "a test needs expect",
		`tests: [{name: t, phase: request, expect: allow}]`:   "a test needs content",
		`tests: [{name: t, tool: a, expect: ask, result: 1}]`: "result has no place in a test of a tool call",
		`tests: [{name: t, tool: a, expect: ask, rules: r}]`:  `there is no rule "r"`,
		`tests: [{name: t, tool: a, expect: ask, now: noon}]`: "now must be a time",

		`tests: [{name: t, tool: a, expect: ask, principal: p}]`:         `principal names "p", which is not among the principals`,
		`tests: [{name: t, tool: a, expect: ask, inputs: {x: 1}}]`:       `the input "x" is not declared`,
		`tests: [{name: t, tool: a, expect: ask, context: {stgae: up}}]`: `context: json: unknown field "stgae"`,
	} {
		refuses(t, declared+text, "3: "+want)
	}
	for text, want := range map[string]string{
		`labels: {l: {monotonic: true}}`:                                "monotonic needs values",
		`labels: {l: {values: [a, a]}}`:                                 `the value "a" is repeated`,
		`labels: {l: {values: [a], initial: b}}`:                        `"b" is not a value of the label "l"`,
		`inputs: {i: {}}`:                                               `input "i" needs exactly one of`,
		`inputs: {i: {command: x, timeout: 21s}}`:                       "an input's timeout is at most 20s",
		`inputs: {i: {command: x, as_of: at}}`:                          "as_of needs max_age",
		`inputs: {i: {command: x, arguments: {a: labels.l}}}`:           "a: an input's argument cannot read labels",
		`inputs: {i: {http: {url: "http://localhost", method: PUT}}}`:   "an input's method is GET or POST",
		`inputs: {i: {http: {url: "http://localhost", refusals: 404}}}`: "refusals is only for a tool",
		`inputs: {i: {tool: t}}`:                                        `there is no tool "t"`,
		`{inputs: {i: {tool: t}}, tools: {t: {command: x}}}`:            `the tool "t" must have effect: read_only`,
	} {
		refuses(t, text, "1: "+want)
	}
}

func refuses(t *testing.T, text, want string) {
	t.Helper()
	_, err := config.Parse("writ.yaml", []byte(text))
	if err == nil || !strings.HasPrefix(err.Error(), "writ.yaml:"+want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%.200q:\n got %v\nwant %s", text, err, want)
	}
}
