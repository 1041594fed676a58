package domain_test

import (
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

const (
	timeout = 10 * time.Second
	day     = 24 * time.Hour

	binding      domain.Digest = "sha256:binding"
	policyDigest domain.Digest = "sha256:policy"
)

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	transaction, first, second = id(1), id(2), id(3)
	owner, nextOwner           = id(4), id(5)
	askID, nextAskID           = domain.AskID(transaction.String() + ".06000000"), domain.AskID(transaction.String() + ".07000000")

	pay    = domain.ToolRef{Name: "pay", Version: "1", Effect: domain.EffectWrite, Actuator: "http"}
	look   = domain.ToolRef{Name: "look", Effect: domain.EffectReadOnly}
	amount = arguments(`{"amount":5}`)

	agent    = person("bot", domain.RoleAgent)
	ann, bob = person("ann", domain.RoleApprover), person("bob", domain.RoleApprover)
	cfo      = person("cfo", "finance")
	operator = person("olga", domain.RoleOperator)

	allowRule   = domain.Rule{Name: "small", Then: domain.VerdictAllow}
	denyRule    = domain.Rule{Name: "never", Then: domain.VerdictDeny}
	plainRule   = domain.Rule{Name: "plain", Then: domain.VerdictAsk}
	pairRule    = domain.Rule{Name: "pair", Then: domain.VerdictAsk, Quorum: 2}
	financeRule = domain.Rule{Name: "finance", Then: domain.VerdictAsk, Approvers: []domain.Role{"finance"}}

	// The first attempt, at each stage of its life.
	undecided  = events{claimed(first)}
	pending    = and(undecided, asked(plainRule))
	agreed     = and(pending, approved(ann))
	ready      = and(undecided, sealed(allowRule))
	running    = and(ready, started(owner))
	denied     = and(undecided, refused(denyRule))
	succeeded  = and(running, outcome(first, domain.StatusExecuted))
	lost       = and(running, abandoned(domain.StatusUnknown))
	cleared    = and(lost, reconciled(domain.StatusBlocked))
	confirmed  = and(lost, reconciled(domain.StatusExecuted))
	reading    = events{edit(claimed(first), func(e *domain.ExecutionClaimed) { e.Tool = look }), sealed(allowRule), started(owner)}
	retried    = and(cleared, edit(claimed(second), func(e *domain.ExecutionClaimed) { e.Unheard = 1 }))
	lateEffect = outcome(first, domain.StatusExecuted)
)

func person(name string, roles ...domain.Role) domain.Principal {
	return domain.Principal{Name: name, Roles: roles}
}

func claimed(attempt uuid.UUID) *domain.ExecutionClaimed {
	return &domain.ExecutionClaimed{
		Transaction: transaction, Attempt: attempt, Namespace: "default", Tool: pay, Key: "k", Principal: agent,
		Arguments: amount.JSON(), Input: amount.Digest(), Timeout: timeout,
	}
}

func dueIn(wait time.Duration) events {
	return events{edit(claimed(first), func(e *domain.ExecutionClaimed) { e.Context.Deadline = epoch.Add(wait) })}
}

// ruling takes the decision from the policy, which has its own tests.
func ruling(rules ...domain.Rule) domain.Ruling {
	policy := domain.Policy{Rules: rules}
	return domain.Ruling{Decision: policy.Judge(&domain.Facts{Tool: pay}).Decision, Policy: policyDigest}
}

func refused(rule domain.Rule) *domain.Refused {
	decided := ruling(rule)
	return &domain.Refused{Ruling: decided, Failure: *domain.Fail(domain.ClassDenied, decided.Reason), Ending: ends(first)}
}

func asked(rules ...domain.Rule) *domain.ApprovalRequested {
	ask := &domain.ApprovalRequested{Ask: askID, Ruling: ruling(rules...), Binding: binding, ExpiresAt: epoch.Add(day)}
	for _, rule := range rules {
		ask.Needs = append(ask.Needs, domain.Need{Rule: rule.Name, Quorum: rule.Quorum, Approvers: rule.Approvers})
	}
	return ask
}

func approved(by domain.Principal) *domain.Approved {
	return &domain.Approved{Ask: askID, By: by.Name, Roles: by.Roles}
}

func declined(by domain.Principal, action domain.Action) *domain.Declined {
	return &domain.Declined{Ask: askID, Action: action, By: by.Name, Ending: ends(first)}
}

func expired() *domain.Expired { return &domain.Expired{Ending: ends(first)} }

func sealed(rules ...domain.Rule) *domain.Sealed {
	return &domain.Sealed{Ruling: ruling(rules...), Binding: binding, Input: amount.Digest(), ExpiresAt: epoch.Add(time.Minute)}
}

func started(by uuid.UUID) *domain.ActuationStarted {
	return &domain.ActuationStarted{Owner: by, Timeout: timeout}
}

func outcome(attempt uuid.UUID, status domain.Status) *domain.OutcomeRecorded {
	recorded := &domain.OutcomeRecorded{Status: status, Ending: ends(attempt)}
	if status != domain.StatusExecuted {
		recorded.Failure = domain.Fail(domain.ClassExecution, "the tool gave no cause")
	}
	return recorded
}

func abandoned(status domain.Status) *domain.Abandoned {
	cause := "no outcome was reported within the time-out"
	if status == domain.StatusBlocked {
		cause = "the attempt's owner stopped before it sent anything"
	}
	return &domain.Abandoned{Status: status, Failure: *domain.Fail(domain.ClassTimeout, cause), Ending: ends(first)}
}

func reconciled(status domain.Status) *domain.Reconciled {
	return &domain.Reconciled{Status: status, By: operator.Name, Ending: ends(first)}
}

func ends(attempt uuid.UUID) domain.Ending { return domain.Ending{Attempt: attempt} }
