package commands_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// verify checks a token as a stranger would, and returns its claims.
func (r *rig) verify(token string) (claims map[string]any) {
	r.t.Helper()
	var keys jose.JSONWebKeySet
	wantError(r.t, json.Unmarshal(r.PublicKeys(), &keys), nil)
	payload, err := must(jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.EdDSA})).Verify(keys)
	wantError(r.t, err, nil)
	wantError(r.t, json.Unmarshal(payload, &claims), nil)
	return claims
}

// receipt verifies a reply's receipt, and that the log's last event holds it and follows the hash that it names.
func (r *rig) receipt(of reply) map[string]any {
	r.t.Helper()
	token, records := of.attempt().Ending.Receipt, recordsOf(r.store, domain.TransactionStream(of.Transaction.ID()))
	claims := r.verify(token)
	wantEqual(r.t, "the stored receipt", domain.EndingOf(entryOf(records[len(records)-1]).Event).Receipt, token)
	wantEqual[any](r.t, "prev", claims["prev"], string(domain.DigestOf(records[len(records)-2].Data)))
	return claims
}

func TestAReceiptHoldsEveryField(t *testing.T) {
	const (
		parent      = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		callContext = `{"stage":"s","deadline":"2000-01-02T00:00:00Z","workload_class":"w","budget":{"usd":2},"retry_owner":"me",
			"provider_call_id":"c","trial_id":"t","parent_receipt_id":"p","family_receipt_id":"f","replay_parent_receipt_id":"r","refs":{"lease":"7"}}`
	)
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		request := pay("k", large)
		request.Trace = domain.Trace{Parent: parent, State: "a=b"}
		wantError(t, json.Unmarshal([]byte(callContext), &request.Context), nil)
		r.tool.will(answer(commands.Outcome{Status: failed, Failure: domain.Fail(domain.ClassExecution, "no"), Output: []byte("1"), Artifacts: []string{"s3:a"}}))
		r.answer(r.execute(request), domain.ActionAccept).is(approved)
		pass(time.Second)
		done := r.execute(request).is(failed)

		got, want := r.receipt(done), map[string]any{}
		delete(got, "prev")
		wantError(t, json.Unmarshal(fmt.Appendf(nil, `{
			"id":%q, "transaction":%q, "attempt":%q, "tool":"pay", "version":"1", "actuator":"test",
			"status":"failed", "error_class":"execution", "input_digest":%q, "output_digest":%q, "artifacts":["s3:a"], "policy_digest":%q,
			"approval":{"state":"approved","approvers":["ann"]}, "principal":"bot",
			"started_at":"2000-01-01T00:00:00Z", "finished_at":"2000-01-01T00:00:01Z", "traceparent":%q, "tracestate":"a=b", "context":%s}`,
			done.attempt().Ending.ReceiptID, idOf("k"), done.attempt().ID(),
			request.Arguments.Digest(), domain.DigestOf([]byte("1")), domain.DigestOf([]byte(`{"rig":1}`)), parent, callContext), &want), nil)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	})
}

func TestAReceiptsDefaults(t *testing.T) {
	r := newRig(t, newStore(t))
	request := pay("k", small)
	request.Trace.Parent = "garbage"
	got := r.receipt(r.execute(request).is(executed))
	wantEqual(t, "context and approval", fmt.Sprint(got["context"], got["approval"]), "map[retry_owner:external] map[state:not_asked]")
	wantEqual(t, "the length of a new traceparent", len(got["traceparent"].(string)), 55)
	wantEqual[any](t, "the trace that the tool got", r.tool.dispatches()[0].Trace.Parent, got["traceparent"])
}
