package config

import (
	"path"
	"regexp"
	"strings"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

type rule struct {
	domain.Rule
	// when is the condition in its one spelling, or "" if it always holds.
	when  string
	lines present
}

// patternCharacters are those of a tool's name, and those of a glob.
var patternCharacters = regexp.MustCompile(`^[\w.*?\[\]^\\-]*$`)

func (r *reader) ruleList(e entry) {
	if e.node.kind != kindList && e.node.kind != kindNull {
		r.add(e.line, "rules must be a list, not %s; start each rule with \"- \"", e.node.kind)
	}
	lines := map[string]int{}
	for _, item := range e.node.items {
		read := r.rule(entry{"a rule", item.line, item})
		if first, repeated := lines[read.Name]; repeated && read.Name != "" {
			r.add(read.lines["name"], "the rule name %s is repeated; it is also on line %d", quote(read.Name), first)
		}
		lines[read.Name] = read.lines["name"]
		r.config.rules = append(r.config.rules, read)
	}
}

func (r *reader) rule(e entry) rule {
	var read rule
	read.lines = r.object(e, keys{
		"name":      func(e entry) { read.Name = r.name(e) },
		"tools":     func(e entry) { read.Tools = r.patterns(e) },
		"when":      func(e entry) { read.When, read.when = r.condition(e) },
		"then":      func(e entry) { read.Then = r.verdict(e) },
		"reason":    func(e entry) { read.Reason = r.prose(e) },
		"quorum":    func(e entry) { read.Quorum = r.integer(e, 1) },
		"approvers": func(e entry) { read.Approvers = r.roles(r.filledList(e, "leave it out to mean the role approver")) },
		"expires":   func(e entry) { read.Expires = r.duration(e) },
	})
	if read.lines == nil {
		return read
	}
	if !read.lines.has("name") {
		r.add(e.line, "a rule needs a name")
	}
	if !read.lines.has("then") {
		r.add(e.line, "a rule needs then: allow, ask or deny")
	}
	if read.Then != "" && read.Then != domain.VerdictAsk {
		r.forbid(read.lines, "is only for a rule that asks", "quorum", "approvers", "expires")
	}
	return read
}

func (r *reader) patterns(e entry) domain.Patterns {
	var patterns domain.Patterns
	for _, item := range r.filledList(e, "leave it out to mean every tool") {
		pattern := r.word(item)
		if _, err := path.Match(pattern, ""); err != nil || !patternCharacters.MatchString(pattern) {
			r.add(item.line, "%s is not a valid pattern; use a tool's name, with *, ? or [a-z] for the parts that vary", quote(pattern))
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (r *reader) condition(e entry) (domain.Expr[bool], string) {
	source := r.text(e)
	if e.node.kind == kindBool {
		source = strings.ToLower(source)
	}
	if source == "" || source == "true" {
		return nil, ""
	}
	condition, err := expr.Condition(source)
	if err != nil {
		r.add(e.line, "when: %v", err)
		return nil, ""
	}
	return condition, expr.Canonical(source)
}

// ruleDocument is a rule as the log keeps it. A change here changes every policy's digest.
type ruleDocument struct {
	Name      string          `json:"name"`
	Tools     domain.Patterns `json:"tools,omitempty"`
	When      string          `json:"when,omitempty"`
	Then      domain.Verdict  `json:"then"`
	Reason    string          `json:"reason,omitempty"`
	Quorum    int             `json:"quorum,omitempty"`
	Approvers []domain.Role   `json:"approvers,omitempty"`
	Expires   string          `json:"expires,omitempty"`
}

func (c *Config) policy() domain.Policy {
	policy := domain.Policy{Default: c.fallback}
	documents := make([]ruleDocument, len(c.rules))
	for i, r := range c.rules {
		policy.Rules = append(policy.Rules, r.Rule)
		documents[i] = ruleDocument{
			Name: r.Name, Tools: r.Tools, When: r.when, Then: r.Then, Reason: r.Reason, Quorum: r.Quorum, Approvers: r.Approvers,
		}
		if r.Expires != 0 {
			documents[i].Expires = r.Expires.String()
		}
	}
	policy.Document = marshal(struct {
		Default domain.Verdict `json:"default"`
		Rules   []ruleDocument `json:"rules"`
	}{c.fallback, documents})
	return policy
}
