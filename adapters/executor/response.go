package executor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
)

var errResponseTooLarge = errors.New("executor: the response is larger than Writ takes")

// response is a handler's response, held back.
type response struct {
	header     http.Header
	status     int
	body       bytes.Buffer
	overflowed bool
}

func (r *response) Header() http.Header { return r.header }

func (r *response) WriteHeader(status int) {
	if r.status == 0 && status >= http.StatusOK {
		r.status = status
	}
}

func (r *response) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if r.overflowed = r.overflowed || r.body.Len()+len(data) > maxBodyBytes; r.overflowed {
		return 0, errResponseTooLarge
	}
	return r.body.Write(data)
}

func (r *response) code() int { return cmp.Or(r.status, http.StatusOK) }

func (r *response) sendTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.code())
	_, _ = w.Write(r.body.Bytes())
}

func (r *response) outcome(attempt string) outcome {
	reported := outcome{Attempt: attempt, Status: "unknown", Error: fmt.Sprintf("the executor answered %d %s", r.code(), http.StatusText(r.code()))}
	switch code := r.code(); {
	case code < http.StatusMultipleChoices:
		reported.Status, reported.Error = "executed", ""
	case code/100 == 4 && code != http.StatusRequestTimeout && code != http.StatusConflict:
		reported.Status = "blocked"
	}
	switch body := r.body.Bytes(); {
	case r.overflowed:
		reported.Error = cmp.Or(reported.Error, "the result is larger than 4 MiB")
	case json.Valid(body):
		reported.Result = body
	case len(body) > 0:
		reported.Result, _ = json.Marshal(string(body))
	}
	return reported
}

// problem is an RFC 9457 refusal.
type problem struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return fmt.Sprintf("Writ answered %d: %s", p.Status, p.Detail) }

func (p *problem) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p)
}
