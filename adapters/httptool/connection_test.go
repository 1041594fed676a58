package httptool

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func refuseRequests(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") }
}

// withSecrets puts the word "secret" wherever a config can hold one.
func withSecrets(url string) Config {
	return Config{
		URL:     strings.Replace(url, "://", "://secret:secret@", 1) + "/?key=secret",
		Headers: map[string]string{"X-Token": "secret"},
	}
}

func wantDiscreet(t *testing.T, got commands.Outcome, status domain.Status, class domain.Class) {
	t.Helper()
	want(t, got, status, class, "")
	if got.Failure != nil && strings.Contains(got.Failure.Message, "secret") {
		t.Errorf("the message is %q", got.Failure.Message)
	}
}

// piped gives a tool whose connections lead to a function, with no network.
func piped(t *testing.T, server func(net.Conn)) *actuator {
	made := tool(t, withSecrets("http://127.0.0.1"))
	made.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			server(far)
		}()
		return near, nil
	}
	return made
}

func TestNoConnectionIsBlocked(t *testing.T) {
	closed := serve(t, refuseRequests(t))
	untrusted := httptest.NewUnstartedServer(refuseRequests(t))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed.Close()
	unresolved := tool(t, withSecrets("http://localhost"))
	unresolved.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.DNSError{Err: "no such host", Name: "localhost", IsNotFound: true}
	}
	for name, unreachable := range map[string]*actuator{
		"closed port": tool(t, withSecrets(closed.URL)), "handshake": tool(t, withSecrets(untrusted.URL)), "DNS": unresolved,
	} {
		t.Run(name, func(t *testing.T) {
			wantDiscreet(t, unreachable.Actuate(t.Context(), dispatch(`{}`)), domain.StatusBlocked, domain.ClassUnreachable)
		})
	}
}

func TestNothingIsSentOnceTheContextHasEnded(t *testing.T) {
	silent := tool(t, Config{URL: serve(t, refuseRequests(t)).URL})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	want(t, silent.Actuate(ctx, dispatch(`{}`)), domain.StatusBlocked, domain.ClassCancelled, "")
	want(t, silent.Actuate(overdue{t.Context()}, dispatch(`{}`)), domain.StatusBlocked, domain.ClassTimeout, "")

	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{ConnectDone: func(string, string, error) { cancel() }})
	want(t, silent.Actuate(ctx, dispatch(`{}`)), domain.StatusBlocked, domain.ClassCancelled, "")
}

// overdue is a context whose deadline has passed and whose timer has yet to fire.
type overdue struct{ context.Context }

func (overdue) Deadline() (time.Time, bool) { return time.Unix(1, 0), true }

func TestATimeOutAfterSendingIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		mute := piped(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
		wantDiscreet(t, mute.Actuate(ctx, dispatch(`{}`)), domain.StatusUnknown, domain.ClassTimeout)
	})
}

func TestAnAnswerThatIsNotHTTPIsUnknown(t *testing.T) {
	for name, answer := range map[string]func(request string) string{
		"an echo of the request": func(request string) string { return request },
		"another protocol": func(string) string {
			return "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: other\r\n\r\n"
		},
	} {
		t.Run(name, func(t *testing.T) {
			odd := piped(t, func(conn net.Conn) {
				request := make([]byte, 4096)
				size, _ := conn.Read(request)
				_, _ = io.WriteString(conn, answer(string(request[:size])))
				_, _ = io.Copy(io.Discard, conn)
			})
			wantDiscreet(t, odd.Actuate(t.Context(), dispatch(`{}`)), domain.StatusUnknown, domain.ClassExecution)
		})
	}
}

func TestConcurrentCallersKeepTheirConnections(t *testing.T) {
	const callers = 64
	var arrived sync.WaitGroup
	busy := tool(t, Config{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, "ok")
	}).URL})
	busy.transport.IdleConnTimeout = 0 // A slow machine must not age them.
	var dials atomic.Int32
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{ConnectStart: func(string, string) { dials.Add(1) }})
	for range 2 {
		arrived.Add(callers)
		var running sync.WaitGroup
		for range callers {
			running.Go(func() { want(t, busy.Actuate(ctx, dispatch(`{}`)), domain.StatusExecuted, "", "ok") })
		}
		running.Wait()
	}
	if dials.Load() != callers {
		t.Errorf("two rounds of %d calls made %d connections", callers, dials.Load())
	}
}
