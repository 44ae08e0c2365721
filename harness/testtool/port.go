package testtool

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreePort returns a port of the loopback for a program that must be told one. It lies below those that
// the system hands out, so no other test's connection takes it before the program has started.
func FreePort(t testing.TB) string {
	t.Helper()
	const first, count, tries = 10000, 22000, 100
	for range tries {
		port := strconv.Itoa(first + rand.IntN(count)) //nolint:gosec // Any free port will do.
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+port); err == nil && listener.Close() == nil {
			return port
		}
	}
	t.Fatal("found no free port")
	return ""
}
