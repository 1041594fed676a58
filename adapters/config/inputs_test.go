package config_test

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore/memory"
)

// fetch has a kernel try a call to pay, and gives what it read for the input "it".
func fetch(t *testing.T, input, more string) domain.Reading {
	t.Helper()
	kernel, err := commands.New(commands.Options{Store: memory.New(), Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close(context.WithoutCancel(t.Context()))
	text := "inputs: {it: " + input + "}\nrules: [{name: r, when: has(inputs.it), then: allow}]\ntools: {pay: {command: x}}\n" + more
	if err := kernel.Configure(t.Context(), start(t, parse(t, text), os.Environ()...).Setup()); err != nil {
		t.Fatal(err)
	}
	trial, err := kernel.DryRun(t.Context(), domain.Call{
		Principal: domain.Principal{Name: "bot", Roles: []domain.Role{domain.RoleAgent}},
		Tool:      "pay", Session: "s", Arguments: arguments(t, `{"id": "a&b=c", "n": 9007199254740993.10}`),
	})
	reading := trial.Ruling.Inputs["it"]
	if err != nil || (trial.Ruling.Verdict == domain.VerdictAllow) != (reading.Error == "") {
		t.Fatalf("decided %+v, %v", trial.Ruling, err)
	}
	return reading
}

func TestAnInputSendsItsArgumentsOrTheCall(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s ?%s seals:%d %s", r.Method, r.URL.RawQuery, len(r.Header.Values("Writ-Seal")), body)
	}))
	defer echo.Close()
	for input, parts := range map[string][]string{
		`{http: {url: %q}}`: {"GET ? seals:0 "},
		`{http: {url: %q}, arguments: {id: args.id, n: args.n}}`:             {"GET ?id=a%26b%3Dc&n=9007199254740993.10 "},
		`{http: {url: %q, method: post}, arguments: {who: principal.roles}}`: {`POST ? seals:0 {"who":["agent"]}`},
		`{http: {url: %q, method: post}}`: {
			`{"input":{"args":{"id":"a&b=c","n":9007199254740993.10},"call":{`, `"session":"s"},"now":"2`,
			`"principal":{"attended":false,"attrs":{},"name":"bot","roles":["agent"]}`,
			`"tool":{"actuator":"command","effect":"write","name":"pay","version":""}}}`,
		},
	} {
		var got string
		_ = json.Unmarshal(fetch(t, fmt.Sprintf(input, echo.URL), "").Value, &got)
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("%s: %s is not in %s", input, part, got)
			}
		}
	}
	if got := fetch(t, fmt.Sprintf(`{http: {url: %q}, arguments: {x: args.absent}}`, echo.URL), ""); got.Error != "its argument x: no such key: absent" {
		t.Errorf("read %+v", got)
	}
}

func TestACommandInputGetsTheCallOnStdin(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs cat")
	}
	if got := fetch(t, "{command: cat}", ""); !strings.HasPrefix(string(got.Value), `{"input":{"args":{"id":`) {
		t.Errorf("read %s, %s", got.Value, got.Error)
	}
}

func TestAServersToolIsAnInputOnlyIfReadOnly(t *testing.T) {
	servers := fmt.Sprintf("servers: {s: {url: %q, trust_annotations: true}}", serve(t, "get_meta", "put"))
	if got := fetch(t, "{tool: get_meta}", servers); !strings.Contains(string(got.Value), "writ/transaction") || strings.Contains(string(got.Value), "writ/seal") {
		t.Errorf("read %s, %s", got.Value, got.Error)
	}
	if got := fetch(t, "{tool: put}", servers); !strings.Contains(got.Error, "no read-only tool put") {
		t.Errorf("read %s, %s", got.Value, got.Error)
	}
}

func TestMaxAgeCountsFromTheAnswersOwnTime(t *testing.T) {
	now := time.Now()
	for at, want := range map[string]string{
		`"` + now.Format(time.RFC3339Nano) + `"`: "",
		fmt.Sprint(now.Unix(), ".25"):            "",
		fmt.Sprintf(`"%d"`, now.Unix()):          "",
		`"2020-01-01T01:00:00+01:00"`:            "it is stale",
		`"2020-01-01 00:00:00Z"`:                 "it is stale",
		"1577836800":                             "it is stale",
		"0":                                      "it is stale",
		"1577836800000":                          "not a time",
		`"0001-01-01T00:00:00Z"`:                 "not a time",
		`"NaN"`:                                  "not a time",
		"null":                                   "not a time",
		"":                                       "the answer has no field quote.at",
	} {
		source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"quote": {"at": %s}}`, at) }))
		got := fetch(t, fmt.Sprintf(`{http: {url: %q}, as_of: quote.at, max_age: 1h}`, source.URL), "").Error
		if source.Close(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", at, got, want)
		}
	}
}
