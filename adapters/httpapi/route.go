package httpapi

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"

	"github.com/writ-kernel/writ/domain"
)

// operation describes a route, to the mux and to OpenAPI alike.
type operation struct {
	pattern, id, summary string
	query                []string
	// public needs no token, and governs answers with a transaction's own HTTP status.
	public, governs bool

	in, out reflect.Type
}

// none is the body of a request that has none.
type none struct{}

// exchange is one request, and what its handler says about the response.
type exchange struct {
	*http.Request
	by     domain.Principal
	status int
	// flushed, if set, runs once the response's body has been written to the connection.
	flushed func()
}

func route[In, Out any](a *api, op operation, handle func(*exchange, *In) (Out, error)) {
	op.in, op.out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	a.docs = append(a.docs, op)
	a.mux.HandleFunc(op.pattern, func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{Request: r, status: http.StatusOK}
		var in In
		var out Out
		err := a.admit(x, op)
		if err == nil && op.in != reflect.TypeFor[none]() {
			err = readBody(w, r, &in)
		}
		if err == nil {
			out, err = handle(x, &in)
		}
		if err != nil {
			a.refuse(w, r, err)
		} else if send(w, x.status, "application/json", out) == nil && x.flushed != nil && r.Method != http.MethodHead && r.Context().Err() == nil {
			x.flushed()
		}
	})
}

func (a *api) admit(x *exchange, op operation) (err error) {
	if op.public {
		return nil
	}
	if x.by, err = a.authenticate(x.Request); err != nil {
		return err
	}
	return checkQuery(x.URL.RawQuery, op.query)
}

func send(w http.ResponseWriter, status int, contentType string, body any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	// A result keeps the bytes that its receipt digests.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		http.Error(w, "the response could not be encoded", http.StatusInternalServerError)
		return err
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(text.Len()))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	if _, err := w.Write(text.Bytes()); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
