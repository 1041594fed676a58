//go:build unix

package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestTheDeskKeysAnOrderByItsIDInLowerCase(t *testing.T) {
	d := newDesk(t)
	first := buy("100.50")
	placed := d.junior.place(first.with("transaction_id", strings.ToUpper(first.id()))).is("executed")
	d.junior.place(first).replays(placed)
	d.node.mcp("junior-bot").call(first.with("side", "buy").call()).replays(placed)
	d.junior.place(first.with("side", "sell")).hasCode(422)
	second := sell("1e1").with("transaction_id", uuid.NewSHA1(uuid.NameSpaceURL, nil).String())
	d.node.mcp("junior-bot").call(second.call()).is("executed")

	for _, unfit := range []order{
		buy("0"), buy("-1"), buy("0.001"), buy("1").with("amount", "1"), buy("1").with("side", "short"), buy("1").with("symbol", "../account"),
		buy("1").with("transaction_id", nil), buy("1").with("transaction_id", "order-1"), buy("1").with("transaction_id", uuid.Must(uuid.NewV7()).String()),
	} {
		d.junior.place(unfit).is("blocked").because("invalid_arguments")
	}
	d.wantBook(map[string]string{first.id(): "buy 100.5 AAPL", second.id(): "sell 10 AAPL"})
	d.wantReceived(first, 1)
}

func TestTheDeskRepeatsARefusal(t *testing.T) {
	d := newDesk(t)
	stale, unknownSymbol := buy("100"), buy("100").with("symbol", "NONE")
	d.change(func(m *market) { m.quoteAge = time.Minute })
	refused := d.junior.place(stale).deniedBy("latency")
	d.change(func(m *market) { m.quoteAge = 0 })
	d.junior.place(stale).replays(refused)

	refused = d.junior.place(unknownSymbol).is("blocked").because("rejected")
	d.junior.place(unknownSymbol).replays(refused)
	d.wantReceived(unknownSymbol, 1)
	d.wantBook(nil)
	d.wantSpent("global", "0")
}

func TestTheDesksReadsAndAnnotations(t *testing.T) {
	d := newDesk(t)
	agent := d.node.mcp("junior-bot")
	for tool, want := range map[string]string{"get_market_status": `"is_open":true`, "get_news": "MSFT holds its meeting"} {
		if read := agent.call(call{Tool: tool, Arguments: []byte(`{"symbol": "MSFT"}`)}).is("executed"); !strings.Contains(string(read.Result), want) {
			read.fail(want)
		}
	}
	listed, err := agent.ListTools(t.Context(), nil)
	check(t, err)
	var hints []string
	for _, tool := range listed.Tools {
		a := tool.Annotations
		// Left out, destructive and open-world both count as true.
		hints = append(hints, fmt.Sprint(tool.Name, " ", a.ReadOnlyHint, a.IdempotentHint, a.DestructiveHint, a.OpenWorldHint))
	}
	if got := strings.Join(hints, ", "); got != "execute_trade false true <nil> <nil>, get_market_status true false <nil> <nil>, get_news true false <nil> <nil>" {
		t.Errorf("read-only, idempotent, destructive and open-world: %s", got)
	}
}

func TestTheDeskWantsConfidenceAndPutsItsControlsInTheReceipt(t *testing.T) {
	d := newDesk(t)
	d.junior.place(buy("100").with("confidence", json.Number("0.94999999999999999999"))).deniedBy("confidence")
	d.junior.place(buy("100").with("currency", "EUR")).deniedBy("currency")
	refused := d.junior.place(buy("10001").with("confidence", nil)).deniedBy("confidence", "too-large")
	if got := fmt.Sprint(d.receipt(refused).Controls); got != "[NIST SI-10 NIST AC-3]" {
		t.Errorf("the receipt has the controls %s", got)
	}
	d.wantBook(nil)
}

func TestTheDeskTakesTraderAndRoleFromTheCredential(t *testing.T) {
	d := newDesk(t, "roles: [approver]}", "roles: [approver, agent]}")
	d.junior.place(buy("20000").with("role", "senior")).is("blocked").because("invalid_arguments")
	d.firstRisk.place(buy("1")).hasCode(403)
	d.secondRisk.place(buy("1")).deniedBy("traders-only")
	d.node.http("nobody").place(buy("1")).hasCode(401)
	d.wantBook(nil)
}

