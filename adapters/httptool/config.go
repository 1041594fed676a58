// Package httptool carries calls to a tool behind a URL, and never sends one twice.
package httptool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// Config says where a tool is and how to read its answers.
type Config struct {
	// URL is http or https. Method is POST when empty, in any letter case.
	URL, Method string
	Headers     map[string]string
	// Refusals are the statuses which prove that the tool did nothing. Unless nil,
	// they replace the default: every 4xx but 408 and 409.
	Refusals []int
	Shape    Shape
	// Outcomes say, over Facts.Reply, when an answer has each status. One that has no expression follows the HTTP status.
	Outcomes map[domain.Status]domain.Expr[bool]
	// Secrets are replaced wherever an answer repeats them.
	Secrets []string
}

var (
	methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

	headerName  = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")
	headerValue = regexp.MustCompile(`^[^\x00-\x08\x0a-\x1f\x7f]*$`)
	ownHeaders  = []string{
		"Idempotency-Key", "Writ-Seal", "Traceparent", "Tracestate",
		"Accept-Encoding", "Content-Length", "Transfer-Encoding", "Upgrade",
	}
)

// New checks a config and connects to nothing. Its errors hold no secret.
func New(config Config) (commands.Actuator, error) {
	method := strings.ToUpper(cmp.Or(config.Method, http.MethodPost))
	if !slices.Contains(methods, method) {
		return nil, fmt.Errorf("method %q is not one of %s", config.Method, strings.Join(methods, ", "))
	}
	target, err := parseURL(escapePlaceholders(config.URL), method == http.MethodGet || config.Shape.Query != nil)
	if err != nil {
		return nil, err
	}
	header, err := parseHeaders(config.Headers)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkPlaceholders(config.URL, target, config.Shape.Path), config.Shape.check(method, header)); err != nil {
		return nil, err
	}
	for _, status := range config.Refusals {
		if status < 300 || status > 599 {
			return nil, fmt.Errorf("status %d cannot be a refusal: only 300 to 599 can", status)
		}
	}
	openPath(target, config.Shape.Path)
	template := newTemplate(method, target, header, &config.Shape)
	return &actuator{
		address:   method + " " + config.URL,
		template:  template,
		shape:     config.Shape,
		outcomes:  config.Outcomes,
		redactor:  newRedactor(config.Secrets, template),
		refusals:  slices.Clone(config.Refusals),
		transport: newTransport(),
	}, nil
}

func parseURL(text string, addsQuery bool) (*url.URL, error) {
	target, err := url.Parse(text)
	if err != nil {
		// The parser quotes what it could not read, which may be a password.
		cause, _, _ := strings.Cut(cmp.Or(errors.Unwrap(err), err).Error(), `"`)
		return nil, fmt.Errorf("url is not valid: %s", strings.TrimSpace(cause))
	}
	if target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("url must start with http:// or https://")
	}
	if target.Hostname() == "" {
		return nil, errors.New("url has no host")
	}
	if strings.Contains(target.RawQuery, " ") {
		return nil, errors.New("url has a space in its query: write %20")
	}
	if _, err := url.ParseQuery(target.RawQuery); err != nil && addsQuery {
		return nil, errors.New("url has a query that arguments cannot be added to: escape each ; and % in it")
	}
	return target, nil
}

func parseHeaders(headers map[string]string) (http.Header, error) {
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch canonical := http.CanonicalHeaderKey(name); {
		case !headerName.MatchString(name):
			return nil, fmt.Errorf("header name %q is not valid", name)
		case slices.Contains(ownHeaders, canonical):
			return nil, fmt.Errorf("header %s is Writ's own and cannot be set", name)
		case header[canonical] != nil:
			return nil, fmt.Errorf("header %s is given twice", canonical)
		case !headerValue.MatchString(headers[name]):
			return nil, fmt.Errorf("header %s has a line break or another control character in its value", name)
		}
		header.Set(name, headers[name])
	}
	return header, nil
}
