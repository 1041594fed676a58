package httpapi_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitHoldsARequestUntilTheCallEnds(t *testing.T) {
	simulate(t, func(r *rig) {
		asked := r.call(pay("k", large))
		caller := launch(func() reply { return r.call(pay("k", large, `"wait": "30s"`)) })
		watcher := launch(func() reply { return r.get("audrey", asked.url()+"?wait=30s") })
		time.Sleep(29 * time.Second)
		r.answer("ann", asked, "accept").ok()
		caller().is(200, "executed").has("result.paid", "true")
		watcher().is(200, "executed")
		r.wantEffects(1)
	})
}

func TestAWaitEndsAtItsLimitOrAtTheAsksExpiry(t *testing.T) {
	simulate(t, func(r *rig) {
		asked := r.call(pay("k", large, `"wait": "59s"`)).is(202, "pending_approval")
		r.call(pay("k", large, `"wait": "2s"`)).is(403, "blocked").has("error.class", "expired")
		r.answer("ann", asked, "accept").refused(409, "wrong_state")
		r.wantEffects(0)
	})
}

// hangUpOn makes a call, and hangs up once it is held.
func (r *rig) hangUpOn(body string) {
	ctx, hangUp := context.WithCancel(r.t.Context())
	caller := launch(func() reply { return r.call(body, within(ctx)) })
	hangUp()
	caller()
}

func TestHangingUpAbortsNeitherAWriteNorAnAsk(t *testing.T) {
	simulate(t, func(r *rig) {
		release := r.tool.stall()
		r.hangUpOn(pay("write", small))
		r.hangUpOn(pay("ask", large, `"wait": "30s"`))
		time.Sleep(time.Second)
		r.call(pay("write", small)).is(409, "in_flight")
		release()
		synctest.Wait()
		r.call(pay("write", small)).is(200, "executed").has("replayed", "true")
		r.call(pay("ask", large)).is(202, "pending_approval")
		r.wantEffects(1)
	})
}

func TestAWriteWithNoKeyIsJoinedUntilItsCallerHasTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		who, method string
		effects     int
	}{
		"the caller reads it":    {"bot", http.MethodGet, 2},
		"the caller gets a HEAD": {"bot", http.MethodHead, 1},
		"an auditor reads it":    {"audrey", http.MethodGet, 1},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				release := r.tool.stall()
				r.hangUpOn(pay("", small))
				running := r.call(pay("", small)).is(409, "in_flight")
				release()
				synctest.Wait()
				r.send(c.who, c.method, running.url(), "").ok()
				r.call(pay("", small)).is(200, "executed")
				r.wantEffects(c.effects)
				r.call(pay("", small)).is(200, "executed").has("replayed", "false")
			})
		})
	}
}

func TestCancellingIsBlockedBeforeDispatchAndUnknownAfter(t *testing.T) {
	simulate(t, func(r *rig) {
		asked := r.call(pay("ask", large))
		r.post("rival", asked.url()+"/cancel", "").refused(404, "not_found")
		r.post("audrey", asked.url()+"/cancel", "").refused(403, "forbidden")
		r.post("bot", asked.url()+"/cancel", "").is(200, "blocked").has("error.class", "cancelled")
		r.post("bot", asked.url()+"/cancel", "").refused(409, "wrong_state")

		r.tool.stall()
		caller := launch(func() reply { return r.call(pay("write", small)) })
		r.post("olga", r.call(pay("write", small)).url()+"/cancel", "").is(200, "unknown")
		caller().is(409, "unknown").has("error.class", "cancelled")
	})
}

func TestADeadlineEndsACallEarly(t *testing.T) {
	simulate(t, func(r *rig) {
		release := r.tool.stall()
		time.AfterFunc(2*time.Second, release)
		deadline := time.Now().Add(time.Second).Format(time.RFC3339)
		r.call(pay("k", small, `"context": {"deadline": "`+deadline+`"}`)).is(409, "unknown").has("error.class", "timeout")
	})
}
