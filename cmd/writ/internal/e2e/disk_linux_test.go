package e2e_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// limitFiles makes the process's writes fail beyond an offset, as on a full disk.
func (p *process) limitFiles(size uint64) (lift func()) {
	p.t.Helper()
	var before unix.Rlimit
	pid := p.command.Process.Pid
	check(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	check(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: before.Max}, nil))
	return func() { check(p.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

func TestAFullDiskStopsCallsAndLosesNothingAcknowledged(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	log, err := os.Stat(filepath.Join(s.data, "writ.db-wal"))
	check(t, err)
	server.limitFiles(uint64(log.Size()) + 512<<10)

	var acknowledged, doubtful []reply
	var turnedAway []string
	for i := 0; len(turnedAway) < 5; i++ {
		order := strconv.Itoa(i)
		switch r := server.http("bot").call(refund(order, 40)); {
		case i == 1000:
			t.Fatal("the disk never filled")
		case r.code == 503:
			turnedAway = append(turnedAway, order)
		case r.Status == "unknown":
			doubtful = append(doubtful, r)
		default:
			acknowledged = append(acknowledged, r.is("executed"))
		}
	}
	if len(acknowledged) == 0 {
		t.Fatal("the disk was full from the start")
	}
	server.kill()

	bot := s.serve().http("bot")
	for _, r := range acknowledged {
		bot.call(refund(r.Key, 40)).replays(r).hasResult(confirmation)
		s.payments.wantPaid(r.Key, 1)
	}
	for _, r := range doubtful {
		bot.call(refund(r.Key, 40).retried())
		s.payments.wantPaid(r.Key, 1)
	}
	for _, order := range turnedAway {
		s.payments.wantPaid(order, 0)
		bot.call(refund(order, 40)).is("executed")
	}
}

func TestAnOutcomeThatMeetsAFullDiskIsUnknownUntilThereIsRoom(t *testing.T) {
	s := newSite(t, refunds)
	server := s.serve()
	bot := server.http("bot")
	release := s.payments.stall("A-1")
	running := submit(bot, refund("A-1", 40))
	s.payments.awaitPaid("A-1")

	makeRoom := server.limitFiles(0)
	release()
	told := await(t, "the answer", running).is("unknown")
	bot.call(refund("A-2", 40)).hasCode(503)
	if r := server.mcp("bot").call(refund("A-2", 40)); !strings.Contains(string(r.body), "ran nothing") {
		r.fail("to be told that nothing ran")
	}
	s.payments.wantPaid("A-2", 0)

	makeRoom()
	bot.settled(told.ID).is("executed").hasResult(confirmation)
	bot.call(refund("A-2", 40)).is("executed")
	s.payments.wantPaid("A-1", 1)
	server.stop()
}
