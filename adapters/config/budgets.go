package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

type budget struct {
	domain.Budget
	// amount and scope are the expressions in their one spelling.
	amount, scope string
	lines         present
}

func (r *reader) budget(e entry) {
	b := budget{Budget: domain.Budget{Name: e.name}}
	r.checkName(e.line, "a budget's name", b.Name)
	e.name = "budget " + quote(b.Name)
	scope := r.scope("a budget", "result", "content")
	var amount expr.Compiled[domain.Amount]
	var per expr.Compiled[string]
	b.Per = domain.PerPrincipal
	b.lines = r.object(e, keys{
		"tools":  func(e entry) { b.Tools = r.patterns(e) },
		"amount": func(e entry) { amount = expression(r, e, scope.Amount) },
		"limit":  func(e entry) { b.Limit = r.limit(e) },
		"per":    func(e entry) { b.Per, per = r.per(e, scope) },
		"window": func(e entry) { b.Window = r.duration(e) },
	})
	if b.lines != nil && !b.lines.has("limit") {
		r.add(e.line, "%s needs a limit", e.name)
	}
	b.Amount, b.amount, b.Scope, b.scope = amount.Eval, amount.Source, per.Eval, per.Source
	b.Inputs = slices.Concat(amount.Inputs, per.Inputs)
	r.config.budgets = append(r.config.budgets, b)
}

func (r *reader) limit(e entry) domain.Amount {
	text := r.text(e)
	limit, err := domain.ParseAmount(text)
	if text != "" && (err != nil || limit.Sign() < 0) {
		r.add(e.line, "limit must be a number from 0 up, such as 50 or 1000.00, with no separator or unit, not %s", quote(text))
	}
	return limit
}

var bareWord = regexp.MustCompile(`^[A-Za-z]+$`)

func (r *reader) per(e entry, scope expr.Scope) (domain.Per, expr.Compiled[string]) {
	if bareWord.MatchString(e.node.text) {
		per := domain.Per(strings.ToLower(e.node.text))
		if per != domain.PerPrincipal && per != domain.PerSession && per != domain.PerGlobal {
			r.add(e.line, "per must be principal, session, global or an expression such as args.customer, not %s", quote(e.node.text))
		}
		return per, expr.Compiled[string]{}
	}
	return domain.PerExpression, expression(r, e, scope.Name)
}
