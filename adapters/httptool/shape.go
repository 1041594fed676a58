package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/writ-kernel/writ/domain"
)

// Shape computes a request from its call. Once it has Path, Query, Body or Form,
// the arguments go only where it puts them.
type Shape struct {
	// Path fills the {name} parts of the URL's path. A list gives several segments.
	Path map[string]domain.Expr[json.RawMessage]
	// Headers have fixed names. One whose value is null is left out.
	Headers map[string]domain.Expr[json.RawMessage]
	// Query and Form give objects, and Body any JSON.
	Query, Body, Form domain.Expr[json.RawMessage]
}

func (s *Shape) placesArguments() bool {
	return len(s.Path) > 0 || s.Query != nil || s.Body != nil || s.Form != nil
}

func (s *Shape) check(method string, fixed http.Header) error {
	switch {
	case s.Body != nil && s.Form != nil:
		return errors.New("a request has a body or a form, not both")
	case (s.Body != nil || s.Form != nil) && method == http.MethodGet:
		return errors.New("a GET has no body or form; use query")
	}
	names := map[string]string{}
	for name := range s.Headers {
		switch canonical := http.CanonicalHeaderKey(name); {
		case canonical == "Host" || canonical == "Content-Type":
			return fmt.Errorf("header %s cannot be computed; give it under headers", name)
		case fixed[canonical] != nil:
			return fmt.Errorf("header %s is given twice", canonical)
		}
		names[name] = ""
	}
	_, err := parseHeaders(names)
	return err
}

// apply changes the request's URL and headers, and returns its body.
func (s *Shape) apply(request *http.Request, facts *domain.Facts) (body []byte, err error) {
	for _, name := range slices.Sorted(maps.Keys(s.Path)) {
		if err := use(s.Path[name], facts, func(value json.RawMessage) error { return fillPath(request.URL, name, value) }); err != nil {
			return nil, fmt.Errorf("the request's path, at {%s}: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if err := use(s.Headers[name], facts, func(value json.RawMessage) error { return setHeader(request.Header, name, value) }); err != nil {
			return nil, fmt.Errorf("the request's header %s: %w", name, err)
		}
	}
	if err := use(s.Query, facts, func(value json.RawMessage) error { return addQuery(request.URL, value) }); err != nil {
		return nil, fmt.Errorf("the request's query: %w", err)
	}
	if err := use(s.Form, facts, func(value json.RawMessage) (err error) { body, err = encodeForm(value); return err }); err != nil {
		return nil, fmt.Errorf("the request's form: %w", err)
	}
	if err := use(s.Body, facts, func(value json.RawMessage) error { body = value; return nil }); err != nil {
		return nil, fmt.Errorf("the request's body: %w", err)
	}
	return body, nil
}

// use hands on the value of a part that the shape has.
func use(part domain.Expr[json.RawMessage], facts *domain.Facts, put func(json.RawMessage) error) error {
	if part == nil {
		return nil
	}
	value, err := part(facts)
	if err != nil {
		return err
	}
	return put(value)
}

func setHeader(header http.Header, name string, value json.RawMessage) error {
	switch text := parameter(value); {
	case isNull(value):
	case !isScalar(value):
		return errors.New("its value must be a string, a number, true or false")
	case !headerValue.MatchString(text):
		return errors.New("its value has a line break or another control character")
	default:
		header.Set(name, text)
	}
	return nil
}

func isNull(value json.RawMessage) bool { return string(value) == "null" }

func isScalar(value json.RawMessage) bool {
	return !isNull(value) && value[0] != '{' && value[0] != '['
}
