package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

// source is where Writ asks a question of its own, for an input or a lookup.
type source struct {
	destination
	tool    string
	timeout time.Duration
	// compute gives the arguments, whose expressions are in their one spelling. reads are the variables in all that is sent.
	compute   domain.Expr[json.RawMessage]
	arguments map[string]string
	reads     []string
	line      int
	lines     present
}

// source reads the keys that every source has, and its owner's own.
func (r *reader) source(e entry, scope expr.Scope, own keys) (s source) {
	known := keys{
		"http":      func(e entry) { s.endpoint = r.sourceEndpoint(e, scope) },
		"command":   func(e entry) { s.program.argv = r.argv(e) },
		"env":       func(e entry) { s.program.env = r.env(e) },
		"dir":       func(e entry) { s.program.dir = r.text(e) },
		"tool":      func(e entry) { s.tool = r.word(e) },
		"arguments": func(e entry) { r.sourceArguments(e, scope, &s) },
		"timeout":   func(e entry) { s.timeout = r.duration(e) },
	}
	maps.Copy(known, own)
	if s.line, s.lines = e.line, r.object(e, known); s.lines == nil {
		return s
	}
	if len(slices.DeleteFunc([]string{"http", "command", "tool"}, func(key string) bool { return !s.lines.has(key) })) != 1 {
		r.add(e.line, "%s needs exactly one of http, command and tool", e.name)
	}
	if !s.lines.has("command") {
		r.forbid(s.lines, "is only for "+scope.Place+" with a command", "env", "dir")
	}
	if s.isShaped() {
		r.forbid(s.lines, "would not be sent, since http.request says what is; keep one", "arguments")
	}
	s.reads = append(s.reads, reads(s.endpoint.request.parts)...)
	return s
}

func (s *source) isShaped() bool {
	return slices.ContainsFunc(s.endpoint.request.parts, func(part value) bool { return part.name != "headers" })
}

// checkSourceTool needs every tool to have been read.
func (r *reader) checkSourceTool(s *source, question string) {
	switch t := r.config.tool(s.tool); {
	case s.tool == "":
	case t == nil && len(r.config.servers) == 0:
		r.add(s.lines["tool"], "there is no tool %s", quote(s.tool))
	case t == nil, t.isOverlay() && t.Effect == "":
		// Only its server can tell.
	case t.External:
		r.add(s.lines["tool"], "the tool %s is external, so Writ cannot call it", quote(s.tool))
	case t.Effect != domain.EffectReadOnly:
		r.add(s.lines["tool"], "the tool %s must have effect: read_only, since no rule judges %s", quote(s.tool), question)
	}
}

func (r *reader) sourceEndpoint(e entry, scope expr.Scope) endpoint {
	read, found := r.http(e, scope, http.MethodGet)
	r.forbid(found, "is only for a tool", "refusals", "outcomes")
	if read.method != http.MethodGet && read.method != http.MethodPost {
		r.add(found["method"], "%s's method is GET or POST", scope.Place)
	}
	return read
}

func (r *reader) sourceArguments(e entry, scope expr.Scope, s *source) {
	scope.Place += "'s argument"
	parts := map[string]domain.Expr[json.RawMessage]{}
	var names []string
	s.arguments = map[string]string{}
	r.each(e, func(e entry) {
		compiled := expression(r, e, scope.JSON)
		names, parts[e.name], s.arguments[e.name] = append(names, e.name), compiled.Eval, compiled.Source
		s.reads = append(s.reads, compiled.Variables...)
	})
	s.compute = func(facts *domain.Facts) (_ json.RawMessage, err error) {
		object := map[string]json.RawMessage{}
		for _, name := range names {
			if object[name], err = parts[name](facts); err != nil {
				return nil, fmt.Errorf("its argument %s: %w", name, err)
			}
		}
		return marshal(object), nil
	}
}
