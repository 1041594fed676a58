package config_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func listen(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return listener.URL
}

func TestAToolOfAServerThatIsDownIsOutOfReachUntilItIsBack(t *testing.T) {
	var up atomic.Bool
	handler := handlerOf(newServer("pay"))
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	catalog := start(t, parse(t, fmt.Sprintf("servers: {s: {url: %q, prefix: s_}}", url))).Setup().Catalog
	if tool := catalog.Tool(t.Context(), "s_pay"); tool == nil || tool.Actuator != nil {
		t.Errorf("while it is down, got %+v", tool)
	}
	if tool := catalog.Tool(t.Context(), "pay"); tool != nil {
		t.Errorf("without the prefix, got %+v", tool)
	}
	up.Store(true)
	// Each look waits for one start, which may have begun while the server was still down.
	for catalog.Tool(t.Context(), "s_pay").Actuator == nil {
		continue
	}
	if tool := catalog.Tool(t.Context(), "s_other"); tool != nil {
		t.Errorf("once it has listed its tools, got %+v", tool)
	}
}

func TestAHungServerHoldsUpNoOthersTool(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	hung := listen(t, func(http.ResponseWriter, *http.Request) { <-release })
	catalog := start(t, parse(t, fmt.Sprintf("servers: {hung: {url: %q}, well: {url: %q}}", hung, serve(t, "pay")))).Setup().Catalog
	if tool := catalog.Tool(t.Context(), "pay"); tool == nil || tool.Actuator == nil {
		t.Fatalf("got %+v", tool)
	}
	ctx := &watchedContext{Context: t.Context()}
	if tool := catalog.Tool(ctx, "pay"); tool == nil || ctx.waited {
		t.Errorf("got %v, waited %v", tool, ctx.waited)
	}
}

func TestEnvAndHeadersAreBoundAsWritten(t *testing.T) {
	url := serve(t, "t")
	for _, text := range []string{
		`tools: {t: {command: x, env: {STAGE: staging, TOKEN: "${TOKEN}"}}}`,
		`tools: {t: {http: {url: "http://localhost", headers: {Stage: staging, Token: "${TOKEN}"}}}}`,
		`servers: {s: {url: "` + url + `", headers: {Stage: staging, Token: "${TOKEN}"}}}`,
	} {
		address := func(text, token string) string {
			_, address := start(t, parse(t, text), "TOKEN="+token, "OTHER="+token).Setup().Catalog.Tool(t.Context(), "t").Actuator.Destination()
			return address
		}
		first := address(text, "one")
		if first != address(text, "two") {
			t.Errorf("%s: a new secret changes the address", text)
		}
		if first == address(strings.Replace(text, "staging", "prod", 1), "one") || first == address(strings.Replace(text, "${TOKEN}", "${OTHER}", 1), "one") {
			t.Errorf("%s: another setting leaves the address as it is", text)
		}
	}
}

func TestAnOverlayGivesItsTerms(t *testing.T) {
	started := start(t, parse(t, fmt.Sprintf("servers: {s: {url: %q}}\ntools: {pay: {requires: permit, on_approve: redeem}}", serve(t, "pay"))))
	if tool := started.Setup().Catalog.Tool(t.Context(), "pay"); tool.Actuator == nil || !tool.Terms.NeedsPermit || !tool.Terms.Redeem {
		t.Errorf("got %+v", tool)
	}
}

func TestAReloadKeepsTheServersThatAreUnchanged(t *testing.T) {
	const text = "servers: {kept: {url: %q}, changed: {url: %q, headers: {A: %s}}}"
	kept, changed := serve(t, "a"), serve(t, "b")
	first := start(t, parse(t, fmt.Sprintf(text, kept, changed, "one")))
	before := first.Setup().Catalog.Tools(t.Context())
	second, err := parse(t, fmt.Sprintf(text, kept, changed, "two")).StartAfter(first, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	statuses := func(tools []*commands.Tool) string {
		return fmt.Sprint(run(t, tools[0]).Status, " ", run(t, tools[1]).Status)
	}
	_, _ = first.Close(), first.Close()
	if old, now := statuses(before), statuses(second.Setup().Catalog.Tools(t.Context())); old != "executed blocked" || now != "executed executed" {
		t.Errorf("the old tools are %s, and the new ones %s", old, now)
	}
	if _ = second.Close(); statuses(before) != "blocked blocked" {
		t.Error("a server outlives its last runtime")
	}
}

func TestClosingWaitsForARunningCall(t *testing.T) {
	server, arrived, release := newServer("quick"), make(chan struct{}), make(chan struct{})
	server.AddTool(&mcp.Tool{Name: "slow", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			close(arrived)
			<-release
			return &mcp.CallToolResult{}, nil
		})
	started := start(t, parse(t, fmt.Sprintf("servers: {s: {url: %q}}", listen(t, handlerOf(server).ServeHTTP))))
	outcome, closed := make(chan commands.Outcome), make(chan error)
	go func() { outcome <- actuate(t, started, "slow") }()
	<-arrived
	go func() { closed <- started.Close() }()
	last := actuate(t, started, "quick")
	for last.Status == domain.StatusExecuted {
		last = actuate(t, started, "quick")
	}
	close(release)
	if last.Status != domain.StatusBlocked || !strings.Contains(last.Failure.Message, "being stopped") {
		t.Errorf("a new call is %s: %v", last.Status, last.Failure)
	}
	if got := <-outcome; got.Status != domain.StatusExecuted || <-closed != nil {
		t.Errorf("the running call is %s: %v", got.Status, got.Failure)
	}
}
