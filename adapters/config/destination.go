package config

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/adapters/httptool"
	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

// destination is where a tool, a server or an input is: a program, or else an endpoint.
type destination struct {
	program  program
	endpoint endpoint
}

// program is a command to run.
type program struct {
	argv []string
	dir  string
	env  []template
}

// endpoint is a URL to call.
type endpoint struct {
	url      template
	headers  []template
	method   string
	refusals []int
	request  request
	outcomes map[domain.Status]expr.Compiled[bool]
}

func (r *reader) argv(e entry) []string {
	if strings.Contains(e.node.text, " ") {
		r.add(e.line, "command runs with no shell, so write it as a list: [program, argument, …]")
		return nil
	}
	var argv []string
	for i, item := range r.filledList(e, "name a program") {
		argument, ok := r.scalar(item)
		if ok && i == 0 && argument == "" {
			r.add(item.line, "command names no program")
		}
		argv = append(argv, argument)
	}
	return argv
}

func (r *reader) env(e entry) []template {
	var env []template
	r.each(e, func(e entry) {
		if !variableName.MatchString(e.name) {
			r.add(e.line, "%s is not the name of an environment variable", quote(e.name))
		}
		env = append(env, r.template(e))
	})
	return env
}

// workingDir does not depend on where Writ was started, since approvals are bound to it.
func (c *Config) workingDir(p program) string {
	if filepath.IsAbs(p.dir) {
		return filepath.Clean(p.dir)
	}
	return filepath.Join(c.dir, p.dir)
}

// http reads an endpoint whose request may read what the scope has, and whose method has a default.
func (r *reader) http(e entry, scope expr.Scope, method string) (endpoint, present) {
	read := endpoint{method: method}
	found := r.object(e, keys{
		"url":     func(e entry) { read.url = r.url(e) },
		"headers": func(e entry) { read.headers = r.headers(e) },
		"method": func(e entry) {
			read.method = strings.ToUpper(r.text(e))
			r.tryHTTP(e.line, httptool.Config{Method: read.method})
		},
		"refusals": func(e entry) { read.refusals = r.refusals(e) },
		"request":  func(e entry) { read.request = r.request(r.filled(e), scope) },
		"outcomes": func(e entry) { read.outcomes = r.outcomes(r.filled(e)) },
	})
	if _, classified := read.outcomes[domain.StatusBlocked]; classified {
		r.forbid(found, "has no effect beside outcomes.blocked; keep one", "refusals")
	}
	if found != nil && !found.has("url") {
		r.add(e.line, "http needs a url")
	}
	for _, header := range read.headers {
		r.tryHTTP(header.line, httptool.Config{Headers: map[string]string{header.name: header.text}})
	}
	if found.has("url") {
		r.checkRequest(&read, found)
	}
	return read, found
}

func (r *reader) outcomes(e entry) map[domain.Status]expr.Compiled[bool] {
	scope := r.answerScope("an outcome", "result", "content")
	outcomes, known := map[domain.Status]expr.Compiled[bool]{}, keys{}
	for _, status := range slices.DeleteFunc(domain.Statuses(), func(s domain.Status) bool { return !s.Ended() }) {
		known[string(status)] = func(e entry) { outcomes[status] = expression(r, e, scope.Condition) }
	}
	r.object(e, known)
	return outcomes
}

// tryHTTP has the actuator judge one setting, so that its objection gets a line. It connects to nothing.
func (r *reader) tryHTTP(line int, setting httptool.Config) {
	setting.URL = "http://localhost" + setting.URL
	if _, err := httptool.New(setting); err != nil {
		r.add(line, "%v", err)
	}
}

// refusals is not nil for an empty list, which means that no status is a refusal.
func (r *reader) refusals(e entry) []int {
	statuses := []int{}
	for _, item := range r.list(e) {
		if status := r.integer(item, 100); status >= 100 {
			r.tryHTTP(item.line, httptool.Config{Refusals: []int{status}})
			statuses = append(statuses, status)
		}
	}
	return statuses
}

func (r *reader) headers(e entry) []template {
	var headers []template
	lines := map[string]int{}
	r.each(e, func(e entry) {
		if first, repeated := lines[strings.ToLower(e.name)]; repeated {
			r.add(e.line, "the header %s is repeated; it is also on line %d", quote(e.name), first)
		}
		lines[strings.ToLower(e.name)] = e.line
		header := r.template(e)
		header.text = strings.TrimSpace(header.text)
		headers = append(headers, header)
	})
	return headers
}

func (r *reader) url(e entry) template {
	if r.text(e) == "" {
		return template{}
	}
	address := r.template(e)
	address.text = strings.TrimSpace(address.text)
	if err := checkURL(address.text); err != nil && !strings.Contains(address.text, "${") {
		r.add(e.line, "%v", err)
	}
	return address
}

// checkURL does not show the URL, which may hold a secret.
func checkURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("url must be a whole http:// or https:// address")
	}
	return nil
}
