//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/writ-kernel/writ/adapters/executor"
	"github.com/writ-kernel/writ/adapters/httpapi"
)

const payouts = `
default: allow
principals:
  bot: {token_env: BOT_TOKEN, roles: [agent]}
  till: {token_env: TILL_TOKEN, roles: [executor]}
tools:
  payout: {external: true}
  quote: {external: true}
rules:
  - {name: cap, when: has(args.amount), narrow: {amount: 100}}
  - {name: no-pins, phase: tool_result, when: content.contains("PIN"), then: deny}
`

// till is a service behind the middleware. It answers as its arguments say, and reaches Writ through a link that can fail.
type till struct {
	*site
	node *server
	bot  httpDoor
	url  string
	ran  atomic.Int32
}

// newTill loses so many of Writ's answers on the route that ends in losing.
func newTill(t *testing.T, losing string, loseAnswers int32) *till {
	s := &till{site: newSite(t, payouts)}
	var lost atomic.Int32
	s.node = s.serve()
	s.bot = s.node.http("bot")
	writ, err := url.Parse(s.node.url)
	check(t, err)
	link := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(writ) },
		ModifyResponse: func(r *http.Response) error {
			if strings.HasSuffix(r.Request.URL.Path, losing) && lost.Add(1) <= loseAnswers {
				return io.ErrUnexpectedEOF
			}
			return nil
		},
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	})
	t.Cleanup(link.Close)
	guard, err := executor.New(executor.Config{URL: link.URL, Token: tokenOf("till"), ReportFor: 3 * time.Second, Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	mux := http.NewServeMux()
	mux.Handle("POST /payouts", guard.Tool("payout", s))
	mux.Handle("POST /careless/{to}", guard.Tool("payout", s))
	mux.Handle("/accounts/", guard.Tool("payout", s))
	mux.Handle("POST /to/{to}", guard.ToolWith("payout", func(r *http.Request, _ []byte) (json.RawMessage, error) {
		return json.Marshal(object{"to": r.PathValue("to")})
	}, s))
	service := httptest.NewServer(mux)
	t.Cleanup(service.Close)
	s.url = service.URL
	return s
}

func (s *till) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.ran.Add(1)
	told := struct {
		Status, Times int
		Say           string
	}{http.StatusOK, 1, "paid"}
	_ = json.NewDecoder(r.Body).Decode(&told)
	if _, limited := r.Context().Deadline(); !limited || r.FormValue("amount") != "" || r.Header.Get(executor.TransactionHeader) == "" {
		s.t.Error("the handler has no deadline or transaction, or can read an amount that was not sealed")
	}
	if told.Status == 0 {
		panic("as it was told to")
	}
	w.WriteHeader(told.Status)
	fmt.Fprint(w, strings.Repeat(told.Say, told.Times))
}

func (s *till) sealed(tool, arguments string) reply {
	s.t.Helper()
	return s.bot.call(call{Tool: tool, Key: arguments, Arguments: []byte(arguments)}).is("sealed").hasCode(202)
}

func (s *till) send(path, seal, body string) reply {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+path, strings.NewReader(body))
	check(s.t, err)
	request.Header.Set(executor.SealHeader, seal)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	r := reply{t: s.t, code: response.StatusCode}
	r.body, r.err = io.ReadAll(response.Body)
	return r
}

func (s *till) wantRuns(want int32) {
	s.t.Helper()
	if got := s.ran.Load(); got != want {
		s.t.Fatalf("the handler ran %d times, want %d", got, want)
	}
}

