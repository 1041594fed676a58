package domain_test

import (
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func TestClaim(t *testing.T) {
	claim := func(by domain.Principal, with domain.Arguments, retry bool) domain.Claim {
		return domain.Claim{
			Transaction: transaction, Attempt: second, Namespace: "default", Key: "k", Tool: pay, Timeout: timeout,
			Call: &domain.Call{Principal: by, Arguments: with}, Retry: retry,
		}
	}
	other := arguments(`{"amount":6}`)
	again, retry, opened := claim(agent, amount, false), claim(agent, amount, true), events{claimed(second)}
	play(t, map[string]scenario{
		"a new key":                   {when: again, then: opened, status: domain.StatusInFlight},
		"a known key is replayed":     {given: succeeded, when: again},
		"also in another spelling":    {given: succeeded, when: claim(agent, arguments(`{ "amount": 5.0 }`), false)},
		"also when blocked":           {given: denied, when: again},
		"other arguments":             {given: succeeded, when: claim(agent, other, false), err: domain.ErrKeyConflict},
		"other arguments as a retry":  {given: succeeded, when: claim(agent, other, true), err: domain.ErrKeyConflict},
		"another principal":           {given: succeeded, when: claim(ann, amount, false), err: domain.ErrKeyConflict},
		"another principal's retry":   {given: denied, when: claim(ann, amount, true), err: domain.ErrKeyConflict},
		"a retry when blocked":        {given: denied, when: retry, then: opened, status: domain.StatusInFlight},
		"a retry of a failed read":    {given: and(reading, outcome(first, domain.StatusFailed)), when: retry, then: opened},
		"no retry of a failed write":  {given: and(running, outcome(first, domain.StatusFailed)), when: retry},
		"no retry when executed":      {given: succeeded, when: retry},
		"no retry in flight":          {given: running, when: retry},
		"no retry when pending":       {given: pending, when: retry},
		"no retry when unknown":       {given: lost, when: retry},
		"no retry once contradicted":  {given: and(cleared, lateEffect), when: retry},
		"no retry of one's own claim": {given: and(opened, &domain.Refused{Ending: ends(second)}), when: retry},

		"a retry counts owners that may still report": {given: cleared, when: retry, then: retried[len(cleared):]},
		"a retry may bring other arguments": {
			given: denied, when: claim(agent, other, true),
			then: events{edit(claimed(second), func(e *domain.ExecutionClaimed) { e.Arguments, e.Input = other.JSON(), other.Digest() })},
		},
		"no retry once an earlier attempt is known to have run": {
			given: and(retried, &domain.Refused{Ending: ends(second)}, lateEffect),
			when:  *edit(new(retry), func(c *domain.Claim) { c.Attempt = id(9) }), status: domain.StatusExecuted,
		},
		"nothing else applies to an unused key": {when: domain.Expire{}, err: domain.ErrNotFound},
	})
}

func TestOnlyAClaimWithNoUnheardOwnerRestartsItsStream(t *testing.T) {
	for i, event := range retried {
		if got := (domain.Entry{Event: event}).Restarts(); got != (i == 0) {
			t.Errorf("event %d, a %T, restarts: %t", i, event, got)
		}
	}
}
