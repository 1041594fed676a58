package config

import (
	"net/http"
	"slices"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

type lookup struct {
	// Lookup has all but the actuator, which needs the environment.
	commands.Lookup
	source
}

func (r *reader) lookup(e entry) *lookup {
	var l lookup
	asking := r.requestScope("a lookup")
	reading := asking
	reading.With = []string{"transaction", "status", "body"}
	condition := func(e entry) domain.Expr[bool] {
		compiled := expression(r, e, reading.Condition)
		if read := compiled.Variables; compiled.Eval != nil && !slices.Contains(read, "status") && !slices.Contains(read, "body") {
			r.add(e.line, "%s must read status or body, the lookup's answer", e.name)
		}
		return compiled.Eval
	}
	l.source = r.source(e, asking, keys{
		"found":  func(e entry) { l.Found = condition(e) },
		"absent": func(e entry) { l.Absent = condition(e) },
		"result": func(e entry) { l.Result = expression(r, e, reading.JSON).Eval },
		"grace":  func(e entry) { l.Grace = r.duration(e) },
	})
	l.Tool, l.Arguments, l.Timeout = l.tool, l.compute, l.timeout
	if l.lines != nil && !l.lines.has("found") {
		r.add(e.line, "a lookup needs found, an expression over status and body that shows that the call ran")
	}
	if !l.lines.has("absent") {
		r.forbid(l.lines, "needs absent, which it waits to believe", "grace")
	}
	return &l
}

func (r *reader) checkLookups() {
	for _, t := range r.config.tools {
		if t.lookup == nil {
			continue
		}
		r.checkSourceTool(&t.lookup.source, "a lookup")
		own, asked := &t.destination, &t.lookup.destination
		sameRequest := asked.endpoint.method == http.MethodPost && own.endpoint.method == http.MethodPost && asked.endpoint.url.text == own.endpoint.url.text
		sameProgram := asked.program.argv != nil && slices.Equal(asked.program.argv, own.program.argv) && asked.settings() == own.settings()
		if (sameRequest && len(asked.endpoint.request.parts) == 0) || sameProgram {
			r.add(t.lookup.line, "the lookup of %s goes where its calls go, so it could run the call again", quote(t.Name))
		}
	}
}
