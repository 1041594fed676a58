package commands_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

var (
	executor      = domain.Principal{Name: "till", Roles: []domain.Role{domain.RoleExecutor}}
	otherExecutor = domain.Principal{Name: "other-till", Roles: executor.Roles}

	external = withPay(func(tool *commands.Tool) { tool.Actuator, tool.External = nil, true })
)

func (r *rig) redeem(by domain.Principal, seal string, amount int) reply {
	return r.reply(r.RedeemSeal(r.t.Context(), commands.Redemption{By: by, Seal: seal, Tool: "pay", Arguments: pay("", amount).Arguments}))
}

func (r *rig) redeemedCall(key string, options ...option) (attempt uuid.UUID) {
	r.t.Helper()
	return r.redeem(executor, r.execute(pay(key, small, options...)).is(sealed).Seal, small).is(inFlight).attempt().ID()
}

func (r *rig) report(key string, report commands.Report) reply {
	if report.By.Name == "" {
		report.By = executor
	}
	return r.reply(r.ReportOutcome(r.t.Context(), idOf(key), report))
}

var paid = commands.Report{Status: executed, Result: json.RawMessage(`{"paid": true}`)}

func TestAnExternalCallIsSealedRedeemedAndReported(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		seal := r.execute(pay("k", small, waiting(time.Hour))).is(sealed).Seal
		wantEqual(t, "the seal on a resubmission", r.execute(pay("k", small)).is(sealed).replayed(true).Seal, seal)
		wantEqual(t, "the seal on reading", r.reply(r.Wait(t.Context(), agent, idOf("k"), 0)).Seal, seal)
		wantEqual(t, "the seal that an operator sees", r.reply(r.Wait(t.Context(), operator, idOf("k"), 0)).is(sealed).Seal, "")
		r.wantBalance("b", "5", "0")
		r.actuate(seal).fails(domain.ErrForbidden)
		r.report("k", paid).fails(domain.ErrForbidden)

		r.redeem(executor, seal, small).is(inFlight)
		r.redeem(executor, seal, small).fails(domain.ErrWrongState)
		r.redeem(otherExecutor, seal, small).fails(domain.ErrWrongState)
		wantEqual(t, "the seal once it is used", r.execute(pay("k", small)).is(inFlight).Seal, "")
		for who, want := range map[*domain.Principal]error{&otherExecutor: domain.ErrForbidden, &agent: domain.ErrForbidden, &stranger: domain.ErrNotFound} {
			r.report("k", commands.Report{By: *who, Status: blocked}).fails(want)
		}
		r.report("k", commands.Report{Status: sealed}).fails(domain.ErrInvalid)

		done := r.report("k", paid).is(executed)
		wantEqual(t, "the receipt's executor", r.receipt(done)["executor"], "till")
		wantEqual(t, "the receipt of a repeat", r.report("k", paid).is(executed).attempt().Ending.Receipt, done.attempt().Ending.Receipt)
		r.report("k", commands.Report{Status: executed, Result: json.RawMessage(`{"paid":null}`)}).fails(domain.ErrWrongState)
		r.report("k", commands.Report{Status: blocked}).fails(domain.ErrWrongState)
		wantEqual(t, "result", string(r.execute(pay("k", small)).is(executed).Result), `{"paid":true}`)
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "Sealed", "ActuationStarted", "OutcomeRecorded")
		r.wantBalance("b", "0", "5")
		r.wantEffects(0)
	}, external, withBudget("b", "100"))
}

func TestARefusedRedemptionIsOnTheRecordAndLeavesTheSealGood(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		seal := r.execute(pay("k", small)).is(sealed).Seal
		parts := strings.Split(seal, ".")
		claims := strings.Replace(string(must(base64.RawURLEncoding.DecodeString(parts[1]))), `"exp":`, `"exp":9`, 1)
		altered := parts[0] + "." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + parts[2]
		asExecutor := domain.Principal{Name: agent.Name, Roles: []domain.Role{domain.RoleAgent, domain.RoleExecutor}}

		r.redeem(executor, seal, small+1).fails(domain.ErrForbidden)
		r.redeem(executor, altered, small).fails(domain.ErrForbidden)
		r.redeem(asExecutor, seal, small).fails(domain.ErrForbidden)
		r.redeem(stranger, seal, small).fails(domain.ErrForbidden)
		r.reply(r.RedeemSeal(t.Context(), commands.Redemption{By: executor, Seal: seal, Tool: "wipe", Arguments: pay("", small).Arguments})).fails(domain.ErrForbidden)
		r.twin(external, withPay(func(tool *commands.Tool) { tool.Version = "2" })).redeem(executor, seal, small).fails(domain.ErrForbidden)
		r.twin().redeem(executor, seal, small).fails(domain.ErrForbidden)
		refusals := recordsOf(r.store, domain.RepeatStream(idOf("k")))
		wantEqual(t, "refusals on the record", len(refusals), 7)
		wantEqual(t, "the record has the seal", strings.Contains(string(refusals[0].Data), parts[2]), false)

		r.redeem(executor, "forged", small).fails(domain.ErrForbidden)
		r.wantEvents(domain.StraySealsStream(executor.Name), "SealRefused")
		r.redeem(executor, seal, small).is(inFlight)
	}, external)
}

