package httpapi_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/uuid"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// claims verifies a reply's receipt against the published keys, and gives its payload.
func (r *rig) claims(of reply) reply {
	r.t.Helper()
	var keys jose.JSONWebKeySet
	check(r.t, json.Unmarshal(r.get("", "/.well-known/jwks.json").ok().Body.Bytes(), &keys))
	receipt, err := jose.ParseSignedCompact(of.text("receipt"), []jose.SignatureAlgorithm{jose.EdDSA})
	check(r.t, err)
	payload, err := receipt.Verify(keys)
	check(r.t, err)
	recorder := httptest.NewRecorder()
	recorder.Body.Write(payload)
	return newReply(r.t, "the receipt of "+of.request, recorder)
}

func TestEachPrincipalSeesOnlyItsShare(t *testing.T) {
	simulate(t, func(r *rig) {
		ran, asked := r.call(pay("ran", small)), r.call(pay("asked", large))
		r.post("rival", "/v1/calls", pay("costly", costly))
		for who, want := range map[string]struct{ keys, askers string }{
			"bot":    {"[asked ran]", "[bot]"},
			"rival":  {"[costly]", "[rival]"},
			"tess":   {"[costly]", "[rival]"},
			"ann":    {"[costly asked]", "[bot rival]"},
			"olga":   {"[costly asked ran]", "[bot rival]"},
			"audrey": {"[costly asked ran]", "[bot rival]"},
		} {
			r.get(who, "/v1/transactions").ok().has("transactions.key", want.keys)
			r.get(who, "/v1/approvals").ok().has("approvals.principal", want.askers)
		}
		r.get("ann", asked.url()).is(200, "pending_approval")
		r.get("ann", ran.url()).refused(404, "not_found")

		id, receipt := ran.text("id"), r.claims(ran).text("id")
		for path, id := range map[string]string{
			"/v1/transactions/%s": id, "/v1/transactions/%s?wait=1s": id, "/v1/transactions/%s/events": id, "/v1/receipts/%s": receipt,
		} {
			r.get("bot", fmt.Sprintf(path, id)).ok()
			r.get("audrey", fmt.Sprintf(path, id)).ok()
			missing := r.get("rival", fmt.Sprintf(path, uuid.New())).refused(404, "not_found")
			r.get("rival", fmt.Sprintf(path, id)).refused(404, "not_found").has("detail", missing.text("detail"))
			r.get("bot", fmt.Sprintf(path, "nonsense")).refused(404, "not_found")
		}
	})
}

func TestListsComeInPages(t *testing.T) {
	simulate(t, func(r *rig) {
		r.get("bot", "/v1/transactions").ok().has("transactions", "[]").has("next", "")
		for i, amount := range []int{large, small, large, large} {
			r.call(pay(strconv.Itoa(i), amount, fmt.Sprintf(`"session": "%d"`, i)))
		}
		for list, pages := range map[string][]string{
			"transactions?limit=2":                         {"[3 2]", "[1 0]"},
			"transactions?limit=2&status=pending_approval": {"[3 2]", "[0]"},
			"approvals?limit=2":                            {"[0 2]", "[3]"},
		} {
			plural, _, _ := strings.Cut(list, "?")
			first := r.get("bot", "/v1/"+list).has(plural+".session", pages[0])
			r.get("bot", "/v1/"+list+"&cursor="+first.text("next")).has(plural+".session", pages[1]).has("next", "")
		}
	})
}

func TestAPageOfLargeCallsIsCutShort(t *testing.T) {
	simulate(t, func(r *rig) {
		for i := range 4 {
			r.call(fmt.Sprintf(`{"tool": "look", "key": "%d", "arguments": {"pad": "%s"}}`, i, strings.Repeat("x", 3<<20))).ok()
		}
		first := r.get("bot", "/v1/transactions").has("transactions.key", "[3 2 1]")
		r.get("bot", "/v1/transactions?cursor="+first.text("next")).has("transactions.key", "[0]")
	})
}

