//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheRefundsExampleSendsFormsAndFindsALostOne(t *testing.T) {
	s := newSite(t, example(t, "refunds"))
	var mu sync.Mutex
	refunds := map[string][]object{"pi_lost": {{"id": "re_earlier", "metadata": object{}}}}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		payment := r.FormValue("payment_intent")
		switch {
		case r.URL.Path != "/v1/refunds" || r.Header.Get("Authorization") != "Bearer a-test-key":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodGet:
			_ = json.NewEncoder(w).Encode(object{"data": refunds[payment], "has_more": false})
		default:
			made := object{"id": "re_" + r.PostFormValue("amount"), "metadata": object{"writ": r.PostFormValue("metadata[writ]")}}
			if refunds[payment] = append(refunds[payment], made); payment == "pi_lost" {
				panic(http.ErrAbortHandler)
			}
			_ = json.NewEncoder(w).Encode(made)
		}
	}))
	defer api.Close()
	s.env = append(s.env, "PAYMENTS_URL="+api.URL, "PAYMENTS_KEY=a-test-key")

	s.start("call", "refund", `{"payment": "pi_1", "cents": 4000}`).exits(3)
	if told := s.writ("call", "refund", `{"payment": "pi_1", "cents": 4000}`, "--key", "ticket-17"); !strings.Contains(told, "re_4000") {
		t.Errorf("the refund gave %s", told)
	}
	found := connect(t, &mcp.CommandTransport{Command: s.command("mcp")}).call(call{Tool: "refund", Key: "ticket-18", Arguments: []byte(`{"payment": "pi_lost", "cents": 7}`)})
	found.is("executed").hasResult(fmt.Sprintf(`{"id":"re_7","metadata":{"writ":%q}}`, found.ID))
	mu.Lock()
	defer mu.Unlock()
	if len(refunds["pi_1"]) != 1 || len(refunds["pi_lost"]) != 2 {
		t.Errorf("the API has %v", refunds)
	}
}
