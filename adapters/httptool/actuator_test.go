package httptool

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

const maxOutput = 1024

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func tool(t *testing.T, config Config) *actuator {
	t.Helper()
	made, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return made.(*actuator)
}

func dispatch(arguments string) commands.Dispatch {
	return commands.Dispatch{
		Transaction: uuid.New(), Attempt: uuid.New(), Arguments: json.RawMessage(arguments),
		MaxOutput: maxOutput, Seal: func() string { return "the.signed.seal" },
	}
}

func want(t *testing.T, got commands.Outcome, status domain.Status, class domain.Class, output string) {
	t.Helper()
	failure := cmp.Or(got.Failure, &domain.Failure{})
	if got.Status != status || failure.Class != class || string(got.Output) != output {
		t.Errorf("got %s %v %q, want %s %q %q", got.Status, *failure, got.Output, status, class, output)
	}
}

func TestStatusDecidesTheOutcome(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(code)
		_, _ = io.WriteString(w, "body")
	})
	classes := map[domain.Status]domain.Class{domain.StatusBlocked: domain.ClassRejected, domain.StatusUnknown: domain.ClassExecution}
	for _, test := range []struct {
		refusals []int
		codes    []int
		status   domain.Status
	}{
		{nil, []int{200, 201, 202, 299}, domain.StatusExecuted},
		{nil, []int{400, 401, 404, 422, 429, 499}, domain.StatusBlocked},
		{nil, []int{300, 302, 408, 409, 500, 503}, domain.StatusUnknown},
		{[]int{409, 503}, []int{409, 503}, domain.StatusBlocked},
		{[]int{409, 503}, []int{400, 500}, domain.StatusUnknown},
		{[]int{}, []int{400}, domain.StatusUnknown},
	} {
		for _, code := range test.codes {
			t.Run(strconv.Itoa(code), func(t *testing.T) {
				got := tool(t, Config{URL: server.URL + "/" + strconv.Itoa(code), Refusals: test.refusals}).Actuate(t.Context(), dispatch(`{}`))
				want(t, got, test.status, classes[test.status], "body")
			})
		}
	}
}

func TestTroubleWithTheBodyKeepsTheStatus(t *testing.T) {
	flood := func(w io.Writer) {
		for chunk := make([]byte, 1<<16); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}
	fits := strings.Repeat("x", maxOutput)
	for name, test := range map[string]struct {
		handler func(http.ResponseWriter)
		status  domain.Status
		class   domain.Class
		output  string
	}{
		"at the limit": {func(w http.ResponseWriter) { _, _ = io.WriteString(w, fits) }, domain.StatusExecuted, "", fits},
		"a byte more":  {func(w http.ResponseWriter) { _, _ = io.WriteString(w, fits+"x") }, domain.StatusExecuted, domain.ClassOutputTooLarge, ""},
		"endless":      {func(w http.ResponseWriter) { flood(w) }, domain.StatusExecuted, domain.ClassOutputTooLarge, ""},
		"endless error": {func(w http.ResponseWriter) {
			w.WriteHeader(http.StatusBadGateway)
			flood(w)
		}, domain.StatusUnknown, domain.ClassOutputTooLarge, ""},
		"too large once decompressed": {func(w http.ResponseWriter) {
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			_, _ = packer.Write(make([]byte, 100*maxOutput))
			packer.Close()
		}, domain.StatusExecuted, domain.ClassOutputTooLarge, ""},
		"cut short": {func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "half")
		}, domain.StatusExecuted, domain.ClassExecution, ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, _ *http.Request) { test.handler(w) })
			want(t, tool(t, Config{URL: server.URL}).Actuate(t.Context(), dispatch(`{}`)), test.status, test.class, test.output)
		})
	}
}

func TestACancelAfterSendingIsUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	want(t, tool(t, Config{URL: server.URL}).Actuate(ctx, dispatch(`{}`)), domain.StatusUnknown, domain.ClassCancelled, "")
}
