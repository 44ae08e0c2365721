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

func (m module) findListener(p *project.Project) {
	all, shared := listeners(p), len(m.services()) > 1
	switch {
	case len(all) == 0 && (p.Deliberate || !servesUnseen(p)): // a worker
		return
	case len(all) > 0 && shared && !m.reaches(p.Code, all): // they are another program's
		return
	}
	// A bare socket is more likely gRPC's.
	var chosen listener
	if web := preferring(all, func(l listener) bool { return !l.isSocket() }); len(web) > 0 {
		chosen, p.Deliberate = preferring(web, func(l listener) bool { return len(web) > 1 && l.isNamedHTTP() })[0], true
	}
	switch {
	case chosen.method() == "Run" && chosen.arguments() == "":
		listen.Serve(p, program.UsualPort, chosen.call) // Gin reads PORT
	case strings.Contains(chosen.opening.Group(0), "("):
		listen.At(p, chosen.call, program.UsualPort)
		makeSureOfAddress(p, chosen, all, shared)
	default:
		listen.On(p, scan.Either(chosen.opening, chosen.call), chosen.address(), program.UsualPort)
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
	address := chosen.address().Group(0)
	if !p.PortIsFree && !str.Is(`:\d+"`, address) {
		program.TakeSettingsPort(p)
	}
	same, rivals := alternativesTo(chosen, all)
	differs := slices.ContainsFunc(same, func(l listener) bool { return l.address().Group(0) != address })
	spelled := spellingOf(chosen.address())
	isOwn := !shared || p.PortIsFree || strings.Contains(spelled, strconv.Itoa(p.Port))
	isSure := isOwn && knowsPort(p, spelled) && knowsHost(p, spelled)
	if address == "" || !differs && (isSure || len(rivals) > 0) { // a rival may have the port that was found
		program.OpenUpSettings(p)
		return
	}
	isGuess := isStrayPort(p, chosen) && !program.TakeSettingsPort(p) || !differs && portLine(p) == chosen.opening.Line()
	if isGuess || p.Port < 1024 {
		program.MovePort(p, program.UsualPort, chosen.opening)
	}
	p.Bake("LISTEN_ON", ":"+strconv.Itoa(p.Port))
	p.Assume("bind", "It is not certain where %s listens. The Dockerfile has it read LISTEN_ON instead; better, read a variable in the source.", scan.Place(chosen.opening))
	p.NeedsOurImage = program.LeavesAddressInDoubt
	for _, l := range same {
		if l.opening.OK() {
			addValueFromEnv(p, l.opening.File)
			p.Rewrite(l.opening.File, "The app listens where the cluster expects it.",
				program.WrappingText(l.opening.Group(0), l.address().Group(0), `valueFromEnv("LISTEN_ON", `, ")"))
		}
	}
}

// alternativesTo parts the listeners that are the chosen one or run in its place from those of its kind that run beside it.
func alternativesTo(chosen listener, all []listener) (same, rivals []listener) {
	for _, l := range all {
		switch address := l.address().Group(0); {
		case address == chosen.address().Group(0) || address != "" && l.standsInFor(chosen):
			same = append(same, l)
		case l.servesTLS() == chosen.servesTLS() && l.isSocket() == chosen.isSocket():
			rivals = append(rivals, l)
		}
	}
	return same, rivals
}

// isStrayPort reports whether the port is a number in other code, which does not call it one, or adds to it.
func isStrayPort(p *project.Project, chosen listener) bool {
	isElsewhere := p.PortAt.OK() && p.PortAt.File != chosen.opening.File && strings.HasSuffix(p.PortAt.File.Path, ".go")
	return isElsewhere && !str.Is(`(?i)^[^+]*(?:port|addr|listen|bind)[^+]*$`, portLine(p))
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
func knowsPort(p *project.Project, address string) bool {
	port, stated, settings := strconv.Itoa(p.Port), portLine(p), program.SettingsPorts(p)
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
