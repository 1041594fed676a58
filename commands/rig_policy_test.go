package commands_test

import (
	"context"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

const deferred = domain.StatusDeferred

func decimal(text string) domain.Amount { return must(domain.ParseAmount(text)) }

func amountAsked(facts *domain.Facts) (domain.Amount, error) { return facts.Arguments.Amount("amount") }

func constant[T any](value T) domain.Expr[T] {
	return func(*domain.Facts) (T, error) { return value, nil }
}

// withBudget adds a global budget over pay's amount.
func withBudget(name, limit string, edits ...func(*domain.Budget)) change {
	budget := domain.Budget{Name: name, Tools: domain.Patterns{"pay"}, Amount: amountAsked, Limit: decimal(limit), Per: domain.PerGlobal}
	for _, edit := range edits {
		edit(&budget)
	}
	return func(setup *commands.Setup) { setup.Policy.Budgets = append(setup.Policy.Budgets, budget) }
}

// withLabels declares a monotonic label and a free one.
func withLabels(setup *commands.Setup) {
	setup.Policy.Labels = map[string]domain.Label{
		"integrity": {Values: []string{"trusted", "tainted"}, Initial: "trusted", Monotonic: true},
		"mode":      {},
	}
}

var taint = domain.Labels{"integrity": "tainted"}

func whenTainted(facts *domain.Facts) (bool, error) {
	return facts.Labels["integrity"] == "tainted", nil
}

func withTerms(terms domain.Terms) change {
	return withPay(func(tool *commands.Tool) { tool.Terms = terms })
}

func in(session string) option { return func(r *commands.Request) { r.Session = session } }

func (r *rig) accept(asked reply, answer domain.Answer) reply {
	answer.Ask, answer.Action = asked.attempt().Ask.Ask, domain.ActionAccept
	if answer.By.Name == "" {
		answer.By = approver
	}
	return r.reply(r.Approve(r.t.Context(), answer))
}

func lowering(arguments string) domain.Answer {
	return domain.Answer{Arguments: must(domain.ParseArguments([]byte(arguments)))}
}

func (r *rig) wantLabel(session, name, want string) {
	r.t.Helper()
	wantEqual(r.t, "label "+name, must(r.Labels(r.t.Context(), agent, agent.Name, session))[name], want)
}

// wantBalance reads a global budget that has no window from the log.
func (r *rig) wantBalance(budget, reserved, spent string) {
	r.t.Helper()
	got := r.account(budget).Balance()
	if got.Reserved.Compare(decimal(reserved)) != 0 || got.Spent.Compare(decimal(spent)) != 0 {
		r.t.Fatalf("%s has %s reserved and %s spent, want %s and %s", budget, got.Reserved, got.Spent, reserved, spent)
	}
}

func (r *rig) account(budget string) (account domain.Account) {
	for _, record := range recordsOf(r.store, budgetStream(budget)) {
		account = account.Evolve(entryOf(record))
	}
	return account
}

func budgetStream(name string) string {
	return domain.AccountRef{Namespace: "default", Budget: name, Per: domain.PerGlobal, Scope: "global"}.Stream()
}

func (r *rig) wantSent(arguments string) {
	r.t.Helper()
	sent := r.tool.dispatches()
	wantEqual(r.t, "what the tool got", string(sent[len(sent)-1].Arguments), arguments)
}

// crashAt lands this many writes of the first append that match picks, and then
// nothing more, as if the process died there. It reports whether that cut the append short.
func crashAt(store faultyStore, land int, match func(eventstore.Append) bool) (cut func() bool) {
	state := make(chan [2]bool, 1)
	state <- [2]bool{}
	store.Tear(func(next eventstore.Append) (int, error) {
		s := <-state
		defer func() { state <- s }()
		switch {
		case s[0]:
			return 0, errDisk
		case match(next):
			s = [2]bool{true, land < len(next.Writes)}
			return land, errDisk
		default:
			return 0, nil
		}
	})
	return func() bool {
		s := <-state
		state <- s
		return s[1]
	}
}

func holding(eventType string) func(eventstore.Append) bool {
	return func(next eventstore.Append) bool {
		for _, write := range next.Writes {
			for _, record := range write.Records {
				if record.Type == eventType {
					return true
				}
			}
		}
		return false
	}
}

// source is an input's far side.
type source func(context.Context, commands.Dispatch) commands.Outcome

func (source) Destination() (kind, address string) { return "test", "source" }

func (s source) Actuate(ctx context.Context, dispatch commands.Dispatch) commands.Outcome {
	return s(ctx, dispatch)
}
