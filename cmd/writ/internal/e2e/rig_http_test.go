//go:build unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
)

// bearer sends a principal's token. It reuses no connection, so net/http resends nothing.
type bearer string

var freshConnections = &http.Transport{DisableKeepAlives: true}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+tokenOf(string(b)))
	return freshConnections.RoundTrip(request)
}

type httpDoor struct {
	t      *testing.T
	url    string
	client *http.Client
}

func (s *server) http(principal string) httpDoor {
	return httpDoor{s.t, s.url, &http.Client{Transport: bearer(principal), Timeout: 2 * patience}}
}

func (d httpDoor) call(c call) reply {
	body, err := json.Marshal(c)
	if err != nil {
		return reply{t: d.t, err: err}
	}
	return d.post("/v1/calls", string(body))
}

func (d httpDoor) get(path string) reply { return d.send(http.MethodGet, path, "") }

func (d httpDoor) post(path, body string) reply { return d.send(http.MethodPost, path, body) }

// settled reads a transaction once it has ended.
func (d httpDoor) settled(id string) reply {
	return d.get("/v1/transactions/" + id + "?wait=" + patience.String())
}

func (d httpDoor) send(method, path, body string) reply {
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.url+path, bytes.NewBufferString(body))
	if err != nil {
		return reply{t: d.t, err: err}
	}
	response, err := d.client.Do(request)
	if err != nil {
		return reply{t: d.t, err: err}
	}
	defer response.Body.Close()
	r := reply{t: d.t, code: response.StatusCode}
	if r.body, r.err = io.ReadAll(response.Body); r.err == nil && response.Header.Get("Content-Type") == "application/json" {
		r.err = json.Unmarshal(r.body, &r.Transaction)
	}
	return r
}
