package workflow_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/gateway-api/pkg/consts"

	"kickstart/harness/testtool"
	"kickstart/packs/plan/plantest"
)

const (
	patience       = 3 * time.Minute
	gatewayAddress = "203.0.113.7"
)

// A cluster is Kubernetes' real control plane on loopback, with the Gateway API's
// real schemas. It has no nodes: tend reports on pods and gateways in their place.
type cluster struct {
	dir, url string
	client   *http.Client
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	for _, tool := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "openssl"} {
		testtool.Find(t, tool)
	}
	ports := []string{testtool.FreePort(t), testtool.FreePort(t), testtool.FreePort(t)}
	c := &cluster{dir: t.TempDir(), url: "https://127.0.0.1:" + ports[0]}
	c.must(t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem")
	plantest.Put(t, filepath.Join(c.dir, "tokens.csv"), "admin,admin,1,system:masters\nworkflow,workflow,2\n")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, filepath.Join(c.dir, "cert.pem"))))
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}}
	c.writeConfig(t, filepath.Join(c.dir, "admin.yaml"), "admin")

	etcd, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	c.start(t, "etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peer,
		"--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	c.start(t, "kube-apiserver", "--etcd-servers", etcd, "--secure-port", ports[0],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem", "--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=test",
		"--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem")
	for deadline := time.Now().Add(patience); c.call(t.Context(), http.MethodGet, "/readyz", "", nil) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the API server did not start:\n%s\n%s", read(t, filepath.Join(c.dir, "etcd.log")), read(t, filepath.Join(c.dir, "kube-apiserver.log")))
		}
	}

	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	if err != nil {
		t.Fatalf("find the schemas of Gateway API %s: %v", consts.BundleVersion, err)
	}
	plantest.Put(t, filepath.Join(c.dir, "cluster.yaml"), read(t, "testdata/cluster.yaml"))
	c.kubectl(t, "create", "--validate=false", "-f", "cluster.yaml", "-f", filepath.Join(strings.TrimSpace(string(module)), "config/crd/standard"))
	c.kubectl(t, "wait", "--for=condition=Established", "crd", "--all", "--timeout=2m")
	c.start(t, "kube-controller-manager", "--kubeconfig=admin.yaml", "--secure-port=0", "--leader-elect=false",
		"--controllers=deployment,replicaset,job,garbagecollector", "--kube-api-qps=200", "--kube-api-burst=200")
	go c.tend(t.Context())
	return c
}

// namespace does what the Bicep does, except that it enforces "restricted".
func (c *cluster) namespace(t *testing.T, name string) {
	t.Helper()
	file := name + ".yaml"
	plantest.Put(t, filepath.Join(c.dir, file), fmt.Sprintf(`
apiVersion: v1
kind: Namespace
metadata:
  name: %s
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: workflow, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: aks-rbac-admin}
subjects: [{kind: User, name: workflow}]
`, name))
	c.kubectl(t, "create", "--validate=false", "-f", file)
}

func (c *cluster) writeConfig(t *testing.T, file, user string) {
	t.Helper()
	plantest.Put(t, file, fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`, c.url, filepath.Join(c.dir, "cert.pem"), user))
}

// tend starts each pod, ends those of Jobs, and gives each gateway an address. A
// Job fails if its image's tag says "broken". Times are long past, so nothing waits.
func (c *cluster) tend(ctx context.Context) {
	const past = `"2020-01-01T00:00:00Z"`
	var list struct {
		Items []struct {
			Metadata struct{ Name, Namespace string }
			Spec     struct {
				RestartPolicy string
				Containers    []struct{ Image string }
			}
			Status struct{ Addresses []any }
		}
	}
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		// A call that fails is made again on the next round.
		list.Items = nil
		_ = c.call(ctx, http.MethodGet, "/api/v1/pods?fieldSelector=status.phase=Pending", "", &list)
		for _, pod := range list.Items {
			status := `"phase": "Running", "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": ` + past + `}]`
			if pod.Spec.RestartPolicy == "Never" {
				phase := "Succeeded"
				if strings.Contains(pod.Spec.Containers[0].Image, "broken") {
					phase = "Failed"
				}
				status = `"phase": "` + phase + `", "containerStatuses": [{"name": "app", "state": {"terminated": {"finishedAt": ` + past + `}}}]`
			}
			_ = c.call(ctx, http.MethodPatch, "/api/v1/namespaces/"+pod.Metadata.Namespace+"/pods/"+pod.Metadata.Name+"/status", `{"status": {`+status+`}}`, nil)
		}
		const api = "/apis/gateway.networking.k8s.io/v1"
		list.Items = nil
		_ = c.call(ctx, http.MethodGet, api+"/gateways", "", &list)
		for _, gateway := range list.Items {
			if len(gateway.Status.Addresses) == 0 {
				_ = c.call(ctx, http.MethodPatch, api+"/namespaces/"+gateway.Metadata.Namespace+"/gateways/"+gateway.Metadata.Name+"/status",
					`{"status": {"addresses": [{"value": "`+gatewayAddress+`"}], "conditions": [{"type": "Programmed", "status": "True",
					"reason": "Programmed", "message": "", "lastTransitionTime": `+past+`}]}}`, nil)
			}
		}
	}
}

func (c *cluster) call(ctx context.Context, method, path, body string, reply any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer admin")
	req.Header.Set("Content-Type", "application/merge-patch+json")
	resp, err := c.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", resp.Status, text)
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(text, reply)
}

func (c *cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return c.must(t, "kubectl", append([]string{"--kubeconfig=admin.yaml", "--cache-dir=cache"}, args...)...)
}

func (c *cluster) must(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = c.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// start runs a server until the test ends.
func (c *cluster) start(t *testing.T, program string, args ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(c.dir, program+".log"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Wait(), log.Close() })
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
