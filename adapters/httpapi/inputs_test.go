package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// withInputs is a rig on real time whose inputs come from a loopback server, which is SERVER in the config.
func withInputs(t *testing.T, yaml string, source http.HandlerFunc) *rig {
	t.Helper()
	server := httptest.NewServer(source)
	t.Cleanup(server.Close)
	return newRig(t, parse(strings.ReplaceAll(yaml, "SERVER", server.URL)+`
default: allow
principals:
  bot: {token_env: bot, roles: [agent]}
  ann: {token_env: ann, roles: [approver]}
tools:
  sell: {command: [sell]}
  mail: {command: [mail]}
  quote: {command: [quote], effect: read_only}
`))
}

func TestAnInputIsFetchedByWritRecordedAndFetchedAgainAfterAnApproval(t *testing.T) {
	var nav atomic.Int64
	nav.Store(1000)
	r := withInputs(t, `
inputs:
  nav: {http: {url: SERVER}, tools: [sell], max_age: 1m}
rules:
  - {name: cap, tools: [sell], when: args.amount > inputs.nav.value, then: deny}
  - {name: large, tools: [sell], when: args.amount > 100, then: ask}
`, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"value": %d}`, nav.Load()) })
	r.get("bot", r.call(use("sell", amount("5"))).ran().url()+"/events").mentions("events.data.decision.inputs.nav.value.value", "1000")
	r.call(use("sell", amount("2000"), `"inputs": {"nav": {"value": 9999}}`)).invalid(`unknown field "inputs"`)
	r.call(use("sell", `{"amount": 2000, "inputs": {"nav": {"value": 9999}}}`)).blocked("denied")
	r.call(use("sell", amount("5"), `"dry_run": true`)).has("explanation.inputs.nav", "ok")

	asked := r.call(use("sell", amount("500"))).asks()
	nav.Store(400)
	r.accept("ann", asked).ok()
	r.outcome(asked).has("status", "blocked").has("decision.rules", "[cap]")
	r.wantEffects(1)
}

func TestAnInputThatIsDownSlowOrStaleRefusesOnlyTheCallsThatNeedIt(t *testing.T) {
	for name, test := range map[string]struct {
		input, cause string
		source       http.HandlerFunc
	}{
		"down": {"", "500", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }},
		"slow": {", timeout: 20ms", "no answer within", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		"stale": {", max_age: 1m, as_of: at", "stale", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"open": true, "at": %q}`, time.Now().Add(-time.Hour).Format(time.RFC3339))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := withInputs(t, `
inputs:
  market: {http: {url: SERVER}`+test.input+`}
rules:
  - {name: shut, tools: [sell], when: "!inputs.market.open", then: deny}
`, test.source)
			r.call(use("sell", "{}")).blocked("denied").mentions("error.message", test.cause)
			r.call(use("mail", "{}")).ran()
		})
	}
}

func TestInputsAreFetchedInParallel(t *testing.T) {
	meeting := make(chan struct{})
	r := withInputs(t, `
inputs:
  a: {http: {url: SERVER/a}}
  b: {http: {url: SERVER/b}}
rules:
  - {name: differ, tools: [sell], when: inputs.a != inputs.b, then: deny}
`, func(w http.ResponseWriter, r *http.Request) {
		// Neither is answered until the other has been asked for.
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-r.Context().Done():
		}
		fmt.Fprint(w, "1")
	})
	r.call(use("sell", "{}")).ran()
}

func TestAnInputCanBeSentTheCallOrComeFromAReadOnlyTool(t *testing.T) {
	r := withInputs(t, `
inputs:
  judge: {http: {url: SERVER, method: POST}}
  price: {tool: quote}
rules:
  - {name: judge, tools: [mail], when: "!inputs.judge.result", then: deny}
  - {name: price, tools: [sell], when: inputs.price.bid < 10, then: deny}
`, func(w http.ResponseWriter, r *http.Request) {
		document := string(must(io.ReadAll(r.Body)))
		fmt.Fprintf(w, `{"result": %t}`, strings.Contains(document, `"to":"friend"`) && strings.Contains(document, `"name":"bot"`))
	})
	r.call(use("mail", `{"to": "friend"}`)).ran()
	r.call(use("mail", `{"to": "foe"}`)).blocked("denied")
	r.tool.will("executed", `{"bid": 9.99}`)
	r.call(use("sell", "{}")).blocked("denied").has("decision.rules", "[price]")
	r.tool.will("executed", `{"bid": 10}`)
	r.call(use("sell", "{}")).ran()
}
