package domain

// Need is what one asking rule demands.
type Need struct {
	// Rule is empty for the policy's default.
	Rule      string `json:"rule,omitempty"`
	Quorum    int    `json:"quorum,omitempty"`
	Approvers []Role `json:"approvers,omitempty"`
}

// Count is how many people must approve.
func (n Need) Count() int { return max(n.Quorum, 1) }

// Roles are the roles whose holders count.
func (n Need) Roles() []Role {
	if len(n.Approvers) == 0 {
		return []Role{RoleApprover}
	}
	return n.Approvers
}

func (n Need) plain() bool { return n.Quorum == 0 && len(n.Approvers) == 0 }
