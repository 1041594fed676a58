package domain_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/writ-kernel/writ/domain"
)

func TestVerdictsCompose(t *testing.T) {
	type rules = []domain.Rule
	const allow, ask, deny = domain.VerdictAllow, domain.VerdictAsk, domain.VerdictDeny
	allowWhen := func(when domain.Expr[bool]) domain.Rule { return domain.Rule{Name: "r", When: when, Then: allow} }
	allowOn := func(patterns ...string) domain.Rule { return domain.Rule{Name: "r", Tools: patterns, Then: allow} }
	for name, c := range map[string]struct {
		rules   rules
		verdict domain.Verdict
		by      []string
		reason  string
	}{
		"ask beats allow":              {rules{allowRule, plainRule, allowRule}, ask, []string{"plain"}, "plain: needs approval"},
		"deny beats ask":               {rules{plainRule, denyRule, pairRule}, deny, []string{"never"}, "never: denied"},
		"defer beats ask":              {rules{plainRule, {Name: "later", Then: domain.VerdictDefer}}, domain.VerdictDefer, []string{"later"}, "later: not yet"},
		"deny beats defer":             {rules{{Name: "later", Then: domain.VerdictDefer}, denyRule}, deny, []string{"never"}, "never: denied"},
		"labels alone give no verdict": {rules{{Name: "r", SetLabels: domain.Labels{"a": "b"}}, plainRule}, ask, []string{"plain"}, "plain: needs approval"},
		"config order":                 {rules{{Name: "z", Then: ask, Reason: "big"}, allowRule, pairRule}, ask, []string{"z", "pair"}, "z: big; pair: needs approval"},
		"a false condition":            {rules{allowWhen(func(*domain.Facts) (bool, error) { return false, nil }), allowRule}, allow, []string{"small"}, "small: allowed"},
		"another tool":                 {rules{allowOn("look"), allowRule}, allow, []string{"small"}, "small: allowed"},
		"an error denies":              {rules{allowRule, allowWhen(func(*domain.Facts) (bool, error) { return false, errors.New("no such key") })}, deny, []string{"r"}, "r: the rule failed: no such key"},
		"a panic denies":               {rules{allowWhen(func(*domain.Facts) (bool, error) { panic("oops") })}, deny, []string{"r"}, "r: the rule failed: panic: oops"},
		"a bad glob denies":            {rules{allowRule, allowOn("pa[y")}, deny, []string{"r"}, `r: the rule failed: "pa[y": syntax error in pattern`},
		"no verdict denies":            {rules{{Name: "r"}}, deny, []string{"r"}, "r: the rule has no valid verdict"},
	} {
		got := (&domain.Policy{Default: allow, Rules: c.rules}).Judge(&domain.Facts{Tool: pay})
		if got.Verdict != c.verdict || !slices.Equal(got.Rules, c.by) || got.Reason != c.reason {
			t.Errorf("%s: got %+v", name, got.Decision)
		}
	}
}

func TestDefault(t *testing.T) {
	for fallback, want := range map[domain.Verdict][2]domain.Verdict{
		"": {"ask", "allow"}, "ask": {"ask", "allow"}, "allow": {"allow", "allow"}, "deny": {"deny", "deny"}, "typo": {"deny", "deny"},
	} {
		for i, tool := range []domain.ToolRef{pay, look} {
			got := (&domain.Policy{Default: fallback}).Judge(&domain.Facts{Tool: tool})
			if got.Verdict != want[i] || len(got.Rules) != 0 || (len(got.Needs) == 1) != (want[i] == "ask") {
				t.Errorf("default %q on %s: got %+v, want %s", fallback, tool.Name, got, want[i])
			}
		}
	}
}

func TestTheEarliestExpiryApplies(t *testing.T) {
	for want, expiries := range map[time.Duration][]time.Duration{time.Hour: {0, time.Hour, 2 * time.Hour}, day: {2 * day, 0}, 2 * day: {2 * day}} {
		var policy domain.Policy
		for _, expires := range expiries {
			policy.Rules = append(policy.Rules, domain.Rule{Then: domain.VerdictAsk, Expires: expires})
		}
		if got := policy.Judge(&domain.Facts{}).Expires; got != want {
			t.Errorf("%v: got %v, want %v", expiries, got, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for tool, want := range map[string]bool{"send_mail": true, "send_mail/bulk": true, "fs/read": true, "resend_mail": false, "fs/readdir": false} {
		if got := (domain.Patterns{"send_*", "fs/read"}).Match(tool); got != want {
			t.Errorf("%s matches: %t", tool, got)
		}
	}
}
