package commands_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// reply is what a command returned.
type reply struct {
	commands.Answer
	t   *testing.T
	err error
}

func (r *rig) reply(answer commands.Answer, err error) reply { return reply{answer, r.t, err} }

func (r *rig) execute(request commands.Request) reply {
	return r.reply(r.Execute(r.t.Context(), request))
}

// launch takes a call as far as it goes without time passing. The function waits for its reply.
func (r *rig) launch(ctx context.Context, request commands.Request) func() reply {
	done := make(chan reply, 1)
	go func() { done <- r.reply(r.Execute(ctx, request)) }()
	synctest.Wait()
	return func() reply { return <-done }
}

func (r *rig) read(key string) reply {
	return r.reply(r.Transaction(r.t.Context(), operator, idOf(key)))
}

func (r *rig) answer(asked reply, action domain.Action) reply {
	return r.reply(r.Approve(r.t.Context(), domain.Answer{Ask: asked.attempt().Ask.Ask, By: approver, Action: action}))
}

// approvedCall leaves a call approved and not yet resumed.
func (r *rig) approvedCall(key string) {
	r.t.Helper()
	r.answer(r.execute(pay(key, large)).is(pending), domain.ActionAccept).is(approved)
}

func (r *rig) reconcile(key string, status domain.Status) reply {
	return r.reply(r.Reconcile(r.t.Context(), idOf(key), domain.Reconcile{By: operator, Status: status}))
}

// serve runs Serve until the test ends.
func (r *rig) serve() {
	go r.Serve(r.t.Context(), newBacklog(r.store))
}

func (r *rig) wantEffects(want int) {
	r.t.Helper()
	wantEqual(r.t, "effects", len(r.tool.dispatches()), want)
}

func (r *rig) wantEvents(stream string, want ...string) {
	r.t.Helper()
	if got := typesIn(r.store, stream); !slices.Equal(got, want) {
		r.t.Fatalf("%s holds %v, want %v", stream, got, want)
	}
}

func (r reply) attempt() domain.Attempt { return r.Transaction.Current() }

func (r reply) is(status domain.Status) reply {
	r.t.Helper()
	if r.err != nil || r.Transaction.Status() != status {
		r.t.Fatalf("status %q (%+v), error %v; want %s", r.Transaction.Status(), r.attempt().Failure, r.err, status)
	}
	return r
}

func (r reply) because(class domain.Class) reply {
	r.t.Helper()
	if failure := r.attempt().Failure; failure == nil || failure.Class != class {
		r.t.Fatalf("failure %+v, want %s", failure, class)
	}
	return r
}

func (r reply) replayed(want bool) reply {
	r.t.Helper()
	wantEqual(r.t, "replayed", r.Replayed, want)
	return r
}

func (r reply) fails(want error) {
	r.t.Helper()
	wantError(r.t, r.err, want)
	wantEqual(r.t, "an error came with a transaction", r.Transaction.Exists(), false)
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("error %v, want %v", got, want)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// pass lets fake time go by, and then lets everything come to rest.
func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func idOf(key string) uuid.UUID  { return domain.TransactionID("default", "pay", key) }
func streamOf(key string) string { return domain.TransactionStream(idOf(key)) }