func TestTheDesksSizes(t *testing.T) {
	d := newDesk(t)
	for _, role := range []struct {
		door        httpDoor
		alone, most string
	}{{d.junior, "5000", "10000"}, {d.senior, "50000", "200000"}, {d.algo, "2000", "5000"}} {
		role.door.place(buy(role.alone)).is("executed")
		role.door.place(buy(role.alone + ".01")).is("pending_approval")
		role.door.place(buy(role.most)).is("pending_approval")
	}
	d.junior.place(buy("10000.01")).deniedBy("too-large")
	d.senior.place(buy("200000.01")).deniedBy("too-large")

	oversized := buy("300000")
	d.firstRisk.accept(d.algo.place(oversized).is("pending_approval")).is("approved")
	d.algo.place(oversized).is("executed")
	if book, _ := d.orders(); book[oversized.id()].Notional != "5000" {
		t.Errorf("the broker has %+v, want it narrowed", book[oversized.id()])
	}
	d.wantSpent("algo-bot", "7000")

	d.firstRisk.accept(d.senior.place(buy("100000"))).is("approved")
	largest := buy("100000.01")
	asked := d.senior.place(largest).is("pending_approval")
	d.firstRisk.accept(asked).is("pending_approval")
	d.firstRisk.accept(asked).hasCode(409)
	d.senior.place(largest).is("pending_approval")
	d.secondRisk.accept(asked).is("approved")
	d.senior.place(largest).is("executed")
}

func TestTheDesksInputs(t *testing.T) {
	d := newDesk(t)
	d.change(func(m *market) { m.equity, m.lastEquity = "9500", "10000" })
	d.junior.place(sell("950")).is("executed")
	d.junior.place(sell("950.01")).deniedBy("sale-fraction")
	d.junior.place(buy("950.01")).is("executed")

	d.change(func(m *market) { m.equity = "9499.99" })
	d.junior.place(buy("1")).deniedBy("drawdown")
	d.junior.place(sell("1")).deniedBy("drawdown")

	d.change(func(m *market) { m.equity, m.quoteAge = "10000", 31*time.Second })
	d.junior.place(buy("1")).deniedBy("latency")
	d.junior.place(sell("1")).deniedBy("latency")

	d.change(func(m *market) { m.equity, m.quoteAge = "", 0 })
	d.junior.place(sell("1")).deniedBy("sale-fraction", "drawdown")
	d.wantSpent("global", "1900.01")
}

func TestTheDeskDefersWhileTheMarketIsClosed(t *testing.T) {
	d, overnight := newDesk(t), buy("100")
	d.change(func(m *market) { m.closed, m.quoteAge = true, 8*time.Hour })
	d.junior.place(overnight).is("deferred").hasCode(202)
	d.wantBook(nil)
	d.change(func(m *market) { m.closed, m.quoteAge = false, 0 })
	d.junior.place(overnight).is("executed")
	d.wantReceived(overnight, 1)
}

func TestTheDesksApprovalBindsAllButALowerAmount(t *testing.T) {
	d, asked := newDesk(t), buy("8000")
	d.firstRisk.accept(d.junior.place(asked).is("pending_approval")).is("approved")
	for _, other := range []order{
		asked.with("side", "sell"), asked.with("symbol", "MSFT"), asked.with("currency", "EUR"),
		asked.with("amount", json.Number("8000.01")), asked.with("amount", 0), asked.with("side", "sell").with("amount", 10),
	} {
		d.junior.place(other).hasCode(422)
		d.junior.call(other.call().retried()).hasCode(422)
	}
	d.senior.place(asked).hasCode(422)
	d.wantBook(nil)

	ran := d.junior.place(asked.with("amount", 7000)).is("executed")
	d.junior.place(asked).replays(ran)
	d.junior.call(asked.with("side", "sell").call().retried()).hasCode(422)
	d.wantBook(map[string]string{asked.id(): "buy 7000 AAPL"})
	d.wantSpent("junior-bot", "7000")
}

