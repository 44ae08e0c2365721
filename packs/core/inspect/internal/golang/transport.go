package golang

import (
	"fmt"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// tlsSwitch matches the name of a setting that has the app serve TLS.
const tlsSwitch = `^(?:(?:APP|SERVER|HTTP|WEB|LISTEN|USE|ENABLE)_)*(?:SSL|TLS|HTTPS)(?:_ENABLED?)?$`

// leaveTLSToGateway has a program that may serve TLS itself serve plain HTTP, whichever of its calls runs: its
// private key is kept out of the image, and the gateway in front of it holds the real one.
func leaveTLSToGateway(p *project.Project, all []listener) {
	secure := slices.DeleteFunc(slices.Clone(all), func(l listener) bool { return !l.servesTLS() })
	for _, l := range secure {
		isOn := len(secure) == len(all) || isSwitchedOn(p, l)
		if isOn {
			p.NeedsOurImage = "leaves the app serving TLS itself"
		}
		if isOn || p.Own == nil { // an option that seems off is no reason to pass over the repository's own Dockerfile
			serveWithoutTLS(p, l)
		}
	}
	for name, v := range p.Vars {
		if len(secure) > 0 && str.Is(tlsSwitch, name) && strings.EqualFold(v.Hint(), "true") {
			p.SetVar(name, "false")
		}
	}
}

// isSwitchedOn reports whether a server for TLS would start beside, or in place of, the program's plain one.
func isSwitchedOn(p *project.Project, l listener) bool {
	var guards []string
	for _, opener := range enclosing(l.call) {
		if str.HasPrefix(opener.Group(0), "if ", "} else", "case ") {
			guards = append(guards, opener.Group(0))
		}
	}
	tests := strings.Join(guards, "\n")
	namesCertificate := program.Sets(p, func(s program.Setting) bool { return str.HasSuffix(s.Value, ".crt", ".pem") })
	return isSetTo(p, tlsSwitch, "true") || namesCertificate && str.Is(`(?i)cert`, tests) || !str.Is(`(?i)tls|ssl|https|cert|secure|else|case`, tests)
}

// serveWithoutTLS hands a call's arguments to a function that passes on only those it needs.
func serveWithoutTLS(p *project.Project, l listener) {
	var plain string
	switch count := l.argumentCount(); {
	case str.Is(`[)\]][\w.]*$`, l.call.Before()): // the edit takes only a chain of names
		return
	case count == 2 && l.method() == "ListenAndServe":
		plain = `func(_, _ string) error { return \1.\2() }(`
	case count == 3:
		plain = `func(address string, _ ...interface{}) error { return \1.\2(address) }(`
	case count == 4 && l.receiver() == "fasthttp":
		plain = `func(address, _, _ string, handler fasthttp.RequestHandler) error { return \1.\2(address, handler) }(`
	case count == 4 && strings.Contains(l.call.File.Text, `"net/http"`):
		plain = `func(address, _, _ string, handler http.Handler) error { return \1.\2(address, handler) }(`
	default:
		return
	}
	script := fmt.Sprintf(`-E '%ds/([A-Za-z0-9_.]+)\.(%s)TLS\(/%s/'`, l.call.LineNumber(), l.method(), plain)
	p.Edit(l.call.File, "The gateway serves TLS, so the app need not.", script)
	p.Assume("tls", "%s can serve TLS with a key of its own. The Dockerfile has it serve plain HTTP behind the gateway, which holds the certificate.", scan.Place(l.call))
}

// isSetTo reports whether a settings file gives this value to a key whose name, as a variable's, matches.
func isSetTo(p *project.Project, name, value string) bool {
	return program.Sets(p, func(s program.Setting) bool { return s.Value == value && str.Is(name, s.Variable()) })
}

// stopPreforking keeps Fiber to one process: its children end when they find that their parent is a container's first.
func stopPreforking(p *project.Project) {
	field := p.Code.Find("Prefork:", `(?:^|[\s{])(\w*Prefork: *)(`+program.OneArgument+`)`)
	if !field.OK() || strings.HasPrefix(field.Group(2), "false") || isSetTo(p, `PREFORK$`, "false") {
		return
	}
	p.Rewrite(field.File, "Fiber cannot prefork as a container's first process.", program.WrappingText(field.Group(1), field.Group(2), `false \&\& (`, ")"))
	p.Assume("start", "%s may have Fiber prefork, which fails in a container. The Dockerfile turns that off; replicas spread the load instead.", scan.Place(field))
}
