package golang

import (
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/listen"
	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// usualPort is for a server whose port is not found, or is one that only root may take.
const usualPort = 8080

// namesPort matches a line that gives a port its number, and no sum of which that is a part.
const namesPort = `(?i)^[^+]*(?:port|addr|listen|bind)[^+]*$`

func (m module) findListener(p *project.Project) {
	all, shared := listeners(p), len(m.services()) > 1
	if len(all) == 0 && (p.Deliberate || !servesUnseen(p)) || len(all) > 0 && shared && !m.reaches(p.Code, all) {
		return
	}
	// A bare socket is more likely gRPC's.
	var chosen listener
	if web := preferring(all, func(l listener) bool { return !l.isSocket() }); len(web) > 0 {
		chosen, p.Deliberate = preferring(web, func(l listener) bool { return len(web) > 1 && l.isNamedHTTP() })[0], true
	}
	switch {
	case chosen.method() == "Run" && chosen.arguments() == "":
		listen.Serve(p, usualPort, chosen.call) // Gin reads PORT
	case strings.Contains(chosen.opening.Group(0), "("):
		listen.At(p, chosen.call, usualPort)
		makeSureOfAddress(p, chosen, all, shared)
	default:
		listen.On(p, scan.Either(chosen.opening, chosen.call), chosen.address(), usualPort)
		makeSureOfAddress(p, chosen, all, shared)
	}
	if grpc := p.Code.Mentions("grpc.NewServer("); grpc.OK() && chosen.isSocket() && !chosen.isNamedHTTP() {
		listen.SpeakGRPC(p, grpc)
		return
	}
	leaveTLSToGateway(p, all)
	stopPreforking(p)
	if p.Framework == "" || p.Framework == "grpc" && len(all) == 0 {
		p.Framework = "net/http"
	}
	findHealth(p)
}

// servesUnseen reports whether a program in which no listener was found leaves that to a framework, known or not.
func servesUnseen(p *project.Project) bool {
	const handling = `http\.ResponseWriter|\.(?:GET|POST)\("/|\bbuffalo\.New|\bpocketbase\.New|facades\.Route\(|http\.NewServer\(`
	return p.Framework != "" && p.Framework != "grpc" ||
		!p.Uses("github.com/aws/aws-lambda-go*") && p.Code.Find(`ResponseWriter|.GET("|.POST("|.New|facades.Route(`, handling).OK()
}

func findHealth(p *project.Project) {
	const root = `(?:gin\.(?:Default|New)|echo\.New|fiber\.New|http\.NewServeMux|chi\.NewRouter|mux\.NewRouter)\(`
	nested := p.Code.Find("Mount(|.Route(|StripPrefix(", `\.Mount\(|\.Route\(|StripPrefix\("/(?:api|v\d)`).OK()
	if !nested || p.Framework == "gin" || p.Framework == "echo" {
		p.FindHealth(`(\w+)\.(?:GET|Get|Any|HandleFunc|Handle)\(`, root)
	}
}

// makeSureOfAddress tells the chosen server where to listen, if its source leaves that in doubt. Each call that may run in
// its place is told the same, so it does not matter which does. Settings that programs share may give the port of any.
func makeSureOfAddress(p *project.Project, chosen listener, all []listener, shared bool) {
	address, ports := chosen.address().Group(0), program.SettingsPorts(p)
	if len(ports) > 0 && !p.PortIsFree && !str.Is(`:\d+"`, address) {
		program.MovePort(p, ports[0].ServerPort(), ports[0].At)
	}
	var same []listener
	var differs, hasRival bool
	for _, l := range all {
		switch other := l.address().Group(0); {
		case other == address || other != "" && l.standsInFor(chosen):
			same, differs = append(same, l), differs || other != address
		case l.servesTLS() == chosen.servesTLS() && l.isSocket() == chosen.isSocket():
			hasRival = true
		}
	}
	spelled := spellingOf(chosen.address())
	isOwn := !shared || p.PortIsFree || strings.Contains(spelled, strconv.Itoa(p.Port))
	isSure := isOwn && !differs && knowsPort(p, spelled, ports) && knowsHost(p, spelled)
	if isSure || address == "" || hasRival && !differs {
		program.OpenUpSettings(p)
		return
	}
	// A number in other code may be any server's.
	isStray := p.PortAt.OK() && p.PortAt.File != chosen.opening.File && strings.HasSuffix(p.PortAt.File.Path, ".go") && !str.Is(namesPort, portLine(p))
	switch {
	case isStray && len(ports) > 0:
		program.MovePort(p, ports[0].ServerPort(), ports[0].At)
	case isStray, !differs && portLine(p) == chosen.opening.Line():
		program.MovePort(p, usualPort, chosen.opening)
	}
	if p.Port < 1024 {
		program.MovePort(p, usualPort, chosen.opening)
	}
	p.Bake("LISTEN_ON", ":"+strconv.Itoa(p.Port))
	p.Assume("bind", "It is not certain where %s listens. The Dockerfile has it read LISTEN_ON instead; better, read a variable in the source.", scan.Place(chosen.opening))
	p.NeedsOurImage = "leaves in doubt where the app listens"
	for _, l := range same {
		if l.opening.OK() {
			addValueFromEnv(p, l.opening.File)
			p.Rewrite(l.opening.File, "The app listens where the cluster expects it.",
				program.WrappingText(l.opening.Group(0), l.address().Group(0), `valueFromEnv("LISTEN_ON", `, ")"))
		}
	}
}

// spellingOf is an expression and, if it is a name, what its file gives that name: one on each line.
func spellingOf(address scan.Match) string {
	if !address.OK() {
		return ""
	}
	spellings := []string{address.Group(0)}
	for _, defined := range address.File.All(`(\w+) +:?= (.*)`) {
		if defined.Group(1) == strings.TrimPrefix(address.Group(0), "*") {
			spellings = append(spellings, defined.Group(2))
		}
	}
	return strings.Join(spellings, "\n")
}

// knowsPort reports whether an address is sure to hold the port that was chosen.
func knowsPort(p *project.Project, address string, settings []program.Setting) bool {
	port, stated := strconv.Itoa(p.Port), portLine(p)
	switch {
	case p.Port < 1024:
		return false
	case strings.Contains(address, port):
		return true
	case slices.ContainsFunc(settings, func(s program.Setting) bool { return s.ServerPort() != p.Port && program.Overriding(p, s) == "" }):
		return false
	}
	isOurs := str.Is(`(?i)port|addr|\(":`, stated) && !str.Is(`(?i)grpc|svc|service|upstream|target|url`, stated)
	return p.PortIsFree || len(settings) > 0 || isOurs && strings.Contains(stated, port)
}

// knowsHost reports whether an address is sure to take in every interface.
func knowsHost(p *project.Project, address string) bool {
	const everywhere = `(?m)(?:^|[( ])"(?:0\.0\.0\.0)?:(?:%|\d|" *\+)|JoinHostPort\("(?:0\.0\.0\.0)?"`
	return str.Is(everywhere, address) && !str.Is(`\+ *":"`, address) ||
		str.Is(`[" ](?:0\.0\.0\.0)?:\d`, portLine(p)) || program.WasOpenedUp(p)
}

// portLine is the line that gave the port, or "".
func portLine(p *project.Project) string {
	if !p.PortAt.OK() {
		return ""
	}
	return p.PortAt.Line()
}
