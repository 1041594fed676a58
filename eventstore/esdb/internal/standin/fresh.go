package standin

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
)

// FreshLog gives the URL of an empty log: on a new stand-in, or under a random
// name on the real server whose URL is in WRIT_TEST_ESDB, where it then stays.
func FreshLog(t testing.TB) string {
	t.Helper()
	server := os.Getenv("WRIT_TEST_ESDB")
	if server == "" {
		server = Start(t, Options{}).URL()
	}
	if !strings.Contains(server, "?") {
		server += "?"
	}
	return server + "&log=test_" + rand.Text()
}
