package expr_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

var scope = expr.Scope{
	Labels: map[string]domain.Label{"trust": {Values: []string{"high", "low"}}, "note": {}},
	Inputs: map[string][]string{"nav": nil, "down": nil, "absent": nil},
}

// outcome gives an expression's value as JSON, or its error.
func outcome(src string, facts *domain.Facts) string {
	compiled, err := scope.JSON(src)
	if err != nil {
		return "does not compile: " + err.Error()
	}
	value, err := compiled.Eval(facts)
	if err != nil {
		return "fails: " + err.Error()
	}
	return string(value)
}

func expect(t *testing.T, facts *domain.Facts, cases map[string]string) {
	t.Helper()
	for src, want := range cases {
		got := outcome(src, facts)
		if isError := strings.HasPrefix(want, "fails") || strings.HasPrefix(want, "does not"); got != want && (!isError || !strings.HasPrefix(got, want)) {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestAnExpressionReportsTheInputsThatItReads(t *testing.T) {
	for src, want := range map[string]string{
		`args.inputs.nav`:                               "[]",
		`inputs.nav.cash + inputs["nav"].debt`:          "[nav]",
		`has(inputs.nav) && inputs.?down.orValue(true)`: "[down nav]",
		`inputs[?"down"]`:                               "[down]",
		`inputs[args.which]`:                            "[absent down nav]",
		`[inputs][0].nav`:                               "[absent down nav]",
		`args.list.all(inputs, inputs.other)`:           "[]",
		`inputs.nav.all(inputs, inputs.other)`:          "[nav]",
		`args.list.all(inputs, .inputs.down)`:           "[down]",
	} {
		if compiled, err := scope.JSON(src); err != nil || fmt.Sprint(compiled.Inputs) != want {
			t.Errorf("%s: got %v, %v; want %s", src, compiled.Inputs, err, want)
		}
	}
}

func TestAnUnavailableInputFailsHoweverItIsRead(t *testing.T) {
	const down = "fails: input down is unavailable: no answer"
	expect(t, &domain.Facts{Inputs: domain.Readings{"nav": {Value: json.RawMessage(`{"cash": 0.10}`)}, "down": {Error: "no answer"}}}, map[string]string{
		`inputs.nav.cash * 3`: "0.30", `has(inputs.nav.debt)`: "false", `"nav" in inputs`: "true",
		`inputs.down`: down, `has(inputs.down)`: down, `has(inputs.down.x)`: down, `inputs.?down.orValue(1)`: down,
		`inputs.?down.?x.hasValue()`: down, `inputs[?"down"].hasValue()`: down, `inputs["do" + "wn"]`: down,
		`"down" in inputs`: down, `inputs`: down, `[inputs][0].?down.orValue(1)`: down, `inputs.all(name, inputs[name] != null)`: down,
		`has(inputs.absent)`: "fails: input absent is unavailable: it was not fetched",
		`inputs.?other`:      `does not compile: the input "other" is not declared`,
	})
}

func TestLabelsAreDeclared(t *testing.T) {
	expect(t, &domain.Facts{Labels: domain.Labels{"trust": "low", "note": ""}}, map[string]string{
		`labels.trust == "low" && labels["note"] != "any" && labels.trust != ""`: "true",
		`has(labels.turst)`:               `does not compile: the label "turst" is not declared; there are note, trust`,
		`"lwo" != labels["trust"]`:        `does not compile: the label trust is never "lwo"`,
		`labels.trust in ["high", "mid"]`: `does not compile: the label trust is never "mid"`,
	})
}

func TestContentIsTheMessageOrTheResultsText(t *testing.T) {
	const blocks = `{"content":[{"text":"a","type":"text"},{"type":"image"},{"resource":{"text":"b"},"type":"resource"}]}`
	for _, c := range []struct{ actuator, result, want string }{
		{"command", `"a\nb"`, "a\nb"}, {"mcp", blocks, "a\nb"}, {"http", blocks, blocks}, {"http", `null`, ""},
		{"mcp", `{"structuredContent": {"n": 1.10, "a": "<b>"}}`, `{"structuredContent":{"a":"<b>","n":1.10}}`},
	} {
		facts := &domain.Facts{Phase: domain.PhaseToolResult, Tool: domain.ToolRef{Actuator: c.actuator}}
		facts.Result = func() (any, error) { return domain.ParseJSON([]byte(c.result), domain.MaxNesting) }
		expect(t, facts, map[string]string{fmt.Sprintf("content == %q && result == result", c.want): "true"})
	}
	facts := factsWith(`{"content": "hello"}`)
	expect(t, facts, map[string]string{`content`: "fails: there is no content in the phase tool_call", `result`: "fails: there is no result"})
	facts.Phase = domain.PhaseRequest
	expect(t, facts, map[string]string{`content`: `"hello"`})
}

func TestAnAmountKeepsItsDecimalPlaces(t *testing.T) {
	facts := factsWith(`{"n": 12.50, "text": "0.10", "none": null, "word": "ten"}`)
	for src, want := range map[string]string{
		`args.n`: "12.50", `args.text`: "0.10", `args.n * 2`: "25.00", `decimal(args.text) + 1`: "1.10", `500.00`: "500.00", `1e3`: "1000",
		`args.none`: "the expression gives null", `args.word`: `"ten" is not a decimal number`, `1 / 3`: "a number has more than 100 digits",
	} {
		compiled, err := scope.Amount(src)
		if err != nil {
			t.Fatal(err)
		}
		if amount, err := compiled.Eval(facts); err == nil && amount.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", src, amount, err, want)
		}
	}
}

func TestValuesAsJSON(t *testing.T) {
	expect(t, factsWith(sampleArguments), map[string]string{
		`[args.big, args.none, args.?gone, args.?yes, now, duration("1m")]`: `[9007199254740993,null,null,true,"2026-03-02T10:00:00Z","60s"]`,
		`1.50`: "1.50", `b"x"`: "fails: JSON has no bytes",
	})
	expect(t, factsWith(largeArguments()), map[string]string{`lists.range(100).map(x, args.text)`: "fails: the expression exceeds its cost limit"})
}
