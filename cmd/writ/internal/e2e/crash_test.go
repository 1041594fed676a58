//go:build unix

package e2e_test

import (
	"strings"
	"testing"

	"github.com/writ-kernel/writ/adapters/httpapi"
)

// hastyRefunds shortens the time-out, which recovery waits out.
var hastyRefunds = strings.Replace(refunds, "timeout: 30s", "timeout: 3s", 1)

func TestAKillDuringAnEffectEndsUnknownAndPaysNoMore(t *testing.T) {
	s := newSite(t, hastyRefunds)
	doomed := s.serve()
	s.payments.stall("A-1")
	cutOff := submit(doomed.http("bot"), refund("A-1", 40))
	s.payments.awaitPaid("A-1")
	doomed.kill()
	if r := await(t, "the broken connection", cutOff); r.err == nil {
		r.fail("no answer")
	}

	restarted := s.serve()
	bot := restarted.http("bot")
	unknown := bot.call(refund("A-1", 40).retried().waiting()).is("unknown").hasCode(409)
	restarted.mcp("bot").call(refund("A-1", 40).retried()).replays(unknown)
	s.wantEvents(unknown.ID, "ExecutionClaimed Sealed ActuationStarted Abandoned")

	s.writ("reconcile", unknown.ID, "--status", "executed")
	bot.call(refund("A-1", 40).retried()).is("executed")
	s.payments.wantPaid("A-1", 1)
}

func TestASurvivorRecoversAKilledProcessesCallUnasked(t *testing.T) {
	s := newSite(t, hastyRefunds)
	doomed, survivor := s.serve(), s.serve()
	s.payments.stall("A-1")
	submit(doomed.http("bot"), refund("A-1", 40))
	s.payments.awaitPaid("A-1")
	doomed.kill()

	eventually(t, "the call to be unknown", func() bool {
		return strings.Contains(string(survivor.http("ops").get("/v1/transactions?status=unknown").body), "A-1")
	})
	s.payments.wantPaid("A-1", 1)
}

func TestReconcileRecoversAKilledCallWithNoServer(t *testing.T) {
	s := newSite(t, hastyRefunds)
	s.payments.stall("A-1")
	doomed := s.start("call", "refund", string(refund("A-1", 40).Arguments), "--key", "A-1")
	s.payments.awaitPaid("A-1")
	doomed.kill()

	id := printed[httpapi.TransactionList](s, "ledger", "--status", "in_flight").Transactions[0].ID
	s.writ("reconcile", id, "--status", "executed")
	s.wantEvents(id, "ExecutionClaimed Sealed ActuationStarted Abandoned Reconciled")
	s.payments.wantPaid("A-1", 1)
}

func TestAPendingApprovalSurvivesAKillAndRunsOnce(t *testing.T) {
	s := newSite(t, refunds)
	doomed := s.serve()
	asked := doomed.http("bot").call(refund("A-1", 400)).is("pending_approval")
	doomed.kill()

	a, b := s.serve(), s.serve()
	a.http("bot").call(refund("A-1", 400)).replays(asked)
	s.payments.wantPaid("A-1", 0)
	b.http("ops").post("/v1/approvals/"+string(asked.Approval.ID), `{"action": "accept"}`).hasCode(200)
	s.payments.awaitPaid("A-1")

	ran := a.http("bot").settled(asked.ID).is("executed")
	b.mcp("bot").call(refund("A-1", 400)).replays(ran)
	a.stop()
	b.stop()
	s.payments.wantPaid("A-1", 1)
	s.wantEvents(ran.ID, "ExecutionClaimed ApprovalRequested Approved Sealed ActuationStarted OutcomeRecorded")
}
