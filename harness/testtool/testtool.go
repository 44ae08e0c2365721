// Package testtool finds the outside programs that tests use, and ports for them.
package testtool

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Find returns the path of a program on PATH. Without it the test is skipped,
// or fails when CI=true, where every tool must be installed.
func Find(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing ends a test that cannot run without the named tool.
func Missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed; .ci/run must install it", name)
	}
	t.Skipf("%s is not installed", name)
}

// Root returns the top folder of the checkout that a test runs in.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the checkout")
	return ""
}
