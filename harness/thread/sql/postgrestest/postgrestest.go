//go:build unix

// Package postgrestest runs a Postgres server on loopback for a test.
package postgrestest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"kickstart/harness/testtool"
)

// A Server lasts as long as the test that started it.
type Server struct {
	t         testing.TB
	bin, dir  string
	port      string
	account   *syscall.Credential // nil unless we are root, as whom Postgres will not run
	process   *exec.Cmd
	databases atomic.Int32
}

// Start makes a new cluster and serves it.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: binaries(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "postgres") //nolint:usetesting // Another account may not enter the parent of t.TempDir.
	s.check(err)
	t.Cleanup(func() {
		s.Down()
		s.check(os.RemoveAll(s.dir))
	})
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.ParseUint(nobody.Uid, 10, 32)
		gid, _ := strconv.ParseUint(nobody.Gid, 10, 32)
		s.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.check(os.Chown(s.dir, int(s.account.Uid), int(s.account.Gid)))
	}
	out, err := s.command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	s.port = testtool.FreePort(t)
	s.Up()
	return s
}

// NewDatabase makes an empty database and returns its URL.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	if err := s.exec("CREATE DATABASE " + name); err != nil {
		t.Fatal(err)
	}
	return s.url(name)
}

// Up starts the server again after Down, and waits until it answers.
func (s *Server) Up() {
	s.t.Helper()
	s.process = s.command("postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-F")
	s.check(s.process.Start())
	deadline := time.Now().Add(time.Minute)
	for err := s.exec("SELECT 1"); err != nil; err = s.exec("SELECT 1") {
		if time.Now().After(deadline) {
			s.t.Fatalf("Postgres did not start: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Down drops every connection and stops the server.
func (s *Server) Down() {
	if s.process == nil || s.process.Process == nil {
		return
	}
	_ = s.process.Process.Signal(os.Interrupt)
	_ = s.process.Wait()
	s.process = nil
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%s/%s?sslmode=disable", s.port, database)
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), append(args, "-D", s.dir)...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.account}
	return cmd
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// binaries finds the server's programs, which Debian keeps off PATH.
func binaries(t testing.TB) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return filepath.Dir(testtool.Find(t, "initdb"))
}
