package projections_test

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/eventstore/memory"
	"github.com/writ-kernel/writ/projections"
)

const askExpiry = time.Hour

var (
	agent     = domain.Principal{Name: "bot", Roles: []domain.Role{domain.RoleAgent}}
	stranger  = domain.Principal{Name: "other-bot", Roles: agent.Roles}
	approver  = domain.Principal{Name: "ann", Roles: []domain.Role{domain.RoleApprover}}
	treasurer = domain.Principal{Name: "tess", Roles: []domain.Role{"finance"}}
	operator  = domain.Principal{Name: "olga", Roles: []domain.Role{domain.RoleOperator}}

	quiet = slog.New(slog.DiscardHandler)
)

// rig is a kernel that writes a log, and views of that log that nothing feeds.
type rig struct {
	*projections.Views
	t      *testing.T
	store  *memory.Store
	kernel *commands.Kernel
	path   string
	// keys names each transaction in what a test expects.
	keys map[uuid.UUID]string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, store: memory.New(), path: filepath.Join(t.TempDir(), "views.db"), keys: map[uuid.UUID]string{}}
	r.kernel = must(commands.New(commands.Options{Store: r.store, Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), Log: quiet}))
	t.Cleanup(func() { check(t, r.kernel.Close(context.Background())) })
	on := func(word string) domain.Expr[bool] {
		return func(facts *domain.Facts) (bool, error) { return facts.Arguments.Fields()["want"] == word, nil }
	}
	check(t, r.kernel.Configure(t.Context(), commands.Setup{Catalog: tool{}, Policy: domain.Policy{Default: domain.VerdictAllow, Rules: []domain.Rule{
		{Name: "ask", When: on("ask"), Then: domain.VerdictAsk, Expires: askExpiry},
		{Name: "finance", When: on("finance"), Then: domain.VerdictAsk, Expires: askExpiry, Approvers: treasurer.Roles},
		{Name: "deny", When: on("deny"), Then: domain.VerdictDeny},
	}}}))
	r.Views = r.open(r.path, r.store)
	return r
}

func (r *rig) open(path string, store eventstore.Store) *projections.Views {
	r.t.Helper()
	views, err := projections.Open(r.t.Context(), path, store)
	check(r.t, err)
	r.t.Cleanup(func() { check(r.t, views.Close()) })
	return views
}

// tool is a catalog of one tool, which ends with the status that its arguments want, or else succeeds.
type tool struct{}

func (tool) Tool(_ context.Context, name string) *commands.Tool {
	return &commands.Tool{Name: name, Actuator: tool{}}
}
func (tool) Tools(context.Context) []*commands.Tool { return nil }
func (tool) Destination() (kind, address string)    { return "test", "here" }

func (tool) Actuate(_ context.Context, dispatch commands.Dispatch) commands.Outcome {
	var arguments struct{ Want domain.Status }
	if json.Unmarshal(dispatch.Arguments, &arguments) == nil && slices.Contains(domain.Statuses(), arguments.Want) {
		return commands.Outcome{Status: arguments.Want}
	}
	return commands.Outcome{Status: domain.StatusExecuted}
}

// callOf makes a call that wants the rule of a name to apply, or the tool to end with a status.
func (r *rig) callOf(by domain.Principal, key, want string) domain.Call {
	r.keys[domain.TransactionID("default", "pay", key)] = key
	arguments := must(domain.ParseArguments(fmt.Appendf(nil, `{"want":%q}`, want)))
	return domain.Call{Principal: by, Tool: "pay", Key: key, Arguments: arguments, Retry: true}
}

func (r *rig) call(by domain.Principal, key, want string) domain.Transaction {
	return must(r.kernel.Execute(r.t.Context(), commands.Request{Call: r.callOf(by, key, want)})).Transaction
}

func (r *rig) answer(asked domain.Transaction, action domain.Action) domain.Transaction {
	return must(r.kernel.Approve(r.t.Context(), domain.Answer{Ask: asked.Current().Ask.Ask, By: approver, Action: action})).Transaction
}

func (r *rig) reconcile(unknown domain.Transaction, status domain.Status) domain.Transaction {
	return must(r.kernel.Reconcile(r.t.Context(), unknown.ID(), domain.Reconcile{By: operator, Status: status})).Transaction
}

func all(reader domain.Principal) projections.Page {
	return projections.Page{Reader: reader, Limit: 1000}
}

func (r *rig) wantListed(listed []projections.Listed, keys ...string) {
	r.t.Helper()
	var ids []uuid.UUID
	for _, item := range listed {
		ids = append(ids, item.Transaction)
	}
	r.wantIDs(ids, keys...)
}

func (r *rig) wantIDs(ids []uuid.UUID, keys ...string) {
	r.t.Helper()
	var got []string
	for _, id := range ids {
		got = append(got, r.keys[id])
	}
	if !slices.Equal(got, keys) {
		r.t.Errorf("listed %q, want %q", got, keys)
	}
}

func (r *rig) wantLedger(reader domain.Principal, status domain.Status, keys ...string) {
	r.t.Helper()
	listed, err := r.Ledger(r.t.Context(), all(reader), status)
	check(r.t, err)
	r.wantListed(listed, keys...)
}

func (r *rig) wantApprovals(reader domain.Principal, keys ...string) {
	r.t.Helper()
	listed, err := r.Approvals(r.t.Context(), all(reader), time.Now())
	check(r.t, err)
	r.wantListed(listed, keys...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
