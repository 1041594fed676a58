//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
)

const brokerKey, brokerSecret = "the-brokers-key-id", "the-brokers-secret-key"

// fate is what becomes of an order that reaches the broker.
type fate int

const (
	answered fate = iota
	answerLost
	requestLost
	rejected
)

// booked is an order as Alpaca takes and shows it.
type booked struct {
	ID            string `json:"id,omitempty"`
	ClientOrderID string `json:"client_order_id"`
	Symbol        string `json:"symbol"`
	Side          string `json:"side"`
	Notional      string `json:"notional"`
	Type          string `json:"type"`
	TimeInForce   string `json:"time_in_force"`
	Status        string `json:"status,omitempty"`
}

// market is what the broker says of the world. An empty equity makes the account fail.
type market struct {
	closed             bool
	equity, lastEquity string
	quoteAge           time.Duration
	// fates decides for each order in turn, when set. With hidesOrders a lookup finds none.
	fates       func() fate
	hidesOrders bool
}

// broker stands in for Alpaca's trading and market data APIs.
type broker struct {
	url string

	mu sync.Mutex
	market
	book map[string]booked
	// received counts the orders that arrived, by client_order_id, and duplicates those whose id was in the book.
	received   map[string]int
	duplicates int
}

func newBroker(t *testing.T) *broker {
	b := &broker{market: market{equity: "1000000", lastEquity: "1000000"}, book: map[string]booked{}, received: map[string]int{}}
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(*http.Request) (int, any){
		"POST /v2/orders":                       b.order,
		"GET /v2/orders:by_client_order_id":     b.find,
		"GET /v2/account":                       b.account,
		"GET /v2/clock":                         b.clock,
		"GET /v2/stocks/{symbol}/quotes/latest": b.quote,
		"GET /v1beta1/news":                     news,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, body := complaint(http.StatusUnauthorized, 40110000, "request is not authorized")
			if r.Header.Get("APCA-API-KEY-ID") == brokerKey && r.Header.Get("APCA-API-SECRET-KEY") == brokerSecret {
				b.change(func(*market) { status, body = serve(r) })
			}
			if status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

type object = map[string]any

func complaint(status, code int, message string) (int, any) {
	return status, object{"code": code, "message": message}
}

var notional = regexp.MustCompile(`^\d+(\.\d\d?)?$`)

// order gives the status 0 to hang up.
func (b *broker) order(r *http.Request) (int, any) {
	var o booked
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o); err != nil || r.Header.Get("Content-Type") != "application/json" {
		return complaint(http.StatusBadRequest, 40010000, "request body format is invalid")
	}
	b.received[o.ClientOrderID]++
	next := answered
	if b.fates != nil {
		next = b.fates()
	}
	switch _, exists := b.book[o.ClientOrderID]; {
	case exists:
		b.duplicates++
		return complaint(http.StatusUnprocessableEntity, 40010001, "client_order_id must be unique")
	case next == requestLost:
		return 0, nil
	case next == rejected:
		return complaint(http.StatusForbidden, 40310000, "insufficient buying power")
	case o.Symbol == "NONE":
		return complaint(http.StatusUnprocessableEntity, 40010001, `asset "NONE" not found`)
	case !notional.MatchString(o.Notional) || o.Type != "market" || o.TimeInForce != "day" || (o.Side != "buy" && o.Side != "sell"):
		return complaint(http.StatusUnprocessableEntity, 40010001, "a notional order must be a market order for the day, in cents")
	}
	o.ID, o.Status = uuid.NewString(), "accepted"
	if b.book[o.ClientOrderID] = o; next == answerLost {
		return 0, nil
	}
	return http.StatusOK, o
}

func (b *broker) find(r *http.Request) (int, any) {
	if o, exists := b.book[r.URL.Query().Get("client_order_id")]; exists && !b.hidesOrders {
		return http.StatusOK, o
	}
	return complaint(http.StatusNotFound, 40410000, "order not found")
}

func (b *broker) account(*http.Request) (int, any) {
	if b.equity == "" {
		return complaint(http.StatusInternalServerError, 50010000, "internal server error")
	}
	return http.StatusOK, object{"status": "ACTIVE", "currency": "USD", "equity": b.equity, "last_equity": b.lastEquity}
}

func (b *broker) clock(*http.Request) (int, any) {
	now := time.Now().In(time.FixedZone("", -5*60*60))
	return http.StatusOK, object{"timestamp": now, "is_open": !b.closed, "next_open": now.Add(20 * time.Hour), "next_close": now.Add(2 * time.Hour)}
}

func (b *broker) quote(r *http.Request) (int, any) {
	return http.StatusOK, object{"symbol": r.PathValue("symbol"), "quote": object{"t": time.Now().UTC().Add(-b.quoteAge), "bp": 99, "ap": 101}}
}

func news(r *http.Request) (int, any) {
	symbol := r.URL.Query().Get("symbols")
	return http.StatusOK, object{"news": []object{{"headline": fmt.Sprint(symbol, " holds its meeting"), "symbols": []string{symbol}}}, "next_page_token": nil}
}

func (b *broker) change(edit func(*market)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit(&b.market)
}

func (b *broker) will(next fate) {
	b.change(func(m *market) { m.fates = func() fate { return next } })
}

func (b *broker) orders() (book map[string]booked, received map[string]int) {
	b.change(func(*market) { book, received = maps.Clone(b.book), maps.Clone(b.received) })
	return book, received
}
