package env

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/compose"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
)

// mayWantExample is true of a variable that the app seems able to do without, although no
// default is in sight. The author ran it with the example, so that is kept where it can do no harm.
func mayWantExample(v *project.Variable) bool {
	const forDevelopers = `(?i)\b(?:dev|development|debug|local|test|testing|pretty|console)$|^\*$`
	if v.IsRead() && str.Is(Guard, v.Key()) && str.Is(Yes, v.Example) {
		return v.Fallback == ""
	}
	return v.IsRead() && (v.Fallback == "" || v.Bare) && v.Listed && !IsPlaceholder(v.Example) && !isSwitchToLeave(v) && !leadsAway(v) &&
		!str.Is(Elsewhere+"|"+Hazard, v.Key()) && !str.Is(forDevelopers, v.Example) && backing.Named(v.Example) == ""
}

// fallbackOnlyFills is true of a lifetime of 0, which is there to give the code a number, and yields to an example.
func fallbackOnlyFills(v *project.Variable) bool {
	return v.Fallback == "0" && str.Is(`^[1-9]\w*$`, v.Example) && str.Is(expiry, v.Key()) && str.Is(`TOKEN|JWT|SESSION|COOKIE|OTP`, v.Key())
}

// isSwitchToLeave is true of a switch whose example is off, or turns on what a cluster may lack or should not allow.
func isSwitchToLeave(v *project.Variable) bool {
	const feature = `ENABLE|DISABLE|(?:^|_)(?:USE|IS|NO)_|ALLOW|SKIP|IGNORE|SHOW|EXPOSE|PUBLIC|OPEN|DEMO|SSL|TLS|HTTPS|SECURE|LOG|VERBOSE|SYNC|MAIL|SMTP|CACHE|CLUSTER`
	return isSwitch(v) && (!str.Is(Yes, v.Example) || str.Is(feature+"|"+vendor, v.Key()))
}

// leadsAway is true of a variable that names a server or a file, which may be on the author's machine alone.
func leadsAway(v *project.Variable) bool {
	const (
		server  = `HOST(?:_?NAME)?S?|UR[LI]S?|ENDPOINT|SERVERS?|SERVER_NAME|ADDR(?:ESS)?|BROKERS?|NODE|DOMAIN|ORIGINS?|PROXY|PORT`
		account = `BUCKET(?:_NAME)?|_ID|USER(?:_?NAME)?|PROVIDER|DRIVER|BACKEND|STORAGE`
		file    = `PATH|FILE|DIR|CERT|_CA`
	)
	if isOwnRoute(v) {
		return false
	}
	return str.Is(`(?:`+server+`|`+account+`|`+file+`)$`, v.Key()) || str.Is(`://|^[~/.]`, v.Example)
}

// isOwnRoute is true of a variable whose example is a path that the app answers, or is called back at.
func isOwnRoute(v *project.Variable) bool {
	return str.Is(`^(?:API|ROUTES?|GLOBAL)_\w*PREFIX$|^API_BASE_PATH$`, v.Key()) && str.Is(`^/[\w/-]+$`, v.Example) ||
		str.Is(`(?:CALLBACK|REDIRECT)_UR[LI]$`, v.Key()) && !v.Tested && str.HasPrefix(v.Example, "/", "http://localhost")
}

// isReadUnseen is true of a name in .env.example or Compose that a settings library
// may read by a rule of its own, so that the code never spells it out.
func isReadUnseen(p *project.Project, v *project.Variable) bool {
	const forTools = `_(?:IMG|IMAGE|OFFLINE|CONTAINER_NAME)$|SYNC|^(?:PGADMIN|ADMINER|RUST|NODE|NEXT|NPM|PYTHON\w*|WAIT|CHOKIDAR|SENTRY)(?:_|$)`
	if !v.Listed || v.IsRead() || str.Is(Elsewhere+"|"+Hazard+"|"+forTools, v.Key()) {
		return false
	}
	if backing.Provides(backing.Named(v.Name+v.Example)) || isForCompose(p, v) {
		return false
	}
	if p.MapsNames {
		return v.Copied || !leadsAway(v)
	}
	// With no such library in sight, only what can switch nothing on is kept.
	inert := !strings.HasSuffix(v.Name, "_PORT") && backing.Named(v.Name) == "" && !str.Is(project.LoopbackHost+`|true`, v.Example)
	return v.Copied && inert && (p.IsCompiled() || p.Language == "node")
}

// mapsNames reports whether the app has a library that fills its settings from variables which it names by rule.
func mapsNames(p *project.Project) bool {
	switch p.Language {
	case "python":
		return p.Uses("dynaconf") || p.Code.Find("env_prefix|env_nested_delimiter|from_prefixed_env", `^.`).OK()
	case "go":
		return p.Code.Find("envconfig.|AutomaticEnv(|env.Provider|env.Parse|env-prefix|conf.Parse", `^.`).OK()
	case "rust":
		return p.Uses("envy", "figment", "envconfig") || p.Code.Mentions("Environment::").OK()
	}
	return p.Uses("nconf", "nest-typed-config")
}

// isForCompose is true of a name that only fills in a Compose file, and that the app is not given under it.
func isForCompose(p *project.Project, v *project.Variable) bool {
	given := slices.ContainsFunc(p.Composed(), func(s compose.Service) bool { _, set := s.Environment[v.Name]; return set })
	return !given && slices.ContainsFunc(compose.Services(p.Repo), func(s compose.Service) bool { return strings.Contains(s.At.File.Text, "{"+v.Name) })
}
