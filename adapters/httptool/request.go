package httptool

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/writ-kernel/writ/commands"
)

// newTemplate holds what all of a tool's requests share.
func newTemplate(method string, target *url.URL, header http.Header, shape *Shape) *http.Request {
	template := &http.Request{Method: method, URL: target, Host: header.Get("Host"), Header: header}
	header.Set("User-Agent", cmp.Or(header.Get("User-Agent"), "writ"))
	switch {
	case header.Get("Content-Type") != "":
	case shape.Form != nil:
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	case shape.Body != nil, method != http.MethodGet && !shape.placesArguments():
		header.Set("Content-Type", "application/json")
	}
	if target.User != nil && header.Get("Authorization") == "" {
		password, _ := target.User.Password()
		template.SetBasicAuth(target.User.Username(), password)
	}
	return template
}

// request fails only on arguments that cannot go where they are to.
func (a *actuator) request(ctx context.Context, dispatch commands.Dispatch) (*http.Request, error) {
	request := a.template.Clone(ctx)
	body, err := a.fill(request, dispatch)
	if err != nil {
		return nil, err
	}
	if len(body) == 0 {
		// This keeps the empty body below off the wire, where it could go as a chunk.
		request.TransferEncoding = []string{"identity"}
		if request.Method != http.MethodGet {
			// Some servers insist on the length, which net/http would drop under its usual spelling.
			request.Header["content-length"] = []string{"0"}
		}
	}
	// net/http resends a request that has no body, or a GetBody to rewind it, when
	// a reused connection fails. So even a GET has the one, and nothing the other.
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))

	request.Header.Set("Idempotency-Key", dispatch.Transaction.String())
	if seal := dispatch.Seal(); seal != "" {
		request.Header.Set("Writ-Seal", seal)
	}
	if trace := dispatch.Trace; trace.Parent != "" {
		request.Header.Set("Traceparent", trace.Parent)
		if trace.State != "" {
			request.Header.Set("Tracestate", trace.State)
		}
	}
	return request, nil
}

// fill puts the call into the request's URL and headers, and returns the body.
func (a *actuator) fill(request *http.Request, dispatch commands.Dispatch) (body []byte, _ error) {
	if a.shape.placesArguments() || len(a.shape.Headers) > 0 {
		facts, err := dispatch.Facts()
		if err == nil {
			body, err = a.shape.apply(request, facts)
		}
		if err != nil || a.shape.placesArguments() {
			return body, err
		}
	}
	if request.Method == http.MethodGet {
		return nil, addQuery(request.URL, dispatch.Arguments)
	}
	return dispatch.Arguments, nil
}
