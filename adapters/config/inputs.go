package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

const (
	maxInputTimeout = 20 * time.Second
	// callDocument is in the envelope that OPA's data API takes.
	callDocument = `{"input": {"args": args, "tool": tool, "principal": principal, "call": call, "now": now}}`
)

type input struct {
	// Input has all but the actuator, which needs the environment.
	commands.Input
	destination
	line  int
	lines present
	// arguments are the expressions in their one spelling, and reads the variables in them.
	arguments map[string]string
	reads     []string
	asOf      string
}

func (r *reader) input(e entry) {
	in := input{Input: commands.Input{Name: e.name}, line: e.line}
	r.checkName(e.line, "an input's name", in.Name)
	e.name = "input " + quote(in.Name)
	in.lines = r.object(e, keys{
		"http":      func(e entry) { in.endpoint = r.inputEndpoint(e) },
		"command":   func(e entry) { in.program.argv = r.argv(e) },
		"env":       func(e entry) { in.program.env = r.env(e) },
		"dir":       func(e entry) { in.program.dir = r.text(e) },
		"tool":      func(e entry) { in.Tool = r.word(e) },
		"tools":     func(e entry) { in.Tools = r.patterns(e) },
		"arguments": func(e entry) { r.inputArguments(e, &in) },
		"as_of":     func(e entry) { in.asOf = r.name(e) },
		"max_age":   func(e entry) { in.MaxAge = r.duration(e) },
		"timeout":   func(e entry) { in.Timeout = r.duration(e) },
	})
	if in.lines != nil {
		r.checkInput(e, &in)
	}
	if in.asOf != "" {
		in.Value = datedBy(in.asOf)
	}
	if in.sendsTheCall() {
		document, err := r.scope("").JSON(callDocument)
		if in.Arguments = document.Eval; err != nil {
			r.add(e.line, "%s: %v", e.name, err)
		}
	}
	r.config.inputs = append(r.config.inputs, in)
}

func (in *input) sendsTheCall() bool {
	return !in.lines.has("arguments") && (in.lines.has("command") || in.endpoint.method == http.MethodPost)
}

func (r *reader) checkInput(e entry, in *input) {
	if len(slices.DeleteFunc([]string{"http", "command", "tool"}, func(key string) bool { return !in.lines.has(key) })) != 1 {
		r.add(e.line, "%s needs exactly one of http, command and tool", e.name)
	}
	if !in.lines.has("command") {
		r.forbid(in.lines, "is only for an input with a command", "env", "dir")
	}
	if !in.lines.has("max_age") {
		r.forbid(in.lines, "needs max_age, which counts from it", "as_of")
	}
	if in.Timeout > maxInputTimeout {
		r.add(in.lines["timeout"], "an input's timeout is at most %s, since the call waits for it", maxInputTimeout)
	}
	if in.Tool == "" {
		return
	}
	switch t := r.config.tool(in.Tool); {
	case t == nil && len(r.config.servers) == 0:
		r.add(in.lines["tool"], "there is no tool %s", quote(in.Tool))
	case t == nil, t.isOverlay() && t.Effect == "":
		// Only its server can tell.
	case t.Effect != domain.EffectReadOnly:
		r.add(in.lines["tool"], "the tool %s must have effect: read_only, since no rule judges the fetch of an input", quote(in.Tool))
	}
}

func (r *reader) inputEndpoint(e entry) endpoint {
	read, found := r.http(e)
	r.forbid(found, "is only for a tool", "refusals")
	if read.method = cmp.Or(read.method, http.MethodGet); read.method != http.MethodGet && read.method != http.MethodPost {
		r.add(found["method"], "an input's method is GET or POST")
	}
	return read
}

func (r *reader) inputArguments(e entry, in *input) {
	scope := r.scope("an input's argument", "labels", "inputs")
	parts := map[string]domain.Expr[json.RawMessage]{}
	var names []string
	in.arguments = map[string]string{}
	r.each(e, func(e entry) {
		compiled := expression(r, e, scope.JSON)
		names, parts[e.name], in.arguments[e.name] = append(names, e.name), compiled.Eval, compiled.Source
		in.reads = append(in.reads, compiled.Variables...)
	})
	in.Arguments = func(facts *domain.Facts) (_ json.RawMessage, err error) {
		object := map[string]json.RawMessage{}
		for _, name := range names {
			if object[name], err = parts[name](facts); err != nil {
				return nil, fmt.Errorf("its argument %s: %w", name, err)
			}
		}
		return marshal(object), nil
	}
}
