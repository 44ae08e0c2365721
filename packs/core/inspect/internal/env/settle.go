package env

import (
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/internal/secret"
)

const (
	// Elsewhere matches the name of a variable that is for some other environment.
	Elsewhere = `(?:^|_)(?:TESTS?|TESTING|DEV|DEVELOPMENT|LOCAL|STAGING)(?:_|$)`
	// ownPort matches the name of the variable that says at which port the app listens.
	ownPort = `^(?:(?:APP|API|SERVER|HTTP|WEB|BIND|LISTEN|SERVICE|APPLICATION)_+)*PORT$`
	// ownHost matches the name of the variable that says where the app listens.
	ownHost = `^(?:(?:APP|API|SERVER|HTTP|WEB|BIND|LISTEN|SERVICE|APPLICATION)_+)*(?:HOST|IP|ADDR|ADDRESS|INTERFACE)$|^HTTP_URL$`
)

// Settle decides about a variable that neither a stack nor a backing service has claimed.
func Settle(p *project.Project, v *project.Variable) {
	v.AtBuild = str.HasPrefix(v.Name, "VITE_", "REACT_APP_", "NEXT_PUBLIC_", "VUE_APP_", "GATSBY_", "MIX_")
	v.Secret = IsSecret(v) && !isCostOfHashing(p, v)
	forProduction := !str.Is(Elsewhere, v.Key())
	switch {
	case grantsRights(v):
		v.Secret, v.Required = true, true
	case v.Secret && (isOwnKey(p, v) || v.Strict && !forProduction):
		v.Required, v.Random = true, true
	case v.Secret && forProduction && isKnownLogin(p, v):
		v.Required = true
	case isOptionalFeature(v) && !str.Is(environmentName, v.Key()):
	case v.Secret:
		unseen := v.Example != "" && isReadUnseen(p, v) && p.MapsNames
		v.Required = v.Strict || forProduction && (isNeededSecret(v) || unseen)
	case !v.AtBuild:
		settleValue(p, v)
	case isNeededByPages(v) && hasPublicExample(v):
		v.Required, v.Value = true, v.Example
	}
}

// isNeededByPages is true of a variable of Next, which runs the pages while it builds them.
func isNeededByPages(v *project.Variable) bool {
	return strings.HasPrefix(v.Name, "NEXT_PUBLIC_") && (v.Strict || v.Bare && !v.Defaulted && !v.Tested)
}

// hasPublicExample reports whether the example is a usable value that anyone may see.
func hasPublicExample(v *project.Variable) bool {
	usable := v.Example != "" && !str.HasAny(v.Example, "${", "<", "@") && (!strings.HasSuffix(v.Name, "URL") || strings.Contains(v.Example, "://"))
	return usable && len(secret.Find(v.Example)) == 0 && (!holdsCredential(v) || str.HasAny(v.Name, "PUBLISHABLE", "ANON"))
}

// isOptionalFeature is true when the code asks whether the variable is set, and
// its example leaves it empty or leads to a server that there will not be.
func isOptionalFeature(v *project.Variable) bool {
	need := backing.Named(v.Name)
	return v.Tested && !v.Strict && (!v.Listed || v.Secret && v.Example == "" || need != "" && !backing.Provides(need) && !isSwitch(v))
}

// isNeededSecret is true of a secret with no default. A stand-in for one that
// Python does without would switch its feature on, as one for Sentry's would anywhere.
func isNeededSecret(v *project.Variable) bool {
	return v.LacksDefault() && !strings.Contains(v.Key(), "SENTRY") &&
		(v.Listed || !strings.HasSuffix(v.At.File.Path, ".py") || strings.Contains(v.Key(), "API_KEY"))
}

// settleValue gives a variable that is no secret what the app needs to start:
// its example, else the usual value, else a stand-in.
func settleValue(p *project.Project, v *project.Variable) {
	if hasUnsafeExample(v) || describesAmount(v) {
		v.Example = ""
	}
	if fallbackOnlyFills(v) {
		v.Fallback = ""
	}
	v.Value, v.StandIn = ProductionValue(p, v), false
	unset := v.Strict || v.Bare && !v.Defaulted && !str.Is(Elsewhere, v.Key())
	unseen := isReadUnseen(p, v) && !IsPlaceholder(v.Example)
	v.Required = v.Strict || unset && v.Example != "" || unseen || mayWantExample(v)
	standIn, needed := standIn(p, v)
	switch {
	case v.Value != "", settleSwitch(v):
	case p.Port != 0 && wouldListenOnLoopback(v):
		v.Value = "0.0.0.0"
	case str.Is(ownPort, v.Key()) && p.Port != 0 && (unseen || unset && v.Hint() == "") && !p.PortIsFree:
		v.Value = strconv.Itoa(p.Port)
	case v.Required && allowsEverySite(v):
		// The app's own address takes the place of every site's.
		v.Value, v.StandIn = strings.Replace(v.Hint(), "*", ownAddress(p), 1), true
	case v.Strict && v.Fallback != "" && IsPlaceholder(v.Example) && p.Language != "python":
		v.Value = v.Fallback
	case v.Required && !IsPlaceholder(v.Example):
		v.Value = quieterExample(v)
	case unset && UsualValue(p, v) != "" && (v.Strict || !p.IsCompiled() || len(SettingsFiles(p)) == 0):
		v.Required, v.Value = true, UsualValue(p, v)
	case v.Strict || unset && (needed && p.Language == "node" || v.Required && !strings.HasPrefix(v.Example, "$")) && !v.Tested:
		v.Required, v.Value, v.StandIn = true, standIn, true
	}
}

// describesAmount is true of an example that says in words what number to write.
func describesAmount(v *project.Variable) bool {
	return str.Is(hashingCost+"|"+expiry, v.Key()) && str.Is(`^[A-Za-z]+(?: [A-Za-z]+)+$`, v.Example)
}

// wouldListenOnLoopback is true of the app's own host, if it must be given one or would be given its machine's.
func wouldListenOnLoopback(v *project.Variable) bool {
	local := str.Is(`^(?:localhost|127\.0\.0\.1)$`, v.Hint()) && (v.Required || v.Name == "HOST")
	return str.Is(ownHost, v.Key()) && (local || v.Strict && IsPlaceholder(v.Hint()))
}

func allowsEverySite(v *project.Variable) bool {
	return str.Is(`CORS|ORIGIN`, v.Key()) && !str.Is(`METHOD|HEADER`, v.Key()) && str.Is(`^\[?["']?\*["']?\]?$`, v.Hint())
}