func TestSelfExecuteLetsOnlyTheCallerInWithoutTheRole(t *testing.T) {
	r := newRig(t, newStore(t), external, withPay(func(tool *commands.Tool) { tool.SelfExecute = true }))
	seal := r.execute(pay("k", small)).is(sealed).Seal
	r.redeem(stranger, seal, small).fails(domain.ErrForbidden)
	r.redeem(agent, seal, small).is(inFlight)
	r.report("k", commands.Report{By: agent, Status: failed, Error: "no"}).is(failed).because(domain.ClassExecution)
}

func TestOfManyRedemptionsOneWins(t *testing.T) {
	r := newRig(t, newStore(t), external)
	seal, nodes := r.execute(pay("k", small)).is(sealed).Seal, []*rig{r, r.twin(external)}
	var won atomic.Int32
	var racing sync.WaitGroup
	for i := range 20 {
		racing.Go(func() {
			if err := nodes[i%2].redeem(executor, seal, small).err; err == nil {
				won.Add(1)
			} else if !errors.Is(err, domain.ErrWrongState) {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	wantEqual(t, "redemptions", won.Load(), 1)
}

func TestARedemptionKnowsItsOwnLostAcknowledgement(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, store faultyStore) {
		seal := r.execute(pay("k", small)).is(sealed).Seal
		var lost atomic.Bool
		store.Tear(func(next eventstore.Append) (int, error) {
			if lost.CompareAndSwap(false, true) {
				return len(next.Writes), errDisk
			}
			return 0, nil
		})
		r.redeem(executor, seal, small).is(inFlight)
		r.redeem(executor, seal, small).fails(domain.ErrWrongState)
	}, external)
}

func TestAnUnusedSealIsBlockedAndAnUnreportedOneUnknown(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		unused := r.execute(pay("unused", small)).is(sealed).Seal
		hasty := pay("hasty", small)
		hasty.Context.Deadline = time.Now().Add(time.Second)
		pastItsDeadline := r.execute(hasty).is(sealed).Seal
		r.redeemedCall("unreported")
		pass(time.Second)
		r.redeem(executor, pastItsDeadline, small).fails(domain.ErrForbidden)
		r.serve()
		pass(time.Minute)
		r.wantBalance("b", "0", "5")
		r.read("unused").is(blocked).because(domain.ClassExpired)
		r.redeem(executor, unused, small).fails(domain.ErrForbidden)
		r.execute(pay("unreported", small, retrying)).is(unknown)

		r.report("unreported", commands.Report{Status: blocked}).is(blocked).because(domain.ClassRejected)
		r.wantBalance("b", "0", "0")
		wantEqual(t, "a new attempt has the old seal", r.execute(pay("unused", small, retrying)).is(sealed).Seal == unused, false)
		r.redeem(executor, unused, small).fails(domain.ErrForbidden)
	}, external, withBudget("b", "100"))
}

func TestAReportCannotLandOnALaterAttempt(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		nothingRan := commands.Report{Status: blocked}
		used := r.execute(pay("repeated", small)).is(sealed).Seal
		first := r.redeem(executor, used, small).is(inFlight).attempt().ID()
		r.report("repeated", nothingRan).is(blocked)
		r.redeemedCall("repeated", retrying)
		r.report("repeated", nothingRan).fails(domain.ErrInvalid)
		r.report("repeated", commands.Report{Status: blocked, Attempt: first}).is(inFlight)
		r.report("repeated", commands.Report{Status: failed, Attempt: first}).fails(domain.ErrWrongState)
		r.redeem(executor, used, small).fails(domain.ErrWrongState)
		r.report("repeated", paid).is(executed)

		first = r.redeemedCall("late")
		r.execute(pay("late", small, waiting(2*timeout))).is(unknown)
		r.reconcile("late", blocked).is(blocked)
		r.redeemedCall("late", retrying)
		r.report("late", paid).fails(domain.ErrInvalid)
		wantEqual(t, "contradicted", r.report("late", commands.Report{Status: executed, Attempt: first}).is(inFlight).attempt().Contradicted, true)
	}, external)
}

func TestAnApprovedExternalCallIsSealedWhenItsCallerAsks(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.serve()
		r.approvedCall("read")
		r.approvedCall("sent")
		waited := r.launch(t.Context(), pay("waited", large, waiting(time.Hour)))
		r.answer(r.read("waited"), domain.ActionAccept)
		r.redeem(executor, waited().is(sealed).Seal, large).is(inFlight)
		pass(askExpiry / 2)
		r.reply(r.Wait(t.Context(), operator, idOf("read"), time.Second)).is(approved)
		r.redeem(executor, r.reply(r.Wait(t.Context(), agent, idOf("read"), 0)).is(sealed).Seal, large).is(inFlight)
		r.redeem(executor, r.execute(pay("sent", large)).is(sealed).Seal, large).is(inFlight)
	}, external)
}

func TestRulesJudgeAReportedResult(t *testing.T) {
	r := newRig(t, newStore(t), external, withRule(domain.Rule{Name: "hides", Phase: domain.PhaseToolResult, Then: domain.VerdictDeny}))
	r.redeemedCall("k")
	for range 2 {
		wantEqual(t, "result", string(r.report("k", paid).is(executed).because(domain.ClassDenied).Result), "")
	}
}
