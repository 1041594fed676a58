//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

const remembering = `
default: allow
principals:
  bot: {token_env: BOT_TOKEN, roles: [agent]}
  ops: {token_env: OPS_TOKEN, roles: [approver, operator, auditor]}
tools:
  refund: {http: {url: "${PAYMENTS_URL}/refunds"}, timeout: 3s}
  fetch: {http: {url: "${PAYMENTS_URL}/pages"}, effect: read_only}
labels:
  integrity: {values: [trusted, tainted], initial: trusted, monotonic: true}
budgets:
  refunds: {tools: [refund], amount: args.amount, limit: "10.00", per: global}
rules:
  - {name: web-taints, phase: tool_result, tools: [fetch], set_labels: {integrity: tainted}}
  - {name: tainted, tools: [refund], when: labels.integrity == "tainted", then: deny}
`

func (c call) in(session string) call {
	c.Session = session
	return c
}

func (s *site) wantBudget(reserved, spent int64) {
	s.t.Helper()
	got := printed[struct{ Budgets []domain.Balance }](s, "budgets").Budgets[0]
	if got.Reserved.Compare(domain.AmountOf(reserved)) != 0 || got.Spent.Compare(domain.AmountOf(spent)) != 0 {
		s.t.Fatalf("%s is reserved and %s spent, want %d and %d", got.Reserved, got.Spent, reserved, spent)
	}
}

func TestTwoProcessesFillOneBudgetExactly(t *testing.T) {
	const calls = 300
	s := newSite(t, strings.Replace(remembering, "3s", "30s", 1))
	a, b := s.serve(), s.serve()
	doors := []door{a.http("bot"), b.http("bot"), a.mcp("bot"), b.mcp("bot")}
	start, replies := make(chan struct{}), make(chan reply, calls)
	for i := range calls {
		go func() {
			<-start
			order := strconv.Itoa(i)
			replies <- doors[i%len(doors)].call(call{Tool: "refund", Key: order, Arguments: fmt.Appendf(nil, `{"order":%q,"amount":0.10}`, order)})
		}()
	}
	close(start)
	ran, paid := 0, 0
	for range calls {
		if r := await(t, "an answer", replies); r.Status == domain.StatusExecuted {
			ran++
		} else if r.is("blocked").Error.Class != domain.ClassBudgetExceeded {
			r.fail("budget_exceeded")
		}
	}
	for i := range calls {
		paid += s.payments.timesPaid(strconv.Itoa(i))
	}
	if ran != 100 || paid != 100 {
		t.Errorf("%d calls were answered as executed and %d were paid, want 100", ran, paid)
	}
	s.wantBudget(0, 10)
}

func TestLabelsAndBudgetsSurviveAKillAndARebuild(t *testing.T) {
	s := newSite(t, remembering)
	first := s.serve()
	first.mcp("bot").call(call{Tool: "fetch", Arguments: json.RawMessage(`{"order":"page"}`)}.in("read")).is("executed")
	first.http("bot").call(refund("A-1", 4)).is("executed")
	defer s.payments.stall("A-2")()
	submit(first.http("bot"), refund("A-2", 5))
	s.payments.awaitPaid("A-2")
	s.wantBudget(5, 4)
	first.kill()

	bot := s.serve().http("bot")
	bot.call(refund("A-3", 1).in("read")).is("blocked")
	bot.call(refund("A-4", 2)).is("blocked")
	lost := bot.call(refund("A-2", 5).waiting()).is("unknown")
	s.wantBudget(0, 9)
	s.writ("reconcile", lost.ID, "--status", "blocked")
	s.wantBudget(0, 4)

	views := func() string { return s.writ("budgets", "--json") + s.writ("sessions", "--json") }
	before := views()
	s.writ("rebuild")
	if after := views(); after != before || !strings.Contains(after, "tainted") {
		t.Errorf("before a rebuild:\n%safter it:\n%s", before, after)
	}
}

func TestAReloadKeepsSpendingAndARefusedOneKeepsTheConfig(t *testing.T) {
	s := newSite(t, remembering)
	server := s.serve()
	bot := server.http("bot")
	release := s.payments.stall("A-1")
	running := submit(bot, refund("A-1", 10))
	s.payments.awaitPaid("A-1")

	s.configure(remembering + "  - {name: broken, when: args., then: allow}\n")
	server.signal(syscall.SIGHUP)
	server.says(`writ.yaml:\d+`)
	bot.call(refund("A-2", 1)).is("blocked")

	s.configure(strings.Replace(remembering, "10.00", "11", 1))
	server.signal(syscall.SIGHUP)
	server.says(`reloaded the config`)
	release()
	await(t, "the running call", running).is("executed")
	bot.call(refund("A-3", 1)).is("executed")
	bot.call(refund("A-4", 1)).is("blocked")
}
