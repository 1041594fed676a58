//go:build unix

package e2e_test

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/uuid"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// example reads an example's own config. Each pair of edits must match.
func example(t *testing.T, name string, edits ...string) string {
	t.Helper()
	text, err := os.ReadFile("../../../../docs/examples/" + name + "/writ.yaml")
	check(t, err)
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(string(text), edits[i]) {
			t.Fatalf("the example has no %q", edits[i])
		}
	}
	return strings.NewReplacer(edits...).Replace(string(text))
}

var shortWaits = []string{"timeout: 10s", "timeout: 3s", "grace: 1m", "grace: 1s"}

// desk is the trading example at work, in front of a stand-in broker.
type desk struct {
	*site
	*broker
	node                  *server
	junior, senior, algo  httpDoor
	firstRisk, secondRisk httpDoor
}

func newDesk(t *testing.T, edits ...string) *desk {
	t.Helper()
	if untilMidnight := time.Until(time.Now().Truncate(24 * time.Hour).Add(24 * time.Hour)); untilMidnight < 20*time.Minute {
		// The daily budgets must not start afresh during the test.
		edits = append(slices.Clip(edits), "window: 1d", "window: 36500d")
	}
	d := &desk{site: newSite(t, example(t, "trading", edits...)), broker: newBroker(t)}
	d.env = append(d.env, "ALPACA_URL="+d.url, "ALPACA_DATA_URL="+d.url, "ALPACA_KEY_ID="+brokerKey, "ALPACA_SECRET_KEY="+brokerSecret)
	d.open()
	return d
}

func (d *desk) open() {
	d.node = d.serve()
	d.junior, d.senior, d.algo = d.node.http("junior-bot"), d.node.http("senior-bot"), d.node.http("algo-bot")
	d.firstRisk, d.secondRisk = d.node.http("risk-1"), d.node.http("risk-2")
}

// order is the arguments of execute_trade.
type order object

func buy(amount string) order {
	return order{"symbol": "AAPL", "amount": json.Number(amount), "currency": "USD", "confidence": json.Number("0.95"), "transaction_id": uuid.NewString()}
}

func sell(amount string) order { return buy(amount).with("side", "sell") }

// with changes an argument, or leaves it out for nil.
func (o order) with(name string, value any) order {
	changed := maps.Clone(o)
	if changed[name] = value; value == nil {
		delete(changed, name)
	}
	return changed
}

func (o order) id() string { return strings.ToLower(fmt.Sprint(o["transaction_id"])) }

func (o order) call() call {
	arguments, _ := json.Marshal(o)
	return call{Tool: "execute_trade", Arguments: arguments}
}

func (d httpDoor) place(o order) reply { return d.call(o.call()) }

func (d httpDoor) accept(asked reply) reply {
	return d.post("/v1/approvals/"+string(asked.Approval.ID), `{"action": "accept"}`)
}

func (r reply) because(class domain.Class) reply {
	r.t.Helper()
	if r.Error == nil || r.Error.Class != class {
		r.fail(string(class))
	}
	return r
}

func (r reply) deniedBy(rules ...string) reply {
	r.t.Helper()
	if r.is("blocked").because("denied"); fmt.Sprint(r.Decision.Rules) != fmt.Sprint(rules) {
		r.fail(fmt.Sprint("the rules ", rules))
	}
	return r
}

// wantBook checks the broker's whole book, with each order as "buy 100 AAPL".
func (d *desk) wantBook(want map[string]string) {
	d.t.Helper()
	book, _ := d.orders()
	got := map[string]string{}
	for id, o := range book {
		got[id] = o.Side + " " + o.Notional + " " + o.Symbol
	}
	if !maps.Equal(got, want) {
		d.t.Fatalf("the broker has %v, want %v", got, want)
	}
}

func (d *desk) wantReceived(o order, want int) {
	d.t.Helper()
	if _, received := d.orders(); received[o.id()] != want {
		d.t.Fatalf("the broker was sent the order %d times, want %d", received[o.id()], want)
	}
}

// spent gives what each scope of each budget has spent, and fails on any reservation.
func (d *desk) spent() map[string]domain.Amount {
	d.t.Helper()
	var list httpapi.BudgetList
	check(d.t, json.Unmarshal(d.firstRisk.get("/v1/budgets").hasCode(200).body, &list))
	spent := map[string]domain.Amount{}
	for _, b := range list.Budgets {
		if spent[b.Scope] = amountOf(d.t, b.Spent); amountOf(d.t, b.Reserved).Sign() != 0 {
			d.t.Fatalf("%s still has %s reserved", b.Scope, b.Reserved)
		}
	}
	return spent
}

func (d *desk) wantSpent(scope, want string) {
	d.t.Helper()
	if got := d.spent()[scope]; got.Compare(amountOf(d.t, want)) != 0 {
		d.t.Fatalf("%s has spent %s, want %s", scope, got, want)
	}
}

func amountOf(t *testing.T, text string) domain.Amount {
	t.Helper()
	amount, err := domain.ParseAmount(text)
	check(t, err)
	return amount
}

// receipt checks a reply's receipt against the published keys.
func (d *desk) receipt(of reply) (claims domain.ReceiptClaims) {
	d.t.Helper()
	var keys jose.JSONWebKeySet
	check(d.t, json.Unmarshal(d.junior.get("/.well-known/jwks.json").body, &keys))
	signed, err := jose.ParseSignedCompact(of.Receipt, []jose.SignatureAlgorithm{jose.EdDSA})
	check(d.t, err)
	payload, err := signed.Verify(keys.Keys[0].Key.(ed25519.PublicKey))
	check(d.t, err)
	check(d.t, json.Unmarshal(payload, &claims))
	return claims
}
