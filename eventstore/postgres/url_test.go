package postgres

import (
	"strings"
	"testing"
)

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"host=127.0.0.1 password=hunter2":                               "not of the form",
		"postgres://writ:1/hunter2@127.0.0.1/log":                       "percent-encoded",
		"postgres://writ:x@hunter2@127.0.0.1/log":                       "percent-encoded",
		"postgres://writ:1?hunter2@127.0.0.1/log":                       "percent-encoded",
		"postgres://writ:%hunter2@127.0.0.1/log":                        "percent-encoded",
		"postgres://127.0.0.1/log?password=x&hunter2":                   "percent-encoded",
		"postgres://writ:hunter2/log":                                   "URL",
		"postgres://writ:hunter2@127.0.0.1:99999/log":                   "invalid port",
		"postgres://writ:hunter2@127.0.0.1/log?sslmode=maybe":           "sslmode",
		"postgres://127.0.0.1/log?password=hunter2&pool_max_conns=many": "pool_max_conns",
	} {
		_, err := parseURL(url)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want an error with %q", url, err, want)
		}
	}
}

func TestAURLMayNameSeveralHostsAndEncodeItsPassword(t *testing.T) {
	config, err := parseURL("postgresql://writ:a%40%2Fb@127.0.0.1:1,127.0.0.1:2/log?sslmode=disable")
	if err != nil {
		t.Fatal(err)
	}
	if conn := config.ConnConfig; conn.Password != "a@/b" || len(conn.Fallbacks) != 1 {
		t.Fatalf("got the password %q and %d further hosts", conn.Password, len(conn.Fallbacks))
	}
}
