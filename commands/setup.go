package commands

import "github.com/writ-kernel/writ/domain"

// Setup is what a kernel governs, and by which rules.
type Setup struct {
	// Namespace is part of every transaction's id; empty is "default".
	Namespace string
	Policy    domain.Policy
	Catalog   Catalog
	// Keys has the source of each configured tool's key expression, and "" for a
	// tool that has none. The log remembers them, since a change reopens the tool's keys.
	Keys map[string]string
	// AcceptRekey lets Keys differ from what the log remembers.
	AcceptRekey bool
}
