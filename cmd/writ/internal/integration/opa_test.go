//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const regoPolicy = `package refunds

default allow := false

allow if {
	input.tool.name == "refund"
	"agent" in input.principal.roles
	input.args.amount <= 100
}
`

const opaConfig = `
default: allow
tools:
  refund: {command: [cat]}
  note: {command: [cat]}
inputs:
  opa: {http: {url: "http://%s/v1/data/refunds/allow", method: POST}}
rules:
  - {name: opa, tools: [refund], when: "!inputs.opa.result", then: deny, reason: OPA says no}
`

func TestARealOPATakesPartInADecision(t *testing.T) {
	need(t, "opa")
	s := newSite(t)
	address := freeAddress(t)
	rego := filepath.Join(s.data, "refunds.rego")
	check(t, os.WriteFile(rego, []byte(regoPolicy), 0o600))
	check(t, os.WriteFile(filepath.Join(s.data, "writ.yaml"), fmt.Appendf(nil, opaConfig, address), 0o600))
	opa := s.command("opa", "run", "--server", "--addr", address, "--skip-version-check", "--log-level", "error", rego)
	check(t, opa.Start())
	stop := func() { _, _ = opa.Process.Kill(), opa.Wait() }
	defer stop()
	awaitHealthy(t, "http://"+address+"/health")

	want := func(tool, arguments, status, reason string) {
		t.Helper()
		output, _ := s.command(writProgram(), "call", tool, arguments, "--json").Output()
		var got struct {
			Status   string
			Decision struct{ Reason string }
		}
		if err := json.Unmarshal(output, &got); err != nil || got.Status != status || !strings.Contains(got.Decision.Reason, reason) {
			t.Fatalf("%s %s gave %s, want %s because %q", tool, arguments, output, status, reason)
		}
	}
	want("refund", `{"amount": 100}`, "executed", "")
	want("refund", `{"amount": 100.01}`, "blocked", "OPA says no")
	want("refund", `{"amount": 500, "inputs": {"opa": {"result": true}}}`, "blocked", "OPA says no")
	stop()
	want("refund", `{"amount": 1}`, "blocked", "input opa is unavailable")
	want("note", `{}`, "executed", "")
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func awaitHealthy(t *testing.T, url string) {
	t.Helper()
	for giveUp := time.Now().Add(patience); time.Now().Before(giveUp); time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	t.Fatal("gave up waiting for ", url)
}
