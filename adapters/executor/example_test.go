package executor_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/writ-kernel/writ/adapters/executor"
)

// An agent that goes around Writ gets nowhere.
func ExampleGuard_Tool() {
	guard, err := executor.New(executor.Config{URL: "http://127.0.0.1:7420", Token: "the executor's token"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("POST /payouts", guard.Tool("payout", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"paid": true}`)
	})))

	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/payouts", strings.NewReader(`{"amount": 40}`)))
	fmt.Print(answer.Body)
	// Output: {"status":403,"detail":"this needs a seal: call the tool payout through Writ, and send its seal in the header Writ-Seal"}
}
