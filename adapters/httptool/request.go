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
func newTemplate(method string, target *url.URL, header http.Header) *http.Request {
	template := &http.Request{Method: method, URL: target, Host: header.Get("Host"), Header: header}
	header.Set("User-Agent", cmp.Or(header.Get("User-Agent"), "writ"))
	if method != http.MethodGet {
		header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "application/json"))
	}
	if target.User != nil && header.Get("Authorization") == "" {
		password, _ := target.User.Password()
		template.SetBasicAuth(target.User.Username(), password)
	}
	return template
}

// request fails only on arguments that cannot go into a query.
func (a *actuator) request(ctx context.Context, dispatch commands.Dispatch) (*http.Request, error) {
	request := a.template.Clone(ctx)
	body := dispatch.Arguments
	if request.Method == http.MethodGet {
		if err := addQuery(request.URL, dispatch.Arguments); err != nil {
			return nil, err
		}
		// This keeps the empty body below off the wire, where it could go as a chunk.
		body, request.TransferEncoding = nil, []string{"identity"}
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
