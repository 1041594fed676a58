package config

import (
	"strings"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

// scope is for an expression that cannot read these variables.
func (r *reader) scope(place string, without ...string) expr.Scope {
	inputs := map[string][]string{}
	for _, in := range r.config.inputs {
		inputs[in.Name] = in.reads
	}
	return expr.Scope{Place: place, Without: without, Labels: r.config.labels, Inputs: inputs}
}

func (r *reader) ruleScope(phase domain.Phase) expr.Scope {
	place := "a " + string(phase.Named()) + " rule"
	switch {
	case phase == domain.PhaseToolResult:
		return r.scope(place)
	case phase.JudgesContent():
		return r.scope(place, "result")
	default:
		return r.scope(place, "result", "content")
	}
}

// expression gives the zero value only after adding a problem.
func expression[T any](r *reader, e entry, compile func(string) (expr.Compiled[T], error)) expr.Compiled[T] {
	source := r.text(e)
	if e.node.kind == kindBool {
		source = strings.ToLower(source)
	}
	if source == "" {
		return expr.Compiled[T]{}
	}
	compiled, err := compile(source)
	if err != nil {
		r.add(e.line, "%s: %v", e.name, err)
	}
	r.config.sources = append(r.config.sources, compiled.Source)
	return compiled
}
