package rust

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

func findListener(p *project.Project) {
	if p.Framework == "rocket" {
		listenWithRocket(p)
		return
	}
	call := listeningCall(p)
	if !call.OK() && slices.Contains([]string{"", "hyper", "tonic"}, p.Framework) {
		return
	}
	listen.At(p, call, program.UsualPort)
	spellsPort := call.OK() && str.Is(`\d{4}`, call.Arguments().Group(0))
	if !p.PortIsFree && !spellsPort {
		program.TakeSettingsPort(p)
	}
	makeSureOfAddress(p, call)
	route := p.Code.Find(project.HealthWords, `(?:\.route\(|#\[get\()`+project.HealthRoute)
	switch {
	case p.Framework == "tonic":
		listen.SpeakGRPC(p, p.Dep("tonic"))
	case route.OK() && !p.Code.Find(".nest(|scope(", `\w`).OK():
		p.Healthy(route.Group(1), route)
	}
}

// listeningCall finds the call that is told where to listen, as far as its opening bracket.
func listeningCall(p *project.Project) scan.Match {
	// A query's parameters are bound too, so the argument must look like an address.
	const others = `\.bind\((?:\(|"[\w.]*:|&?format|&?[\w.]*(?i:addr|host|url|bind|server))|\.run\(\(\[|\.serve\(addr|\.listen\("|Server::http\(`
	servers := p.Code.Holding("Server", "serve(", "listen(")
	call := scan.Either(p.Code.Find("::bind(", `(?:Listener|Server)::bind\(`), servers.Find(".bind(|.run(|.serve(|.listen(|Server::http(", others))
	if call.OK() {
		call.End = call.Start + strings.Index(call.Group(0), "(") + 1
	}
	return call
}

func listenWithRocket(p *project.Project) {
	configured := p.File("Rocket.toml").Find(`port\s*=\s*(\d+)`)
	port := listen.PortIn(configured.Group(1))
	if port < 1024 {
		port = 8000
	}
	listen.Serve(p, port, scan.Either(configured, p.Dep("rocket")))
	p.Bake("ROCKET_PORT", strconv.Itoa(p.Port))
	p.Bake("ROCKET_ADDRESS", "0.0.0.0")
}

// makeSureOfAddress tells the server where to listen, if its source and settings leave that in doubt.
func makeSureOfAddress(p *project.Project, call scan.Match) {
	program.OpenUpSettings(p)
	everywhere := slices.Concat(program.Settings(p), p.Code).Find("0.0.0.0|0, 0, 0, 0|UNSPECIFIED|[::]", `^.`)
	hostKnown := everywhere.OK() || program.WasOpenedUp(p)
	portKnown := p.Port >= 1024 && !p.Assumed("port")
	if !call.OK() || hostKnown && portKnown {
		return
	}
	address := program.ArgumentAfter(call).Group(0)
	if address == "" || !str.HasPrefix(call.Group(0), "Listener::", ".bind(", "Server::bind") {
		return
	}
	if !portKnown {
		program.MovePort(p, program.UsualPort, call)
	}
	fixed := `"0.0.0.0:` + strconv.Itoa(p.Port) + `"`
	if strings.HasPrefix(call.Group(0), "Server::bind") { // Hyper's takes no text
		fixed = `\&*Box::leak(Box::new(` + fixed + `.parse().unwrap()))`
	}
	p.Rewrite(call.File, "The app listens where the cluster expects it.",
		program.WrappingText(call.File.Text[call.Start:call.End], address, "{ let _ = ", "; "+fixed+" }"))
	p.NeedsOurImage = program.LeavesAddressInDoubt
	p.Assume("bind", "It is not certain where %s listens. The Dockerfile fixes that at 0.0.0.0:%d; better, read a variable in the source.", scan.Place(call), p.Port)
}
