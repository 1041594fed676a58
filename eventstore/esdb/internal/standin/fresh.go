package standin

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
)

// ServerURL is the real server's URL from WRIT_TEST_ESDB, or else that of a new stand-in.
func ServerURL(t testing.TB) string {
	t.Helper()
	if url := os.Getenv("WRIT_TEST_ESDB"); url != "" {
		return url
	}
	return Start(t, Options{}).URL()
}

// FreshLog is the URL of an empty log there. On a real server the log stays behind.
func FreshLog(t testing.TB) string {
	t.Helper()
	url := ServerURL(t)
	if !strings.Contains(url, "?") {
		url += "?"
	}
	return url + "&log=test_" + rand.Text()
}
