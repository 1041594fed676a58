package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Verdict is what a rule, or the whole policy, says of a call.
type Verdict string

// The verdicts.
const (
	VerdictAllow Verdict = "allow"
	VerdictAsk   Verdict = "ask"
	VerdictDeny  Verdict = "deny"
)

// strength orders verdicts: the strongest one wins.
func (v Verdict) strength() int {
	return slices.Index([]Verdict{VerdictAllow, VerdictAsk, VerdictDeny}, v)
}

const defaultAskExpiry = 24 * time.Hour

// Decision is a verdict and the rules that gave it.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Rules are in config order. The default gives none.
	Rules []string `json:"rules"`
	// Reason has "name: reason" for each rule.
	Reason string `json:"reason"`
}

// Judgement is a decision and what follows from it.
type Judgement struct {
	Decision
	// Needs and Expires describe the ask, when that is the verdict.
	Needs   []Need
	Expires time.Duration
}

// finding is what one rule said.
type finding struct {
	rule    *Rule
	verdict Verdict
	reason  string
}

// Judge evaluates every rule that applies against the same facts. Deny beats
// ask, ask beats allow, and a rule that errors denies.
func (p *Policy) Judge(facts *Facts) Judgement {
	var strongest []finding
	for i := range p.Rules {
		found, applies := p.Rules[i].find(facts)
		switch {
		case !applies:
		case len(strongest) == 0 || found.verdict == strongest[0].verdict:
			strongest = append(strongest, found)
		case found.verdict.strength() > strongest[0].verdict.strength():
			strongest = append(strongest[:0], found)
		}
	}
	if len(strongest) == 0 {
		return p.byDefault(facts.Tool)
	}
	return compose(strongest)
}

func (r *Rule) find(facts *Facts) (finding, bool) {
	applies, err := r.Tools.match(facts.Tool.Name)
	if applies && r.When != nil {
		applies, err = r.When.eval(facts)
	}
	switch {
	case err != nil:
		return finding{r, VerdictDeny, "the rule failed: " + Clip(err.Error(), 300)}, true
	case !applies:
		return finding{}, false
	case r.Then.strength() < 0:
		return finding{r, VerdictDeny, "the rule has no valid verdict"}, true
	default:
		return finding{r, r.Then, cmp.Or(r.Reason, r.Then.wording())}, true
	}
}

func (v Verdict) wording() string {
	switch v {
	case VerdictAllow:
		return "allowed"
	case VerdictAsk:
		return "needs approval"
	default:
		return "denied"
	}
}

func compose(findings []finding) Judgement {
	judged := Judgement{Decision: Decision{Verdict: findings[0].verdict}}
	reasons := make([]string, len(findings))
	for i, found := range findings {
		judged.Rules = append(judged.Rules, found.rule.Name)
		reasons[i] = found.rule.Name + ": " + found.reason
		if found.verdict != VerdictAsk {
			continue
		}
		judged.Needs = append(judged.Needs, Need{Rule: found.rule.Name, Quorum: found.rule.Quorum, Approvers: found.rule.Approvers})
		if expires := cmp.Or(found.rule.Expires, defaultAskExpiry); i == 0 || expires < judged.Expires {
			judged.Expires = expires
		}
	}
	judged.Reason = strings.Join(reasons, "; ")
	return judged
}

func (p *Policy) byDefault(tool ToolRef) Judgement {
	decided := func(verdict Verdict, why string) Judgement {
		return Judgement{Decision: Decision{Verdict: verdict, Rules: []string{}, Reason: "default: " + why}}
	}
	switch verdict := cmp.Or(p.Default, VerdictAsk); {
	case verdict == VerdictAllow:
		return decided(VerdictAllow, "no rule objects to this call")
	case verdict != VerdictAsk:
		return decided(VerdictDeny, "no rule allows this call")
	case tool.ReadOnly():
		return decided(VerdictAllow, "read-only tools run")
	default:
		judged := decided(VerdictAsk, "no rule allows this call, so it needs approval")
		judged.Needs, judged.Expires = []Need{{}}, defaultAskExpiry
		return judged
	}
}
