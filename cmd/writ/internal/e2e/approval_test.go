//go:build unix

package e2e_test

import (
	"strings"
	"testing"
)

func TestAnApprovalFromTheCommandLineReleasesAWaitingCaller(t *testing.T) {
	for name, open := range map[string]func(*site) door{
		"HTTP":         func(s *site) door { return s.serve().http("bot") },
		"MCP":          func(s *site) door { return s.serve().mcp("bot") },
		"MCP on stdio": func(s *site) door { return s.stdio("bot") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, refunds)
			held := submit(open(s), refund("A-1", 400).waiting())
			ask := s.awaitAsk()
			s.payments.wantPaid("A-1", 0)
			s.writ("approve", ask)
			await(t, "the answer", held).is("executed").hasResult(confirmation)
			s.payments.wantPaid("A-1", 1)
		})
	}
}

func TestACommandWorksOnAServerAsItsTokensPrincipal(t *testing.T) {
	s := newSite(t, refunds)
	s.env = append(s.env, "WRIT_SERVER="+s.serve().url)
	s.start("approvals").says("WRIT_TOKEN")

	s.env = append(s.env, "WRIT_TOKEN="+tokenOf("bot"))
	held := s.start("call", "refund", string(refund("A-1", 400).Arguments), "--wait", "1m")
	ask := s.awaitAsk()
	s.start("approve", ask).says("forbidden")

	s.env = append(s.env, "WRIT_TOKEN="+tokenOf("ops"))
	s.writ("decline", ask, "--comment", "a duplicate")
	if told := held.exits(3); !strings.Contains(told, "ops") || !strings.Contains(told, "a duplicate") {
		t.Errorf("the caller is not told who declined and why:\n%s", told)
	}
	s.payments.wantPaid("A-1", 0)
}

func TestADenialAddedSinceTheAskOutranksItsApproval(t *testing.T) {
	s := newSite(t, refunds)
	before := s.serve()
	asked := before.http("bot").call(refund("A-1", 400)).is("pending_approval")
	before.stop()

	s.configure(refunds + "  - {name: freeze, then: deny}\n")
	s.writ("approve", string(asked.Approval.ID))
	s.serve().http("bot").settled(asked.ID).is("blocked")
	s.wantEvents(asked.ID, "ExecutionClaimed ApprovalRequested Approved Refused")
	s.payments.wantPaid("A-1", 0)
}
