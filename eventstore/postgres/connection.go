package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Every query here has one good plan, an index scan in order. Left to itself the planner keeps
// whichever plan suited the table while it was small. A statement time-out could end a commit's
// wait for a standby, and report success. The TCP settings free the session of a vanished node.
const sessionSettings = `
SET plan_cache_mode = force_generic_plan; SET jit = off; SET max_parallel_workers_per_gather = 0;
SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off;
SET statement_timeout = 0;
SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_user_timeout = 60000`

const (
	// silence is how long a connection may say nothing before the work is tried on another.
	silence = 10 * time.Second

	firstPause = 5 * time.Millisecond
	lastPause  = 500 * time.Millisecond
)

// patience is how long work is tried again: while the server cannot have seen it, and once it may have.
type patience struct{ unsent, sent time.Duration }

var (
	// A read outlasts stale connections, and reports an outage at once.
	readPatience = patience{}
	// A write outlasts a quick restart, and a longer one where its fate would stay open.
	writePatience = patience{unsent: 2 * time.Second, sent: 30 * time.Second}
)

func neverPing(context.Context, pgxpool.ShouldPingParams) bool { return false }

// prepare readies a new connection, which after a failover may lead anywhere.
func (s *Store) prepare(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	if _, err := conn.Exec(ctx, sessionSettings); err != nil {
		return err
	}
	id, _, err := identify(ctx, conn)
	switch {
	case err != nil:
		return err
	case id != s.id:
		return errAnotherLog
	default:
		return s.witness.check(ctx, conn)
	}
}

// use runs work that is safe to repeat, and repeats it on a new connection when one fails.
func (s *Store) use(ctx context.Context, pool *pgxpool.Pool, wait patience, work func(context.Context, *pgx.Conn) error) error {
	started, limit := time.Now(), wait.unsent
	for failures := 0; ; failures++ {
		sent, err := try(ctx, pool, failures == 0, work)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return s.named(ended(ctx, err))
		case s.lifetime.Err() != nil:
			return s.named(errClosed)
		case !passing(err):
			return s.named(err)
		case sent:
			limit = wait.sent
			pool.Reset() // Whatever broke this connection has likely broken the idle ones.
		}
		if stale := sent && failures < 2; !stale && time.Since(started) >= limit {
			return s.named(err)
		}
		if !pause(ctx, failures) {
			return s.named(ended(ctx, err))
		}
	}
}

// try bounds only the first try, so that work which is merely long gets done.
func try(ctx context.Context, pool *pgxpool.Pool, first bool, work func(context.Context, *pgx.Conn) error) (sent bool, err error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	if first {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, silence)
		defer cancel()
	}
	return true, work(ctx, conn.Conn())
}

// passing tells a broken connection, or a server that is restarting or failing over, from a refusal.
func passing(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, rollback, operator's intervention, too many connections, lock time-out, read-only.
		return slices.ContainsFunc([]string{"08", "40", "57", "53300", "55P03", "25006"}, func(code string) bool {
			return strings.HasPrefix(refusal.Code, code)
		})
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// ended keeps the failure that the context's end cut short.
func ended(ctx context.Context, last error) error {
	if errors.Is(last, ctx.Err()) {
		return last
	}
	return errors.Join(ctx.Err(), last)
}

// pause is longer after each failure, and reports whether the context outlasted it.
func pause(ctx context.Context, failures int) bool {
	select {
	case <-time.After(min(firstPause<<min(failures, 10), lastPause)):
		return true
	case <-ctx.Done():
		return false
	}
}
