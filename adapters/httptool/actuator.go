package httptool

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

const (
	// idleTimeout is below the time for which common servers keep a connection (2 s
	// and up), because a call sent while the server closes it ends unknown.
	idleTimeout        = time.Second
	maxIdleConnections = 256
	connectTimeout     = 30 * time.Second
	maxHeaderBytes     = 1 << 20
)

type actuator struct {
	address  string
	template *http.Request
	shape    Shape
	refusals []int
	outcomes map[domain.Status]domain.Expr[bool]
	redactor *strings.Replacer
	// transport is used without an http.Client, which would follow redirects.
	transport *http.Transport
}

// newTransport speaks HTTP/1.1 alone. The HTTP/2 client resends after some stream
// errors, and one broken connection there would leave many calls unknown.
func newTransport() *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols:              &protocols,
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConnsPerHost:    maxIdleConnections,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

func (a *actuator) Destination() (kind, address string) { return "http", a.address }

func (a *actuator) Actuate(ctx context.Context, dispatch commands.Dispatch) commands.Outcome {
	// The transport reports a connection before it writes to it, and only after
	// DNS, dialling and TLS. Until then no byte of the request can have left.
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if ended(ctx) && got.Conn.Close() == nil {
			return
		}
		connected.Store(true)
	}}
	request, err := a.request(httptrace.WithClientTrace(ctx, trace), dispatch)
	if err != nil {
		return commands.Outcome{Status: domain.StatusBlocked, Failure: domain.Fail(domain.ClassInvalidArguments, err.Error())}
	}
	response, err := a.transport.RoundTrip(request)
	switch {
	case err == nil:
		defer response.Body.Close()
		return a.answered(ctx, response, dispatch)
	case connected.Load():
		return commands.Outcome{Status: domain.StatusUnknown, Failure: broken(ctx, "the tool gave no answer", err)}
	case ended(ctx):
		return commands.Outcome{Status: domain.StatusBlocked, Failure: broken(ctx, "nothing was sent", err)}
	default:
		return commands.Outcome{Status: domain.StatusBlocked, Failure: domain.Fail(domain.ClassUnreachable, "cannot connect: "+err.Error())}
	}
}

// ended also reads the clock: after a pause, a context's timer may not have fired yet.
func ended(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return ctx.Err() != nil || set && !time.Now().Before(deadline)
}
