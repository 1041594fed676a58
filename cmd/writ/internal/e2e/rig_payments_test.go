//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// payments is an endpoint that pays whatever it is sent, as often as it is sent.
// It counts a payment on arrival, before any answer.
type payments struct {
	t   *testing.T
	url string

	mu      sync.Mutex
	paid    map[string]int
	answers map[string]http.HandlerFunc
}

func newPayments(t *testing.T) *payments {
	p := &payments{t: t, paid: map[string]int{}, answers: map[string]http.HandlerFunc{}}
	endpoint := httptest.NewServer(p)
	t.Cleanup(endpoint.Close)
	p.url = endpoint.URL
	return p
}

func (p *payments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var payment struct{ Order string }
	if err := json.NewDecoder(r.Body).Decode(&payment); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	p.paid[payment.Order]++
	answer := p.answers[payment.Order]
	p.mu.Unlock()
	if answer == nil {
		answer = confirm
	}
	answer(w, r)
}

const confirmation = `{"paid":true}`

func confirm(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, confirmation) }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// answer sets what the endpoint does once it has paid an order.
func (p *payments) answer(order string, with http.HandlerFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answers[order] = with
}

// stall makes the endpoint pay an order, and keep its answer back until it is released.
func (p *payments) stall(order string) (release func()) {
	released := make(chan struct{})
	p.answer(order, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			confirm(w, r)
		case <-p.t.Context().Done():
		}
	})
	return sync.OnceFunc(func() { close(released) })
}

func (p *payments) timesPaid(order string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.paid[order]
}

func (p *payments) awaitPaid(order string) {
	p.t.Helper()
	eventually(p.t, "the payment of "+order, func() bool { return p.timesPaid(order) > 0 })
}

func (p *payments) wantPaid(order string, times int) {
	p.t.Helper()
	if got := p.timesPaid(order); got != times {
		p.t.Fatalf("%s was paid %d times, want %d", order, got, times)
	}
}
