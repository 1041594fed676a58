package mcptool

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// idleConnection is shorter than common servers keep one, since a call that meets
// a closing connection is unknown.
const idleConnection = time.Second

// roundTripper carries the SDK's requests to the server.
type roundTripper struct {
	target  *url.URL
	headers map[string]string
	base    *http.Transport
	// life ends every request, also those that the SDK has detached from their context.
	life   context.Context
	retire func(error)
}

func newHTTPTransport(config Config, retire func(error)) (mcp.Transport, func(), error) {
	target, err := url.Parse(config.URL)
	if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return nil, nil, errors.New("it needs a command, or an http or https URL")
	}
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		IdleConnTimeout:     idleConnection,
		MaxIdleConnsPerHost: 64,
	}
	life, end := context.WithCancel(context.Background())
	transport := &mcp.StreamableClientTransport{
		// The SDK quotes its endpoint in errors, and the rest of a URL may be a secret.
		Endpoint: target.Scheme + "://" + target.Host,
		HTTPClient: &http.Client{
			Transport:     &roundTripper{target: target, headers: config.Headers, base: base, life: life, retire: retire},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	return transport, func() { end(); base.CloseIdleConnections() }, nil
}

func (t *roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if e := exchangeIn(request.Context()); e != nil {
		return t.carry(e, request)
	}
	response, err := t.send(request, request.Body)
	if err != nil {
		return nil, err
	}
	switch {
	case !isEventStream(response):
		response.Body = http.MaxBytesReader(nil, response.Body, maxListBytes)
	case request.Header.Get("Mcp-Method") == "subscriptions/listen":
		// The SDK does not listen again, so changes to the list would go unseen.
		response.Body = onClose{response.Body, func() { t.retire(errors.New("it ended the stream of notifications")) }}
	}
	return response, nil
}

// send makes one request with the body.
func (t *roundTripper) send(request *http.Request, body io.ReadCloser) (*http.Response, error) {
	ctx, done := t.contextFor(request.Context())
	request = request.Clone(ctx)
	// With no way to rewind the body, net/http cannot send it again.
	request.URL, request.Body, request.GetBody = t.target, body, nil
	if user := t.target.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	response, err := t.base.RoundTrip(request)
	if err != nil {
		done()
		return nil, err
	}
	response.Body = onClose{response.Body, done}
	return response, nil
}

// contextFor ends with the caller's context or the link. An answered request gets
// a moment more to reach the end of its stream, which saves the connection.
func (t *roundTripper) contextFor(caller context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(t.life)
	unhook := context.AfterFunc(caller, func() {
		if e := exchangeIn(caller); e != nil && e.answered() {
			time.AfterFunc(idleConnection, cancel)
		} else {
			cancel()
		}
	})
	return ctx, func() { unhook(); cancel() }
}

func isEventStream(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode/100 == 2 && mediaType == "text/event-stream"
}

type onClose struct {
	io.ReadCloser
	then func()
}

func (o onClose) Close() error {
	defer o.then()
	return o.ReadCloser.Close()
}
