package httptool

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func TestAPostCarriesArgumentsAndHeaders(t *testing.T) {
	const arguments = `{"amount":12.50,"id":9007199254740993,"note":"<&>"}`
	call := dispatch(arguments)
	call.Trace = domain.Trace{Parent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", State: "a=b"}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Idempotency-Key": call.Transaction.String(), "Writ-Seal": "the.signed.seal",
			"Traceparent": call.Trace.Parent, "Tracestate": "a=b",
			"Content-Type": "application/json", "X-Token": "t", "Authorization": "Basic dTpw",
		} {
			if got := r.Header.Get(name); got != value {
				t.Errorf("%s is %q, want %q", name, got, value)
			}
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s%s %d %s", r.Method, r.Host, r.RequestURI, r.ContentLength, body)
	})
	url := strings.Replace(server.URL, "://", "://u:p@", 1) + "/refunds?v=2"
	refund := tool(t, Config{URL: url, Headers: map[string]string{"x-token": "t", "host": "shop"}})
	want(t, refund.Actuate(t.Context(), call), domain.StatusExecuted, "", "POST shop/refunds?v=2 51 "+arguments)
	if kind, address := refund.Destination(); kind != "http" || address != "POST "+url {
		t.Errorf("the destination is %s %s", kind, address)
	}
}

func TestAGetCarriesArgumentsInItsQuery(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.TransferEncoding != nil || r.Header["Content-Length"] != nil {
			t.Errorf("not a GET without a body: %s %v %v", r.Method, r.TransferEncoding, r.Header)
		}
		_, _ = io.WriteString(w, r.URL.RawQuery)
	})
	for _, test := range []struct{ own, arguments, query string }{
		{"", `{}`, ""},
		{"?z=%7e&a", `{}`, "z=%7e&a"},
		{"?z=1", `{"q":"a b&z=2#","zz":true}`, "z=1&q=a+b%26z%3D2%23&zz=true"},
		{"", `{"a":12.50,"b":9007199254740993,"c":1e3}`, "a=12.50&b=9007199254740993&c=1e3"},
		{"", `{"id":[1,"x",null,[2]]}`, "id=1&id=x&id=null&id=%5B2%5D"},
		{"", `{"o":{"n":1.0}}`, "o=%7B%22n%22%3A1.0%7D"},
		{"", `{"none":null,"no":[],"empty":""}`, "empty="},
		{"?f[a]=1", `{"f[b]":2}`, "f[a]=1&f%5Bb%5D=2"},
	} {
		search := tool(t, Config{URL: server.URL + test.own, Method: "get"})
		for range 2 { // The first call must leave nothing behind in the URL.
			want(t, search.Actuate(t.Context(), dispatch(test.arguments)), domain.StatusExecuted, "", test.query)
		}
	}
}

func TestAnArgumentCannotOverrideTheURLsQuery(t *testing.T) {
	search := tool(t, Config{URL: serve(t, refuseRequests(t)).URL + "?user_id=secret&f[a]=1", Method: "GET"})
	for _, name := range []string{"user_id", "USER_ID", "user_id[]", "user.id", "f", "f[a]"} {
		got := search.Actuate(t.Context(), dispatch(`{"`+name+`":"other"}`))
		wantDiscreet(t, got, domain.StatusBlocked, domain.ClassInvalidArguments)
	}
}

func TestABadConfigNamesItsCause(t *testing.T) {
	const url = "http://127.0.0.1/"
	for cause, config := range map[string]Config{
		"must start with http": {URL: "localhost:9000/x"},
		"no host":              {URL: "http:///x"},
		"invalid port":         {URL: "http://user:secret/@127.0.0.1"},
		"space":                {URL: url + "?a=secret b"},
		"cannot be added to":   {URL: url + "?a=secret;b=2", Method: "GET"},
		`"PSOT"`:               {URL: url, Method: "PSOT"},
		"status 200":           {URL: url, Refusals: []int{400, 200}},
		"status 600":           {URL: url, Refusals: []int{600}},
		`"a b" is not valid`:   {URL: url, Headers: map[string]string{"a b": "secret"}},
		"line break":           {URL: url, Headers: map[string]string{"A": "secret\n"}},
		"twice":                {URL: url, Headers: map[string]string{"A": "secret", "a": "secret"}},
		"Writ's own":           {URL: url, Headers: map[string]string{"idempotency-key": "secret"}},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q and no secret", err, cause)
		}
	}
}
