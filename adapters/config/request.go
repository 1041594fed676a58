package config

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/adapters/httptool"
	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

// request is how an endpoint's requests are computed: its path, query, headers, body and form.
type request struct{ parts []value }

// value is a part of a request: an object or a list of further values, a secret, or an expression.
type value struct {
	name       string
	kind       kind
	members    []value
	secret     *template
	expression expr.Compiled[json.RawMessage]
}

func (r *reader) requestScope(place string, without ...string) expr.Scope {
	scope := r.scope(place, append(without, "labels", "inputs")...)
	scope.With = []string{"transaction"}
	return scope
}

// answerScope has what a request can read, and the answer to it.
func (r *reader) answerScope(place string, without ...string) expr.Scope {
	scope := r.requestScope(place, without...)
	scope.With = append(scope.With, "status", "body")
	return scope
}

func (r *reader) request(e entry, scope expr.Scope) (read request) {
	part := func(e entry) { read.parts = append(read.parts, r.value(e, scope)) }
	byName := func(e entry) {
		if r.isMapping(r.filled(e)) && e.node.kind == kindMapping {
			part(e)
		}
	}
	r.object(e, keys{"path": byName, "headers": byName, "query": part, "body": part, "form": part})
	return read
}

func (r *reader) value(e entry, scope expr.Scope) value {
	read := value{name: e.name, kind: e.node.kind}
	switch {
	case e.node.kind == kindMapping:
		r.each(e, func(e entry) { read.members = append(read.members, r.value(e, scope)) })
	case e.node.kind == kindList:
		for _, item := range r.list(e) {
			read.members = append(read.members, r.value(item, scope))
		}
	case strings.HasPrefix(e.node.text, "${"):
		read.secret = new(r.template(e))
	case strings.Contains(e.node.text, "${"):
		r.add(e.line, "%s: an expression cannot hold ${…}; a value that starts with it is text, in which it is filled in", e.name)
	case plainWord.MatchString(e.node.text) && !slices.Contains(expressionWords, strings.ToLower(e.node.text)):
		r.add(e.line, `%s is an expression, so write the text %s as '"%[2]s"', or an argument as args.%[2]s`, e.name, e.node.text)
	default:
		read.expression = expression(r, e, scope.JSON)
		if arithmetic.MatchString(e.node.text) && e.node.kind == kindText {
			r.add(e.line, `%s would be worked out as a sum, so write the text %s as '"%[2]s"'`, e.name, e.node.text)
		}
	}
	return read
}

var (
	plainWord       = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	arithmetic      = regexp.MustCompile(`^\d+([-/]\d+)+$`)
	expressionWords = []string{"true", "false", "args", "now", "tool", "principal", "call", "transaction", "labels", "inputs", "result", "content"}
)

// checkRequest has the actuator judge the request against the URL's placeholders, the method and the fixed headers.
func (r *reader) checkRequest(read *endpoint, found present) {
	unfilled := &environment{problems: &problems{}, unfilled: true}
	setting := httptool.Config{Shape: read.request.shape(unfilled), Headers: map[string]string{}}
	if len(read.request.parts) > 0 {
		setting.Method = read.method
		for _, header := range read.headers {
			setting.Headers[header.name] = ""
		}
	}
	address, _ := unfilled.expand(read.url)
	path, query, _ := strings.Cut(address, "?")
	setting.URL = "/" + strings.Join(braced.FindAllString(path, -1), "") + "?" + strings.Join(braced.FindAllString(query, -1), "")
	r.tryHTTP(max(found["request"], found["url"]), setting)
}

var braced = regexp.MustCompile(`\{[\w-]+\}`)

func (q request) shape(env *environment) (shape httptool.Shape) {
	byName := func(part value) map[string]domain.Expr[json.RawMessage] {
		members := map[string]domain.Expr[json.RawMessage]{}
		for _, member := range part.members {
			members[member.name] = member.compute(env)
		}
		return members
	}
	for _, part := range q.parts {
		switch part.name {
		case "path":
			shape.Path = byName(part)
		case "headers":
			shape.Headers = byName(part)
		case "query":
			shape.Query = part.compute(env)
		case "body":
			shape.Body = part.compute(env)
		case "form":
			shape.Form = part.compute(env)
		}
	}
	return shape
}

// compute leaves out a member that is null, which is how an optional argument goes unsent.
func (v value) compute(env *environment) domain.Expr[json.RawMessage] {
	if v.secret != nil {
		text, _ := env.expand(*v.secret)
		return func(*domain.Facts) (json.RawMessage, error) { return marshal(strings.TrimSpace(text)), nil }
	}
	if v.kind != kindMapping && v.kind != kindList {
		return func(facts *domain.Facts) (json.RawMessage, error) { return v.expression.Eval(facts) }
	}
	members := make([]domain.Expr[json.RawMessage], len(v.members))
	for i, member := range v.members {
		members[i] = member.compute(env)
	}
	return func(facts *domain.Facts) (json.RawMessage, error) {
		object, list := map[string]json.RawMessage{}, []json.RawMessage{}
		for i, member := range members {
			computed, err := member(facts)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", v.members[i].name, err)
			}
			if string(computed) != "null" {
				object[v.members[i].name], list = computed, append(list, computed)
			}
		}
		if v.kind == kindList {
			return marshal(list), nil
		}
		return marshal(object), nil
	}
}

// spelling is the same however the value is laid out, and has ${…} as it is written.
func (v value) spelling() string {
	spelt := make([]string, len(v.members))
	for i, member := range v.members {
		spelt[i] = fmt.Sprintf("%+q=%s", member.name, member.spelling())
	}
	switch {
	case v.secret != nil:
		return fmt.Sprintf("%+q", v.secret.text)
	case v.kind == kindList:
		return "[" + strings.Join(spelt, ",") + "]"
	case v.kind == kindMapping:
		slices.Sort(spelt)
		return "{" + strings.Join(spelt, ",") + "}"
	default:
		return fmt.Sprintf("(%+q)", v.expression.Source)
	}
}

// reads lists the variables in the values' expressions.
func reads(values []value) (variables []string) {
	for _, v := range values {
		variables = slices.Concat(variables, v.expression.Variables, reads(v.members))
	}
	return variables
}
