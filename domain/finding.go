package domain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// finding is what one rule that applies said. A rule that only narrows or sets labels has no verdict.
type finding struct {
	rule    *Rule
	verdict Verdict
	reason  string
	// bounds are what the rule lowers arguments to.
	bounds map[string]Amount
}

func (p *Policy) find(facts *Facts, narrowing bool) (findings []finding) {
	for i := range p.Rules {
		rule := &p.Rules[i]
		if rule.Phase.Named() != facts.Phase.Named() {
			continue
		}
		if found, applies := rule.find(facts, narrowing); applies {
			findings = append(findings, found)
		}
	}
	return findings
}

func (r *Rule) find(facts *Facts, narrowing bool) (finding, bool) {
	found := finding{rule: r, verdict: r.Then, reason: cmp.Or(r.Reason, r.Then.wording())}
	applies, err := r.Tools.match(facts.Tool.Name)
	if applies && r.When != nil {
		applies, err = r.When.eval(facts)
	}
	if applies && err == nil && narrowing {
		found.bounds, err = r.bounds(facts)
	}
	switch {
	case err != nil && facts.discreet:
		return finding{rule: r, verdict: VerdictDeny, reason: "the rule failed on this result"}, true
	case err != nil:
		return finding{rule: r, verdict: VerdictDeny, reason: "the rule failed: " + Clip(err.Error(), 300)}, true
	case applies && !r.sound():
		return finding{rule: r, verdict: VerdictDeny, reason: "the rule has no valid verdict"}, true
	default:
		return found, applies
	}
}

func (r *Rule) sound() bool {
	switch r.Then {
	case "":
		return len(r.SetLabels)+len(r.Narrow) > 0
	case VerdictAsk, VerdictDefer:
		return r.Phase != PhaseToolResult
	default:
		return r.Then.strength() >= 0
	}
}

// bounds computes the rule's limits, and keeps those that lower an argument.
func (r *Rule) bounds(facts *Facts) (map[string]Amount, error) {
	var bounds map[string]Amount
	for _, name := range slices.Sorted(maps.Keys(r.Narrow)) {
		asked, err := facts.Arguments.Amount(name)
		if err != nil {
			return nil, err
		}
		bound, err := r.Narrow[name].eval(facts)
		switch {
		case err != nil:
			return nil, err
		case bound.Compare(asked) >= 0:
			continue
		case bound.Sign() < 0 && asked.Sign() >= 0:
			// A negative refund is not a smaller one.
			return nil, fmt.Errorf("it would narrow %s to %s, below zero", name, bound)
		case bounds == nil:
			bounds = map[string]Amount{}
		}
		bounds[name] = bound
	}
	return bounds, nil
}

// narrow lowers the arguments to the lowest of the rules' bounds, and names those rules.
func narrow(arguments Arguments, findings []finding) (_ Arguments, by []string, err error) {
	for _, found := range findings {
		if len(found.bounds) == 0 {
			continue
		}
		if arguments, err = arguments.lowered(found.bounds); err != nil {
			return Arguments{}, nil, err
		}
		by = append(by, found.rule.Name)
	}
	return arguments, by, nil
}

// withNarrowings adds, to the findings on a narrowed call, those that narrowed it.
func withNarrowings(second, first []finding) []finding {
	for _, found := range first {
		if len(found.bounds) > 0 {
			second = append(second, finding{rule: found.rule, bounds: found.bounds})
		}
	}
	return second
}
