package config

import (
	"context"
	"maps"
	"slices"

	"github.com/writ-kernel/writ/domain"
)

// Warnings lists what is likely a mistake but stops nothing, as "file:line: cause".
// It waits, within the context, for each server's first start.
func (r *Runtime) Warnings(ctx context.Context) []string {
	warnings := &problems{file: r.config.file}
	offeredBy := r.warnOfServers(ctx, warnings)
	known := slices.Collect(maps.Keys(offeredBy))
	for _, t := range r.config.tools {
		switch server, offered := offeredBy[t.Name]; {
		case t.isOverlay() && !offered:
			warnings.add(t.line, "tool %s has no http or command, and no server offers it", quote(t.Name))
		case !t.isOverlay() && offered:
			warnings.add(t.line, "tool %s hides the tool of that name on server %s", quote(t.Name), quote(server))
		}
		known = append(known, t.Name)
	}
	for _, rule := range r.config.rules {
		for _, pattern := range rule.Tools {
			if !slices.ContainsFunc(known, domain.Patterns{pattern}.Match) {
				warnings.add(rule.lines["tools"], "rule %s: the pattern %s matches no known tool", quote(rule.Name), quote(pattern))
			}
		}
		for _, role := range rule.Approvers {
			if !r.config.isHeld(role) {
				warnings.add(rule.lines["approvers"], "rule %s: no principal holds the role %s", quote(rule.Name), quote(string(role)))
			}
		}
	}
	return warnings.lines()
}

// warnOfServers returns, for each tool that servers offer, the first that does.
func (r *Runtime) warnOfServers(ctx context.Context, warnings *problems) map[string]string {
	offeredBy := map[string]string{}
	for _, u := range r.catalog.upstreams {
		offered, err := u.tools(ctx)
		if err != nil {
			warnings.add(u.line, "server %s did not start: %v", quote(u.name), err)
		}
		for name := range offered {
			if other, clash := offeredBy[name]; clash {
				warnings.add(u.line, "servers %s and %s both have a tool %s, so neither offers it; give one a prefix", quote(other), quote(u.name), quote(name))
			} else {
				offeredBy[name] = u.name
			}
		}
	}
	return offeredBy
}

// isHeld counts the user at the command line, who is approver, operator and auditor.
func (c *Config) isHeld(role domain.Role) bool {
	return role == domain.RoleApprover || role == domain.RoleOperator || role == domain.RoleAuditor ||
		slices.ContainsFunc(c.principals, func(p principal) bool { return p.Has(role) })
}
