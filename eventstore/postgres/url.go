package postgres

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const defaultConnectTimeout = 5 * time.Second

// unambiguous has no second reading in which a piece of the password is a host, a database or an option.
var unambiguous = regexp.MustCompile(`^postgres(ql)?://([^@/?]*@)?[^@]*$`)

var errBadURL = errors.New("the PostgreSQL URL is not of the form postgres://user:password@host:port/database?option=value, " +
	"with each @ / ? & % or space inside a part percent-encoded")

func parseURL(url string) (*pgxpool.Config, error) {
	if !unambiguous.MatchString(url) {
		return nil, errBadURL
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, withoutURL(err)
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	// A standby's reads are stale. This also picks the primary among several hosts.
	if conn.ValidateConnect == nil {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "writ"
	}
	// A stale connection is found by using it, and the work is then repeated.
	config.ShouldPing = neverPing
	return config, nil
}

// withoutURL keeps what the driver says about an option. What it says about syntax may quote the password.
func withoutURL(err error) error {
	if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		invalid.ConnString = ""
		if reason, ok := strings.CutPrefix(invalid.Error(), "cannot parse ``: "); ok && !strings.HasPrefix(reason, "failed to parse") {
			return errors.New("the PostgreSQL URL: " + reason)
		}
	}
	return errBadURL
}
