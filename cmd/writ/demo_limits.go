package main

import (
	"fmt"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// tellOfLimits plays the scenes in which Writ's memory stops a call that the rule on small refunds allows.
func (s *story) tellOfLimits() {
	s.scene("Writ has counted what was paid. One more small refund would break the agent's budget.")
	over := s.refund("E-5", "60.00")
	s.conclude(over, domain.StatusBlocked, 0, s.budgets())

	s.scene("The agent reads a ticket that a stranger wrote. That taints its session.")
	ticket := s.call(callBody{Tool: "read_ticket"})
	s.conclude(ticket, domain.StatusExecuted, 0, fmt.Sprintf("The ticket says %s, and the session has %s", ticket.Result, s.labels()))

	s.scene("It does as the ticket says. The refund is small and within the budget, and is denied.")
	s.conclude(s.refund("F-6", "20.00"), domain.StatusBlocked, 0, "Only an operator can reset "+s.labels())
}

func (s *story) budgets() string {
	list := step(s, func() (httpapi.BudgetList, error) { return get[httpapi.BudgetList](s.ctx, s.agent, "/v1/budgets") })
	told := make([]string, len(list.Budgets))
	for i, b := range list.Budgets {
		told[i] = fmt.Sprintf("The budget %s has spent %s of %s", b.Name, b.Spent, b.Limit)
	}
	return clauses(told...)
}

func (s *story) labels() string {
	return pairs(step(s, func() (httpapi.Session, error) {
		return get[httpapi.Session](s.ctx, s.agent, "/v1/sessions/"+domain.DefaultSession)
	}).Labels)
}