func TestEventsFormAChainThatAReaderCanCheck(t *testing.T) {
	simulate(t, func(r *rig) {
		body := `{"tool": "look", "key": "k", "arguments": {"text": "<é & \u2028>"}}`
		ran := r.call(body)
		r.post("rival", "/v1/calls", body)
		synctest.Wait()
		r.get("audrey", ran.url()+"/events").has("repeats.type", "[KeyConflicted]")
		events := r.get("bot", ran.url()+"/events").has("repeats", "[]").
			has("events.type", "[ExecutionClaimed Sealed ActuationStarted OutcomeRecorded]")
		var list httpapi.EventList
		check(r.t, json.Unmarshal(events.Body.Bytes(), &list))
		prev := domain.DigestOf([]byte("tx-" + ran.text("id")))
		for _, e := range list.Events {
			stored := fmt.Appendf(nil, `{"type":%q,"v":%d,"at":%s,"prev":%q,"data":%s}`, e.Type, e.V, must(e.At.MarshalJSON()), prev, e.Data)
			if prev = domain.DigestOf(stored); e.Hash != prev {
				r.t.Fatalf("%s is not the hash of %s", e.Hash, stored)
			}
		}
	})
}

func TestAReceiptCoversTheAnswerAsItWasSent(t *testing.T) {
	const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	simulate(t, func(r *rig) {
		for i, output := range []string{"{ \"html\": \"<b>&\u2028\",\n \"n\": 1.50 }\n", "plain <text>\n"} {
			r.tool.will("executed", output)
			body := pay(strconv.Itoa(i), small, `"context": {"stage": "close", "refs": {"lease": "L1"}}`)
			for _, ran := range []reply{r.call(body, header("Traceparent", trace)), r.call(body)} {
				var sent httpapi.Transaction
				check(r.t, json.Unmarshal(ran.Body.Bytes(), &sent))
				claims := r.claims(ran).has("output_digest", string(domain.DigestOf(sent.Result))).has("transaction", sent.ID).
					has("traceparent", trace).has("context.stage", "close").has("context.refs.lease", "L1")
				r.get("bot", "/v1/receipts/"+claims.text("id")).ok().has("receipt", sent.Receipt).has("attempt", sent.Attempt)
			}
		}
	})
}

func TestOnlyAnOperatorReconcilesAndOnlyTheUnknown(t *testing.T) {
	simulate(t, func(r *rig) {
		r.tool.will("unknown", "")
		reconcile := r.call(pay("k", small)).is(409, "unknown").url() + "/reconcile"
		for _, who := range []string{"bot", "ann", "audrey"} {
			r.post(who, reconcile, `{"status": "blocked"}`).refused(403, "forbidden")
		}
		r.post("olga", reconcile, `{"status": "failed"}`).invalid("executed or blocked")
		r.post("olga", "/v1/transactions/"+uuid.NewString()+"/reconcile", `{"status": "blocked"}`).refused(404, "not_found")
		r.claims(r.post("olga", reconcile, `{"status": "executed", "note": "the bank has it"}`).is(200, "executed")).has("reconciled_by", "olga")
		r.post("olga", reconcile, `{"status": "blocked"}`).refused(409, "wrong_state")
		r.call(pay("k", small, `"retry": true`)).is(200, "executed")
		r.wantEffects(1)
	})
}

func TestAFindingAboutOneAttemptCannotSettleTheNext(t *testing.T) {
	about := func(attempt string) string { return fmt.Sprintf(`{"status": "blocked", "attempt": %q}`, attempt) }
	simulate(t, func(r *rig) {
		r.tool.will("unknown", "")
		first := r.call(pay("k", small)).is(409, "unknown")
		reconcile := first.url() + "/reconcile"
		r.post("olga", reconcile, about(first.text("attempt"))).is(200, "blocked")
		second := r.call(pay("k", small, `"retry": true`)).is(409, "unknown")

		r.post("olga", reconcile, about(first.text("attempt"))).refused(409, "wrong_state")
		for _, malformed := range []string{"", "latest", uuid.Nil.String()} {
			r.post("olga", reconcile, about(malformed)).invalid("attempt")
		}
		r.post("olga", reconcile, about(second.text("attempt"))).is(200, "blocked")
	})
}
