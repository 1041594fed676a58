//go:build unix

package e2e_test

import (
	"syscall"
	"testing"
)

func TestSIGTERMLetsRunningCallsFinish(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	bot := server.http("bot")
	releaseHTTP, releaseMCP := s.payments.stall("A-1"), s.payments.stall("A-2")
	overHTTP, overMCP := submit(bot, refund("A-1", 40)), submit(server.mcp("bot"), refund("A-2", 40))
	held := submit(bot, refund("A-3", 400).waiting())
	s.payments.awaitPaid("A-1")
	s.payments.awaitPaid("A-2")
	s.awaitAsk()

	server.signal(syscall.SIGTERM)
	await(t, "the caller that only waits", held).is("pending_approval")
	bot.get("/readyz").hasCode(503)
	bot.call(refund("A-4", 40)).hasCode(503)

	releaseHTTP()
	releaseMCP()
	first, second := await(t, "HTTP's answer", overHTTP).is("executed"), await(t, "MCP's answer", overMCP).is("executed")
	server.exits(0)

	bot = s.serve().http("bot")
	bot.call(refund("A-1", 40)).replays(first)
	bot.call(refund("A-2", 40)).replays(second)
	s.payments.wantPaid("A-4", 0)
}

func TestASecondSignalEndsTheProcessAtOnce(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	s.payments.stall("A-1")
	submit(server.http("bot"), refund("A-1", 40))
	s.payments.awaitPaid("A-1")

	server.signal(syscall.SIGTERM)
	server.says("stopping")
	server.signal(syscall.SIGTERM)
	server.exits(-1)
	s.serve().http("bot").call(refund("A-1", 40)).is("in_flight")
	s.payments.wantPaid("A-1", 1)
}

func TestAnInterruptedCommandStillRecordsItsCall(t *testing.T) {
	s := newSite(t, refunds)
	release := s.payments.stall("A-1")
	command := s.start("call", "refund", string(refund("A-1", 40).Arguments), "--key", "A-1")
	s.payments.awaitPaid("A-1")

	command.signal(syscall.SIGINT)
	command.says("stopping once")
	release()
	command.exits(0)
	s.writ("call", "refund", string(refund("A-1", 40).Arguments), "--key", "A-1")
	s.payments.wantPaid("A-1", 1)
}
