package simulation

import (
	"fmt"
	"time"

	"github.com/writ-kernel/writ/domain"
)

// approve answers asks at random: most it accepts, some it lowers, some it declines.
func (s *sim) approve(by domain.Principal) {
	for ; s.working; s.rest(by.Name, time.Second) {
		pending := s.log.having(domain.StatusPendingApproval)
		if len(pending) == 0 {
			continue
		}
		attempt := pending[s.roll(len(pending))]
		answer := domain.Answer{Ask: attempt.Ask.Ask, By: by, Action: domain.ActionAccept}
		amount := orderIn(attempt.Arguments()).Amount
		switch s.roll(8) {
		case 0:
			answer.Action = domain.ActionDecline
		case 1:
			amount = max(askFrom, amount-10)
			answer.Arguments = must(domain.ParseArguments(fmt.Appendf(nil, `{"amount":%d}`, amount)))
		}
		if answer.Action == domain.ActionAccept {
			if s.world.votes[answer.Ask] == nil {
				s.world.votes[answer.Ask] = map[string]int64{}
			}
			s.world.votes[answer.Ask][by.Name] = max(amount, s.world.votes[answer.Ask][by.Name])
		}
		answered, err := s.anyNode().kernel.Approve(as(by.Name), answer)
		if s.park(nil, by.Name+" is answered"); err == nil {
			s.checkAnswer(answered)
		}
	}
}

// operate reconciles honestly, once no request is still on its way, mostly leaving pay to its lookup.
// In the calm it clears away what is deferred.
func (s *sim) operate() {
	for ; s.working; s.rest(operator.Name, 2*time.Second) {
		for _, attempt := range s.log.having(domain.StatusUnknown) {
			id := attempt.Claim.Transaction
			if s.world.underway[id] > 0 || attempt.Tool.Name == "pay" && s.roll(20) > 0 {
				continue
			}
			finding := domain.Reconcile{By: operator, Status: domain.StatusBlocked, Attempt: attempt.ID()}
			if s.world.acted[attempt.ID()] {
				finding.Status = domain.StatusExecuted
			}
			answer, err := s.anyNode().kernel.Reconcile(as(operator.Name), id, finding)
			if s.park(nil, "operator is answered"); err == nil {
				s.checkAnswer(answer)
			}
		}
		if s.calling {
			continue
		}
		for _, attempt := range s.log.having(domain.StatusDeferred) {
			_, _ = s.anyNode().kernel.Cancel(as(operator.Name), operator, attempt.Claim.Transaction)
			s.park(nil, "operator is answered")
		}
	}
}
