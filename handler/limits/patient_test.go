package limits_test

import (
	"flag"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"kickstart/handler/apptest"
	"kickstart/harness/openai/openaitest"
	"kickstart/harness/testtool"
	"kickstart/harness/testtool/expect"
	"kickstart/packs/azure/azuretest"
)

var patient = flag.Bool("patient", false, "wait out the limits of minutes on the real clock")

// hang answers nothing until its client has gone.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestTheBinaryWaitsOutEachTimeLimit(t *testing.T) {
	if !*patient {
		t.Skip("takes five minutes; run it with -patient -parallel 16")
	}
	// lasts wants wait to end at a limit, or as soon after it as a busy machine can.
	lasts := func(c *chat, limit time.Duration, wait func()) {
		began := time.Now()
		c.Timeout = limit + time.Minute
		wait()
		if took := time.Since(began); took < limit-time.Second || took > limit+15*time.Second {
			c.t.Errorf("it took %v, not %v", took, limit)
		}
	}
	for limit, start := range map[time.Duration]string{30 * time.Second: "GET / HTTP/1.1\r\n", 5 * time.Minute: "POST /api/converse HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"} {
		t.Run("a slow client", func(t *testing.T) {
			c := newChat(t)
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "http://"))
			expect.NoError(t, err)
			defer conn.Close()
			lasts(c, limit, func() {
				_, _ = io.WriteString(conn, start)
				_, _ = io.Copy(io.Discard, conn)
			})
		})
	}
	t.Run("a model", func(t *testing.T) {
		c := newChat(t)
		lasts(c, 2*time.Minute, func() {
			c.turn(openaitest.Step{Text: "Still thinking", Gate: make(chan struct{})}).Must("model_timeout")
		})
	})
	t.Run("a response on Functions", func(t *testing.T) {
		port := testtool.FreePort(t)
		c := newChat(t, "FUNCTIONS_CUSTOMHANDLER_PORT="+port)
		lasts(c, 200*time.Second, func() {
			expect.Equal(t, "the ends heard", len(c.turn(openaitest.Step{Text: strings.Repeat("word ", 30), Pace: 10 * time.Second}).All("done")), 0)
		})
	})
	t.Run("a remote agent", func(t *testing.T) {
		c := newChat(t, "KICKSTART_REMOTE_AGENTS=far="+serve(t, hang))
		lasts(c, 2*time.Minute, func() { c.Run("far", apptest.Input("t", "Go")).Must("agent_timeout") })
	})
	t.Run("an MCP App's server", func(t *testing.T) {
		c := newChat(t, "KICKSTART_MCP_SERVERS=big="+serve(t, hang))
		lasts(c, time.Minute, func() { expect.Text(t, c.Run("default", appRequest("ping", "")).Body, "cannot be reached") })
	})
	t.Run("GitHub", func(t *testing.T) {
		c := newChat(t, "GITHUB_API_URL="+serve(t, hang))
		lasts(c, 2*time.Minute, func() {
			expect.Text(t, c.told("core_inspect_repo", JSON{"address": shopAddress}), "no answer from GitHub")
		})
	})
	t.Run("prices, and any call", func(t *testing.T) {
		silent := serve(t, hang)
		c := newChat(t, "AZURE_PRICES_URL="+silent, "AZURE_RESOURCE_MANAGER_URL="+silent)
		c.Client = c.With("X-Azure-Token", "made-up")
		c.transfer("aks_architect", "azure_architect")
		lasts(c, 6*time.Second, func() { expect.Text(t, c.told("azure_pricing_lookup", JSON{"service": "Storage"}), "Error") })
		lasts(c, 3*time.Minute, func() {
			expect.Text(t, c.told("azure_arm_get", JSON{"path": "/subscriptions", "apiVersion": "2022-12-01"}), "Error")
		})
	})
	t.Run("a what-if", func(t *testing.T) {
		az := azuretest.New(t)
		az.Intercept(instead("/operationresults/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
		c := newChat(t, az.Env()...)
		c.Client = c.With("X-Azure-Token", az.Token())
		c.told("core_scaffold_app", JSON{"language": "node"})
		c.transfer("aks_architect")
		c.told("aks_generate", "{}")
		c.transfer("azure_ops")
		place := c.turn(openaitest.Use("azure_what_if", "{}"), openaitest.Say("Done.")).Action("azure:select_resource_group")
		lasts(c, 150*time.Second, func() { c.Answer(place, JSON{"group": "rg", "location": "westeurope"}).Must("completed") })
		expect.Text(t, c.asked().Last().Text, "took Azure too long")
	})
}
