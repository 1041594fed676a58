//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

const deskOrders, deskSenders, deskKills = 2000, 48, 4

func TestTheDesksBooksAgreeAfterLostAnswersAndKills(t *testing.T) {
	d, random := newDesk(t, shortWaits...), rand.New(rand.NewPCG(1, 0))
	traders, orders := []string{"junior-bot", "senior-bot", "algo-bot"}, make([]order, deskOrders)
	for i := range orders {
		orders[i] = buy(fmt.Sprintf("%d.%02d", 1+random.IntN(300), random.IntN(100))).with("side", []string{"buy", "sell"}[i%2])
	}
	fates := map[fate]int{}
	d.change(func(m *market) {
		m.fates = func() fate {
			next := slices.Concat([]fate{answerLost, answerLost, answerLost, requestLost, rejected}, make([]fate, 35))[random.IntN(40)]
			fates[next]++
			return next
		}
	})

	var node atomic.Pointer[server]
	node.Store(d.node)
	// insist sends an order again until it is settled. Every other one is also tried again when it is blocked.
	insist := func(i int) (told domain.Status) {
		for giveUp := time.Now().Add(2 * patience); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
			sent := orders[i].call().waiting()
			sent.Retry = i%2 == 0
			if told = node.Load().http(traders[i%3]).call(sent).Status; told == "executed" || told == "blocked" && !sent.Retry {
				break
			}
		}
		return told
	}
	told := make([]domain.Status, deskOrders)
	var next atomic.Int64
	var sending sync.WaitGroup
	for range deskSenders {
		sending.Go(func() {
			for i := next.Add(1) - 1; i < deskOrders && !t.Failed(); i = next.Add(1) - 1 {
				told[i] = insist(int(i))
			}
		})
	}
	for kill := range deskKills {
		eventually(t, "more orders", func() bool { return int(next.Load()) > (kill+1)*deskOrders/(deskKills+1) })
		d.node.kill()
		d.open()
		node.Store(d.node)
	}
	sending.Wait()

	book, received := d.orders()
	ledger, brokered := map[string]domain.Amount{}, map[string]domain.Amount{}
	transactions, lookedUp := printed[httpapi.TransactionList](d.site, "ledger", "--limit", "0").Transactions, 0
	for _, tx := range transactions {
		var sent struct{ Amount json.Number }
		check(t, json.Unmarshal(tx.Arguments, &sent))
		if _, booked := book[tx.Key]; booked != (tx.Status == "executed") || !tx.Status.Settled() {
			t.Errorf("%s is %s, and in the broker's book: %t", tx.Key, tx.Status, booked)
		} else if booked {
			addTo(ledger, tx.Principal, amountOf(t, sent.Amount.String()))
		}
		if tx.ReconciledBy != "" {
			lookedUp++
		}
	}
	for i, o := range orders {
		placed, booked := book[o.id()]
		if booked {
			addTo(brokered, traders[i%3], amountOf(t, placed.Notional))
		}
		if booked != (told[i] == "executed") || i%2 == 1 && received[o.id()] > 1 {
			t.Errorf("%s was told %s, was sent %d times, and is in the broker's book: %t", o.id(), told[i], received[o.id()], booked)
		}
	}
	budgets := d.spent()
	for _, scope := range append(traders, "global") {
		if brokered[scope].Compare(ledger[scope]) != 0 || brokered[scope].Compare(budgets[scope]) != 0 {
			t.Errorf("%s: the broker has %s, the ledger %s and the budget %s", scope, brokered[scope], ledger[scope], budgets[scope])
		}
	}
	d.change(func(*market) {
		if len(transactions) != deskOrders || d.duplicates > 0 || lookedUp < deskOrders/20 {
			t.Errorf("%d transactions, %d orders sent that the broker had, and %d settled by lookups", len(transactions), d.duplicates, lookedUp)
		}
		t.Logf("%d booked for %s; %d answers and %d requests lost; %d settled by lookups", len(book), brokered["global"], fates[answerLost], fates[requestLost], lookedUp)
	})
}

func addTo(totals map[string]domain.Amount, trader string, amount domain.Amount) {
	totals[trader], totals["global"] = totals[trader].Plus(amount), totals["global"].Plus(amount)
}
