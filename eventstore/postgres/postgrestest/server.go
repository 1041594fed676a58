//go:build integration && unix

// Package postgrestest runs a PostgreSQL server of a test's own, and breaks connections to it.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Shutdown is a way to stop the server.
type Shutdown string

const (
	// Fast ends every session and writes a checkpoint.
	Fast Shutdown = "fast"
	// Immediate is a crash: the next start recovers from the write-ahead log.
	Immediate Shutdown = "immediate"
)

// Server is a cluster in a temporary folder, which listens on loopback.
type Server struct {
	installation
	folder    string
	port      int
	password  string
	databases atomic.Int64
}

// New starts a server that is stopped and removed when the test or its process ends.
// Each setting is a line of postgresql.conf; the defaults stand otherwise, fsync included.
// Without PostgreSQL the test is skipped, or fails if CI is set.
func New(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{installation: findInstallation(t), port: freePort(t), password: rand.Text()}
	s.folder = s.guardedFolder(t)
	passwordFile := filepath.Join(s.folder, "password")
	must(t, os.WriteFile(passwordFile, []byte(s.password), 0o600))
	must(t, s.own(passwordFile))
	s.run(t, "initdb", "--no-sync", "--username=postgres", "--auth=scram-sha-256", "--pwfile="+passwordFile, "--encoding=UTF8", "--locale=C")

	place := fmt.Sprintf("listen_addresses = '127.0.0.1'\nport = %d\nunix_socket_directories = ''\n", s.port)
	must(t, os.WriteFile(filepath.Join(s.folder, "data", "postgresql.conf"), []byte(place+strings.Join(settings, "\n")+"\n"), 0o600))
	s.Start(t)
	s.Exec(t, fmt.Sprintf(`CREATE ROLE writ LOGIN PASSWORD '%s'`, s.password))
	return s
}

// Database creates an empty database and returns its URL, as its owner: the role
// writ, which has no other privilege.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("log%d", s.databases.Add(1))
	s.Exec(t, `CREATE DATABASE `+name+` OWNER writ`)
	return s.url("writ", name)
}

// Exec runs SQL as the superuser, in the database postgres.
func (s *Server) Exec(t testing.TB, sql string) {
	t.Helper()
	// The test's own context has ended by the time that a cleanup calls this.
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, s.url("postgres", "postgres"))
	must(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	must(t, err)
}

// Start starts a stopped server on the same port, and returns once it takes connections.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	s.run(t, "pg_ctl", "start", "--wait", "--log="+s.logFile())
}

// Stop returns once the server has stopped.
func (s *Server) Stop(t testing.TB, how Shutdown) {
	t.Helper()
	s.run(t, "pg_ctl", "stop", "--wait", "--mode="+string(how))
}

// Restart is Stop and then Start.
func (s *Server) Restart(t testing.TB, how Shutdown) {
	t.Helper()
	s.Stop(t, how)
	s.Start(t)
}

func (s *Server) url(role, database string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable", role, s.password, s.port, database)
}

func (s *Server) logFile() string { return filepath.Join(s.folder, "server.log") }

func (s *Server) run(t testing.TB, program string, args ...string) {
	t.Helper()
	if output, err := s.command(s.folder, s.program(program), args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(s.logFile())
		t.Fatalf("%s %s: %v\n%s\n%s", program, args[0], err, output, log)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
