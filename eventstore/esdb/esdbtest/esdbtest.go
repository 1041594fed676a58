//go:build integration

// Package esdbtest gives the tests of other packages a log on EventStoreDB.
package esdbtest

import (
	"testing"

	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

// URL names a fresh, empty log. It is on the server whose URL is in
// WRIT_TEST_ESDB, or else on a stand-in that runs on loopback until the test ends.
func URL(t testing.TB) string {
	t.Helper()
	return standin.FreshLog(t)
}
