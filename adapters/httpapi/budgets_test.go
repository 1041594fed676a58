package httpapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/domain"
)

// wantBudgets takes rows as "name scope reserved spent remaining", in any order.
func (r *rig) wantBudgets(who string, want ...string) {
	r.t.Helper()
	got := r.get(who, "/v1/budgets").ok()
	rows, _ := at(got.json, []string{"budgets"}).([]any)
	for _, row := range rows {
		b := row.(map[string]any)
		if text := fmt.Sprint(b["name"], " ", b["scope"], " ", b["reserved"], " ", b["spent"], " ", b["remaining"]); !slices.Contains(want, text) {
			got.failf("%q is not among %q", text, want)
		}
	}
	if len(rows) != len(want) {
		got.failf("want %q", want)
	}
}

func amount(text string) string { return `{"amount": ` + text + `}` }

func TestABudgetHoldsInExactDecimalsAndTakesAllOrNone(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		r.wantBudgets("bot", "daily bot 0 0 100.00", "ever global 0 0 150.00")
		r.wantBudgets("olga", "ever global 0 0 150.00")
		r.call(use("pay", amount("0.10"))).ran().mentions("charges", "amount:0.10 budget:daily scope:bot")
		r.call(use("pay", amount(`"99.90"`))).ran()
		r.call(use("pay", amount("0.01"))).blocked("budget_exceeded").mentions("error.message", "daily")
		r.post("rival", "/v1/calls", use("pay", amount("50.01"))).blocked("budget_exceeded").mentions("error.message", "ever")
		r.wantBudgets("rival", "daily rival 0 0 100.00", "ever global 0.00 100.00 50.00")
		r.wantBudgets("olga", "daily bot 0.00 100.00 0.00", "ever global 0.00 100.00 50.00")
		r.wantEffects(2)
	})
}

func TestAnAmountThatIsMissingNegativeOrNoNumberIsRefused(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		for _, arguments := range []string{"{}", amount("-1"), amount(`"-1"`), amount(`"ten"`), amount(`"NaN"`), amount("null"), amount("true"), amount("[1]")} {
			r.call(use("pay", arguments)).blocked("invalid_arguments").mentions("error.message", "budget daily")
		}
		r.wantEffects(0)
	})
}

func TestBudgetsCountCallsPerSessionAndAmountsPerExpression(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		r.call(use("mail", "{}", session("a"))).ran()
		r.call(use("mail", "{}", session("a"))).ran()
		r.call(use("mail", "{}", session("a"))).blocked("budget_exceeded")
		r.post("rival", "/v1/calls", use("mail", "{}", session("a"))).ran()
		r.call(use("credit", `{"customer": "c1", "amount": 10}`)).ran()
		r.post("rival", "/v1/calls", use("credit", `{"customer": "c1", "amount": 1}`)).blocked("budget_exceeded")
		r.call(use("credit", `{"customer": "c2", "amount": 1}`)).ran()
		r.wantBudgets("olga", "mails bot/a 0 2 0", "mails rival/a 0 1 1", "customer c1 0 10 0", "customer c2 0 1 9", "ever global 0 0 150.00")
	})
}

func TestAHoldSettlesOnceByWhatTheCallMayHaveDone(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		credit := func(name string) reply { return r.call(use("credit", `{"customer": "c", "amount": 2}`, key(name))) }
		stands := func(want string) {
			r.t.Helper()
			r.wantBudgets("olga", "customer c "+want, "ever global 0 0 150.00")
		}
		release := r.tool.stall()
		running := launch(func() reply { return credit("ran") })
		stands("2 0 8")
		release()
		running().ran()
		credit("ran").has("replayed", "true")
		stands("0 2 8")
		r.tool.will(domain.StatusBlocked, "")
		credit("rejected").is(403, "blocked")
		stands("0 2 8")
		r.tool.will(domain.StatusFailed, "")
		credit("failed").is(424, "failed")
		r.tool.will(domain.StatusUnknown, "")
		found, absent := credit("found"), credit("absent")
		stands("0 8 2")
		r.post("olga", found.url()+"/reconcile", `{"status": "executed"}`).ok()
		r.post("olga", absent.url()+"/reconcile", `{"status": "blocked"}`).ok()
		r.post("olga", absent.url()+"/reconcile", `{"status": "blocked"}`).refused(409, "wrong_state")
		stands("0 6 4")
	})
}

func TestAHoldSettlesInTheWindowWhereItWasReserved(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		r.tool.will(domain.StatusUnknown, "")
		lost := r.call(use("pay", amount("60")))
		time.Sleep(24 * time.Hour)
		r.tool.will(domain.StatusExecuted, "")
		r.call(use("pay", amount("70"))).ran()
		r.post("olga", lost.url()+"/reconcile", `{"status": "blocked"}`).ok()
		r.wantBudgets("bot", "daily bot 0 70 30.00", "ever global 0 70 80.00")
		r.get("bot", "/v1/budgets").mentions("budgets.window", "map[from:2000-01-02T00:00:00Z until:2000-01-03T00:00:00Z]")
	})
}

func TestBudgetsAreListedAsTheyAreConfiguredNow(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		r.call(use("pay", amount("60"))).ran()
		r.call(use("mail", "{}")).ran()
		r.configure(parse(strings.NewReplacer(`"150.00"`, "50", "24h", "48h", "mails:", "letters:").Replace(configText("budgets"))))
		r.wantBudgets("bot", "daily bot 0 0 100.00", "ever global 0 60 0")
		r.get("olga", "/v1/budgets").has("budgets.limit", "[50]")
	})
}

func TestPagesOfBudgetsListEachScopeOnce(t *testing.T) {
	simulateUnder(t, "budgets", func(r *rig) {
		r.post("rival", "/v1/calls", use("pay", amount("1"))).ran()
		r.call(use("mail", "{}")).ran()
		first := r.get("bot", "/v1/budgets?limit=1").has("budgets.name", "[ever]")
		r.get("bot", "/v1/budgets?limit=1&cursor="+first.text("next")).has("budgets.name", "[mails daily]").has("next", "")
	})
}