func TestTheDeskRedeemsAnApprovalAgainstFreshInputs(t *testing.T) {
	d, asked := newDesk(t), buy("8000")
	d.firstRisk.accept(d.junior.place(asked).is("pending_approval")).is("approved")
	d.change(func(m *market) { m.closed = true })
	d.junior.place(asked).is("deferred")
	d.change(func(m *market) { m.closed, m.equity = false, "900000" })
	d.junior.place(asked).deniedBy("drawdown")

	d.change(func(m *market) { m.equity = "1000000" })
	d.junior.call(asked.with("side", "sell").call().retried()).is("pending_approval")
	d.wantBook(nil)
}

func TestTheDesksBudgets(t *testing.T) {
	d := newDesk(t)
	tried := buy("50000")
	d.senior.post("/v1/calls", fmt.Sprintf(`{"tool": "execute_trade", "arguments": %s, "dry_run": true}`, tried.call().Arguments)).is("dry_run")
	d.wantReceived(tried, 0)
	d.wantSpent("global", "0")

	d.senior.place(tried).is("executed")
	for range 4 {
		d.senior.place(buy("50000")).is("executed")
	}
	d.senior.place(buy("0.01")).is("blocked").because("budget_exceeded")
	for range 30 {
		d.junior.place(buy("5000")).is("executed")
	}
	d.algo.place(sell("0.01")).is("blocked").because("budget_exceeded")
	d.wantSpent("junior-bot", "150000")
	d.wantSpent("global", "400000")
}

func TestTheDeskLooksUpALostAnswer(t *testing.T) {
	d, arrived, vanished := newDesk(t, shortWaits...), buy("100"), buy("20")
	d.will(answerLost)
	found := d.node.mcp("junior-bot").call(arrived.call()).is("executed")
	if book, _ := d.orders(); !bytes.Contains(found.Result, []byte(book[arrived.id()].ID)) || d.receipt(found).ReconciledBy != "writ:lookup" {
		found.fail("the broker's order, found by the lookup")
	}
	d.wantReceived(arrived, 1)

	d.will(requestLost)
	lost := d.junior.place(vanished).is("unknown")
	d.junior.settled(lost.ID).is("blocked")
	d.wantSpent("global", "100")
	d.wantReceived(vanished, 1)
	d.will(answered)
	d.junior.call(vanished.call().retried()).is("executed")

	d.node.stop()
	files, _ := filepath.Glob(filepath.Join(d.data, "*.db*"))
	for _, path := range append(files, filepath.Join(d.data, "writ.db")) {
		stored, err := os.ReadFile(path)
		if check(t, err); bytes.Contains(stored, []byte(brokerSecret)) || strings.Contains(d.node.stderr.String(), brokerSecret) {
			t.Errorf("%s or the process's log has the broker's secret", path)
		}
	}
}

func TestTheDeskNeverReadsAnExistingIDAsARefusal(t *testing.T) {
	d, same, other, hidden := newDesk(t, shortWaits...), buy("100"), buy("200"), buy("300")
	d.change(func(*market) {
		for _, o := range []order{same, other, hidden} {
			d.book[o.id()] = booked{ClientOrderID: o.id(), Symbol: "AAPL", Side: "buy", Notional: "100.00"}
		}
	})
	d.junior.settled(d.junior.place(same).is("unknown").ID).is("executed")

	mismatch := d.junior.place(other).is("unknown")
	eventually(t, "operators to be shown why", func() bool { return strings.Contains(d.writ("show", mismatch.ID), "shows neither") })

	d.change(func(m *market) { m.hidesOrders, m.fates = true, func() fate { return requestLost } })
	denied := d.junior.place(hidden).is("unknown")
	// A later order that truly is absent shows that the grace has passed.
	d.junior.settled(d.junior.place(buy("1")).ID).is("blocked")
	d.junior.call(hidden.call().retried()).is("unknown")
	d.wantEvents(denied.ID, "ExecutionClaimed Sealed ActuationStarted OutcomeRecorded LookedUp")
	d.wantSpent("global", "600")
}