func TestGoingAroundWritGetsAnAgentNowhere(t *testing.T) {
	s := newTill(t, "", 0)
	const asked, granted = `{"amount": 500, "note": "&amount=999&"}`, `{"note": "&amount=999&", "amount": 100.0}`
	sealed := s.sealed("payout", asked)
	s.send("/payouts", "", granted).hasCode(403)
	s.send("/payouts", "forged", granted).hasCode(403)
	s.send("/payouts", sealed.Seal, asked).hasCode(403)
	s.send("/payouts", s.sealed("quote", granted).Seal, granted).hasCode(403)
	s.bot.post("/v1/seals/redeem", fmt.Sprintf(`{"seal": %q, "arguments": %s}`, sealed.Seal, granted)).hasCode(403)
	s.bot.post("/v1/transactions/"+sealed.ID+"/outcome", `{"status": "blocked"}`).hasCode(403)
	s.send("/payouts?amount=999", sealed.Seal, granted).hasCode(400)
	s.send("/careless/me", sealed.Seal, granted).hasCode(400)
	s.send("/payouts", sealed.Seal, granted+`, "tool": "quote"`).hasCode(400)
	s.send("/payouts", sealed.Seal, `{"amount": 999, `+granted[1:]).hasCode(400)
	s.send("/accounts/other", sealed.Seal, granted).hasCode(400)
	const twoPayees = `{"to": [{"iban": "GOOD", "IBAN": "OTHER"}]}`
	s.send("/payouts", s.sealed("payout", twoPayees).Seal, twoPayees).hasCode(400)
	s.wantRuns(0)

	s.send("/payouts", sealed.Seal, granted).hasCode(200)
	s.send("/payouts", sealed.Seal, granted).hasCode(409)
	s.wantRuns(1)
	s.bot.settled(sealed.ID).is("executed").hasResult(`"paid"`)
	s.bot.get("/v1/seals/refused").hasCode(403)
	if refused := printed[httpapi.RefusedSealList](s.site, "refused-seals").Refusals; len(refused) != 5 || refused[0].Transaction.String() != sealed.ID {
		t.Errorf("the refusals on record are %+v", refused)
	}

	overMCP := s.node.mcp("bot").call(call{Tool: "payout", Arguments: []byte(`{"to": "a"}`)}).is("sealed")
	s.send("/to/b", overMCP.Seal, "").hasCode(403)
	s.send("/to/a", overMCP.Seal, "").hasCode(200)
}

func TestTheMiddlewareReportsWhatItsHandlerDid(t *testing.T) {
	s := newTill(t, "", 0)
	for _, c := range []struct {
		arguments, status string
		code              int
		shows             string
	}{
		{`{"status": 201, "say": "{\"a\": 1}"}`, "executed", 201, `{"a": 1}`},
		{`{"status": 422}`, "blocked", 422, "paid"},
		{`{"status": 409}`, "unknown", 409, "paid"},
		{`{"status": 500}`, "unknown", 500, "paid"},
		{`{"status": 0}`, "unknown", 500, "panicked"},
		{`{"say": "PIN 1234"}`, "executed", 200, `"result_withheld":true`},
		{`{"say": "x", "times": 300000}`, "executed", 200, "xxx"},
		{`{"say": "x", "times": 5000000}`, "executed", 200, "larger than 4 MiB"},
		{`{"say": "{\"a\": 1, \"a\": 2}"}`, "executed", 200, "could not take the result"},
	} {
		sealed := s.sealed("payout", c.arguments)
		if told := s.send("/payouts", sealed.Seal, c.arguments).hasCode(c.code); !strings.Contains(string(told.body), c.shows) || strings.Contains(string(told.body), "1234") {
			t.Errorf("%s showed %.200s", c.arguments, told.body)
		}
		if got := s.bot.settled(sealed.ID).Status; string(got) != c.status {
			t.Errorf("%s is %s, want %s", c.arguments, got, c.status)
		}
	}
}

func TestTheMiddlewareRepeatsAReportAndNeverARedemption(t *testing.T) {
	for name, c := range map[string]struct {
		losing     string
		lost, runs int32
		code       int
		events     string
	}{
		"one report's answer":   {"outcome", 1, 1, 200, " OutcomeRecorded"},
		"every report's answer": {"outcome", 1000, 1, 502, " OutcomeRecorded"},
		"the redemption's":      {"redeem", 1, 0, 503, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTill(t, c.losing, c.lost)
			sealed := s.sealed("payout", `{}`)
			s.send("/payouts", sealed.Seal, "").hasCode(c.code)
			s.send("/payouts", sealed.Seal, "").hasCode(409)
			s.wantRuns(c.runs)
			s.wantEvents(sealed.ID, "ExecutionClaimed Sealed ActuationStarted"+c.events)
		})
	}
}
