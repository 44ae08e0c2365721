package program

import (
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/listen"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

const (
	// UsualPort is for a server whose port is not found, or is one that only root may take.
	UsualPort = 8080
	// LeavesAddressInDoubt is the fault of a Dockerfile that does not tell such a server where to listen.
	LeavesAddressInDoubt = "leaves in doubt where the app listens"
)

// TakeSettingsPort moves the port to the one in the fittest settings, and reports whether they give one.
func TakeSettingsPort(p *project.Project) bool {
	ports := SettingsPorts(p)
	if len(ports) > 0 {
		MovePort(p, ports[0].ServerPort(), ports[0].At)
	}
	return len(ports) > 0
}

// MovePort corrects the port, and the variables that were given the earlier one.
func MovePort(p *project.Project, port int, at scan.Match) {
	project.Forget(&p.Service, "port", "listens on port")
	for _, name := range p.Baked {
		p.Vars[name].Value = project.ReplacePort(p.Vars[name].Value, p.Port, port)
	}
	listen.Serve(p, port, at)
}

// SettingsPorts lists the first setting in each file that gives the server a port.
func SettingsPorts(p *project.Project) (ports []Setting) {
	for _, f := range Settings(p) {
		settings := settingsOf(f)
		if i := slices.IndexFunc(settings, func(s Setting) bool { return s.ServerPort() != 0 && !listen.IsForeignPort(s.ServerPort()) }); i >= 0 {
			ports = append(ports, settings[i])
		}
	}
	return ports
}

// OpenUpSettings mends a server's loopback address in the settings files, unless a variable overrides it.
func OpenUpSettings(p *project.Project) {
	const ours = `^(?:(?:APP|APPLICATION|SERVER|HTTP|WEB|API|REST|SERVICE|LISTEN|BIND)_?)*(?:HOST|HOSTNAME|IP|ADDR|ADDRESS|LISTEN|BIND|PORT)$`
	if p.Port == 0 {
		return
	}
	for _, s := range AllSettings(p) {
		local := scan.FirstOf(s.At.Within(project.LoopbackHost))
		isAnothers := strings.Contains(s.Value, "/") || strings.Contains(s.Value, ":") && s.ServerPort() != p.Port
		if !local.OK() || !str.Is(ours, s.Variable()) || isAnothers {
			continue
		}
		if name := Overriding(p, s); name != "" {
			p.Bake(name, strings.Replace(s.Value, local.Group(0), "0.0.0.0", 1))
		} else {
			listen.OpenUp(p, local, "0.0.0.0")
		}
	}
}

// Overriding names the variable that a settings library lets override a setting, or is "".
func Overriding(p *project.Project, s Setting) (nearest string) {
	bare, files := strings.NewReplacer("_", "", ".", "", "-", ""), env.SettingsFiles(p)
	for _, name := range str.SortedKeys(p.Vars) {
		fromFile := slices.Contains(files, p.Vars[name].At.File)
		isAlike := strings.HasSuffix(bare.Replace(name), bare.Replace(s.Variable())) && !str.Is(listen.Foreign, name)
		if fromFile && isAlike && (nearest == "" || len(name) < len(nearest)) {
			nearest = name
		}
	}
	return nearest
}

// FillOwnAddress gives values to the variables with no default that say where the server listens.
func FillOwnAddress(p *project.Project) {
	for _, name := range str.SortedKeys(p.Vars) {
		v := p.Vars[name]
		part := str.Capture(`^(?:(?:APP|API|SERVER|SERVICE|HTTP|LISTEN|BIND)_+)*(HOST|IP|PORT)$`, name)
		switch {
		case part == "" || v.Settled || !v.Strict || v.Hint() != "" || p.Port == 0:
		case part == "PORT":
			p.Bake(name, strconv.Itoa(p.Port))
		default:
			p.Bake(name, "0.0.0.0")
		}
	}
}

// WasOpenedUp reports whether an edit or a variable has already given the server every interface.
func WasOpenedUp(p *project.Project) bool {
	return p.OpenedUp ||
		slices.ContainsFunc(p.Baked, func(name string) bool { return strings.HasPrefix(p.Vars[name].Value, "0.0.0.0") })
}
