package httptool

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

// dropsSecond answers every request but the second, which it reads and hangs up on.
func dropsSecond(t *testing.T, requests *atomic.Int32) http.HandlerFunc {
	var firstPeer atomic.Value
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		firstPeer.CompareAndSwap(nil, r.RemoteAddr)
		if requests.Add(1) == 2 {
			if firstPeer.Load() != r.RemoteAddr {
				t.Error("the connection was not reused")
			}
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, r.Proto)
	}
}

func wantNoResend(t *testing.T, flaky *actuator, requests *atomic.Int32) {
	t.Helper()
	flaky.transport.IdleConnTimeout = 0 // A slow machine must not age the connection.
	want(t, flaky.Actuate(t.Context(), dispatch(`{}`)), domain.StatusExecuted, "", "HTTP/1.1")
	want(t, flaky.Actuate(t.Context(), dispatch(`{}`)), domain.StatusUnknown, domain.ClassExecution, "")
	if requests.Load() != 2 {
		t.Errorf("two calls made %d requests", requests.Load())
	}
}

func TestAReusedConnectionThatFailsIsNotRetried(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			var requests atomic.Int32
			wantNoResend(t, tool(t, Config{URL: serve(t, dropsSecond(t, &requests)).URL, Method: method}), &requests)
		})
	}
}

// This shows that the server above does provoke a resend where nothing prevents it.
func TestAPlainClientWouldRetry(t *testing.T) {
	var requests atomic.Int32
	server := serve(t, dropsSecond(t, &requests))
	for range 2 {
		response, err := server.Client().Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	if requests.Load() != 3 {
		t.Errorf("two calls made %d requests", requests.Load())
	}
}

func TestHTTP2AndItsRetriesAreDeclined(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(dropsSecond(t, &requests))
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	defer server.Close()
	secure := tool(t, Config{URL: server.URL, Method: http.MethodGet})
	secure.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	secure.transport.TLSClientConfig.RootCAs.AddCert(server.Certificate())
	wantNoResend(t, secure, &requests)
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		for _, code := range []int{301, 302, 303, 307, 308} {
			t.Run(fmt.Sprint(method, code), func(t *testing.T) {
				var requests atomic.Int32
				server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
					requests.Add(1)
					w.Header().Set("Location", "/elsewhere")
					w.WriteHeader(code)
				})
				got := tool(t, Config{URL: server.URL, Method: method}).Actuate(t.Context(), dispatch(`{}`))
				want(t, got, domain.StatusUnknown, domain.ClassExecution, "")
				if requests.Load() != 1 {
					t.Errorf("one call made %d requests", requests.Load())
				}
			})
		}
	}
}
