// Package functions_test runs Kickstart as it is shipped: packaged behind the
// Functions host, and installed from a clone.
package functions_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kickstart/handler/apptest"
	"kickstart/harness/testtool"
)

// A host does with a function app what the Functions host does: it starts the
// handler that host.json names, and proxies the routes of the functions that
// are direct children of the root.
type host struct {
	apptest.Client
	handler *apptest.Process
	// invoked holds the names of the functions that took a request.
	invoked sync.Map
}

type function struct {
	name     string
	Bindings []struct {
		Type, Direction, AuthLevel, Route string
		Methods                           []string
	}
}

func (f function) takes(r *http.Request, prefix string) bool {
	trigger := f.Bindings[0]
	route := filepath.Join("/", prefix, trigger.Route)
	above, catchesAll := strings.CutSuffix(route, "{*path}")
	return (r.URL.Path == route || catchesAll && strings.HasPrefix(r.URL.Path, above)) &&
		(trigger.Methods == nil || slices.Contains(trigger.Methods, strings.ToLower(r.Method)))
}

func startHost(t *testing.T, root string, env ...string) *host {
	t.Helper()
	var config struct {
		CustomHandler struct {
			Description struct {
				DefaultExecutablePath string
				Arguments             []string
			}
			EnableProxyingHTTPRequest bool
		}
		Extensions struct{ HTTP struct{ RoutePrefix *string } }
	}
	readJSON(t, filepath.Join(root, "host.json"), &config)
	if !config.CustomHandler.EnableProxyingHTTPRequest {
		t.Fatal("without enableProxyingHttpRequest the host holds each reply back until it is whole")
	}
	prefix := *cmp.Or(config.Extensions.HTTP.RoutePrefix, new("api"))
	functions := readFunctions(t, root)

	port := testtool.FreePort(t)
	description := config.CustomHandler.Description
	cmd := exec.Command(filepath.Join(root, description.DefaultExecutablePath), description.Arguments...)
	cmd.Dir, cmd.Env = root, apptest.Env(t, append(env, "FUNCTIONS_CUSTOMHANDLER_PORT="+port)...)
	h := &host{handler: apptest.StartCommand(t, cmd)}

	proxy := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
		r.SetXForwarded()
	}}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(functions, func(f function) bool { return f.takes(r, prefix) })
		if i < 0 {
			http.Error(w, "no function has this route", http.StatusNotImplemented)
			return
		}
		h.invoked.Store(functions[i].name, true)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	h.Client = apptest.NewClient(t, front.URL)
	return h
}

// readFunctions returns them in the order of their names, as the host tries them.
func readFunctions(t *testing.T, root string) (functions []function) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(root, "*", "function.json"))
	for _, path := range paths {
		f := function{name: filepath.Base(filepath.Dir(path))}
		readJSON(t, path, &f)
		if b := f.Bindings; len(b) != 2 || b[0].Type != "httpTrigger" || b[0].AuthLevel != "anonymous" || b[1].Type != "http" || b[1].Direction != "out" {
			t.Fatalf("%s is proxied only with one anonymous httpTrigger and one http output", path)
		}
		functions = append(functions, f)
	}
	return functions
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
