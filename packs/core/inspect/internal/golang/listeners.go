package golang

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
)

// A listener is a place where a program starts a server.
type listener struct {
	call scan.Match
	// opening ends where the address begins: it is the call, or the field of an http.Server.
	opening scan.Match
}

// listeningCall matches a call that may start a server: what it is made on, and its method.
const listeningCall = `(\w*)\)?\.((?:ListenAndServe|Listen|Start|Run)(?:TLS)?|StartServer)\((?:"tcp\d?", *)?`

func (l listener) receiver() string  { return l.call.Group(1) }
func (l listener) method() string    { return strings.TrimSuffix(l.call.Group(2), "TLS") }
func (l listener) arguments() string { return l.call.Arguments().Group(0) }
func (l listener) servesTLS() bool   { return strings.HasSuffix(l.call.Group(2), "TLS") }

// argumentCount bears with a comma after the last.
func (l listener) argumentCount() int {
	return len(str.Re(program.OneArgument).FindAllString(strings.TrimRight(l.arguments(), ", \t\n"), -1))
}

// standsInFor reports whether two calls lie in different branches of one if or switch, so that only one of them runs.
func (l listener) standsInFor(other listener) bool {
	first, second := l.call, other.call
	if first.Start > second.Start {
		first, second = second, first
	}
	if first.File != second.File {
		return false
	}
	between := first.Next(second.Start - first.Start).Group(0)
	return slices.ContainsFunc(enclosing(second), func(branch scan.Match) bool {
		indent := "\n" + branch.Before()
		before, _, _ := strings.Cut(between, indent+branch.Group(0))
		isLater := branch.Start > first.Start && str.HasPrefix(branch.Group(0), "} else", "case ", "default:")
		return isLater && !str.HasAny(before, indent+"}\n", indent+"if ", indent+"switch ", "\n}\n")
	})
}

// address is the expression that says where the server listens.
func (l listener) address() scan.Match {
	if !l.opening.OK() || l.isSocket() && !strings.Contains(l.call.Group(0), "tcp") {
		return scan.Match{}
	}
	return program.ArgumentAfter(l.opening)
}

// isSocket is true of a bare socket, which may serve anything, and is told its network first.
func (l listener) isSocket() bool {
	return l.call.Group(2) == "Listen" && (l.receiver() == "net" || strings.Contains(l.call.Group(0), "tcp") || str.Is(`ctx|context\.`, l.arguments()))
}

// isNamedHTTP tells a socket for HTTP from one for gRPC beside it.
func (l listener) isNamedHTTP() bool { return l.isSocket() && str.Is(`(?i)http`, l.call.Line()) }

// isAside is true of a server for metrics, profiles or redirection, and of one that is not on TCP.
func (l listener) isAside() bool {
	const operations = `(?i)pprof|metric|prometheus|debug|profiler`
	function, _ := program.Function(l.call)
	return str.Is(operations+`|6060|"unix"|"udp"`, l.call.Line()+function) || str.Is(`(?i)redirect`, l.arguments()) || str.Is(operations, path.Base(l.call.File.Path))
}

// isAddressed reports whether a call of Run or Start, which may start anything, is told an address.
func (l listener) isAddressed() bool {
	const router = `(?i)^(?:r|e|g|server|app|gin|echo)$|router$|engine$`
	return str.Is(`(?i)":|addr|port|host|listen|bind`, l.arguments()) ||
		str.Is(router, l.receiver()) && l.arguments() != "" && !str.Is(`ctx|[cC]ontext|os\.Args`, l.arguments())
}

// isOwn reports whether the call may be of a method that the program declares, which starts the real server.
func (l listener) isOwn(p *project.Project) bool {
	for declared := range p.Code.All(" "+l.call.Group(2)+"(", `^func .*\{$`) {
		body := declared.Block()
		if inside := body.File == l.call.File && body.Start <= l.call.Start && l.call.Start < body.End; !inside {
			return l.method() != "ListenAndServe" && l.receiver() != "http"
		}
	}
	return false
}

// takesAddressFromServer is true of a call that leaves the address to an http.Server.
func (l listener) takesAddressFromServer(framework string) bool {
	if l.method() == "ListenAndServe" {
		return l.arguments() == "" || l.receiver() != "http" && l.servesTLS()
	}
	return l.method() == "StartServer" && framework == "echo"
}

// startsServer is true of a call that is given its address, or takes Gin's own.
func (l listener) startsServer(framework string) bool {
	switch l.method() {
	case "ListenAndServe", "Listen":
		return l.arguments() != ""
	case "Run":
		if framework == "gin" {
			return l.isAddressed() || l.arguments() == "" && strings.Contains(l.call.File.Text, "gin.")
		}
		return str.Is(`^":`, l.arguments()) // as Negroni's and Iris's are
	}
	return l.method() == "Start" && framework == "echo" && l.isAddressed()
}

// listeners lists the program's servers.
func listeners(p *project.Project) (all []listener) {
	for m := range p.Code.All("ListenAndServe|.Listen|.Start|.Run", listeningCall) {
		switch l := (listener{m, m}); {
		case l.isAside() || strings.HasPrefix(m.Line(), "func "):
		case l.takesAddressFromServer(p.Framework):
			all = append(all, listener{m, serverAddressField(p, l)})
		case l.startsServer(p.Framework):
			all = append(all, l)
		}
	}
	all = preferring(all, func(l listener) bool { return !l.isOwn(p) })
	return preferring(all, func(l listener) bool { return tables.IsUsed(p, l.call) })
}

// serverAddressField finds the Addr of the http.Server that a call starts: by its name, or else the nearest.
func serverAddressField(p *project.Project, l listener) scan.Match {
	code := p.Code.Favouring(l.call.File.Path)
	servers := scan.AtMost(scan.MaxFollowed, code.All("http.Server{", `(?:(\w+)(?: +:?=|:) +&?)?http\.Server\{`))
	named := func(made scan.Match) bool { return made.File == l.call.File && made.Group(1) == l.receiver() }
	for _, made := range slices.Concat(preferring(servers, named), servers) {
		literal := made.Block()
		if made.After() != "" {
			literal = made.Next(len(made.After()))
		}
		if field := scan.FirstOf(literal.Within(`\bAddr: *`)); field.OK() {
			return field
		}
	}
	return scan.Either(l.call.File.Find(`\bAddr = `), code.Holding("http.Server").Find(".Addr = ", `\bAddr = `))
}
