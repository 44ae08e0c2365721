package jvm

import (
	"cmp"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// givenByRuntime matches the keys that Java, Spring or the build give a value.
const givenByRuntime = `^(?:random|user|java|os|file\.(?:sep|enc)\w+|local|project|version|name|description` +
	`|spring\.(?:application|cloud|datasource|profiles)|server\.port)\b`

// givenToLogger matches the names that Spring gives the patterns of a log file.
const givenToLogger = `^(?:LOG_FILE|LOG_PATH|PID)$`

// findPlaceholders notes the variables that the running app's settings and annotations name.
func (a *app) findPlaceholders() {
	for _, p := range a.settings {
		a.notePlaceholders(p.Match, p.Group(0))
		if v := a.Vars[str.Capture(wholeVariable, p.Group(0))]; v != nil {
			v.Setting = variableFor(p.key)
		}
		if name, fallback, defaulted := strings.Cut(p.Group(0), ":"); a.Framework == "ktor" && str.Is(`^\$\??[A-Z][A-Z0-9_]+$`, name) {
			optional := defaulted || strings.Contains(name, "?")
			env.NoteValue(a.Project, strings.TrimLeft(name, "$?"), p.Match, fallback, optional, !optional)
		}
	}
	for m := range a.Code.All("@Value(", `@Value\(.*`) {
		a.notePlaceholders(m, m.Group(0))
		a.noteType(m)
	}
}

// noteType passes the type of the field that an annotation fills to the variable behind it, whose stand-in must convert.
func (a *app) noteType(annotation scan.Match) {
	key := str.Capture(`\$\{([\w.-]+)`, annotation.Group(0))
	v := a.Vars[cmp.Or(str.Capture(wholeVariable, a.setting(key).Group(0)), variableFor(key))]
	_, field, _ := strings.Cut(annotation.Group(0)+annotation.Following(120), `}"`)
	switch kind := str.Capture(`(?i)^[^;,=@]*?\b(int|integer|long|double|boolean|duration|string)\b`, field); {
	case v == nil:
	case str.Is(`(?i)int|long|double`, kind):
		v.Rule = "int"
	default:
		v.Rule = kind
	}
}

// wholeVariable matches a value that is a variable with no default, and nothing else.
const wholeVariable = `^\$\{([A-Z][A-Z0-9_]*)\}$`

// fillFrameworkKeys gives a usual value to each variable that is behind one of Spring's
// own keys and has no example. Spring would refuse a stand-in of the wrong form.
func (a *app) fillFrameworkKeys() {
	for _, usual := range [][2]string{
		{`\.(?:enabled?|showsql|formatsql|openinview|generateddl|auth|required|debug|baselineonmigrate)$`, "false"},
		{`starttls\.(?:enable|required)$|smtp\.auth$|(?:flyway|liquibase|multipart)\.enabled$`, "true"},
		{`^logging\.level\.`, "INFO"}, {`timezone$`, "UTC"}, {`hikari\.\w*time`, "30000"},
		{`contextpath$`, "/"}, {`max(?:file|request)size$`, "10MB"}, {`mail\.protocol$`, "smtp"},
		{`init\.mode$|initializationmode$`, "never"}, {`cache\.type$`, "simple"}, {`defaultschema$`, "public"}, {`\.scope$`, "email,profile"},
		{`flyway\.locations$`, "classpath:db/migration"}, {`swaggerui\.path$`, "/swagger-ui.html"}, {`apidocs\.path$`, "/v3/api-docs"},
	} {
		for _, p := range a.settingsLike(usual[0]) {
			v := a.Vars[str.Capture(wholeVariable, p.Group(0))]
			if v != nil && v.Hint() == "" && str.HasPrefix(p.key, "spring", "server.", "logging.", "management.") {
				a.SetVar(v.Name, usual[1])
				a.Assume("env", "%s has no default and no example, so it takes a usual value.", v.Name)
			}
		}
	}
}

func (a *app) notePlaceholders(at scan.Match, text string) {
	for _, found := range str.Re(placeholder).FindAllStringSubmatch(text, -1) {
		key, optional := found[2], found[1]+found[3] != ""
		switch {
		case a.setting(key).OK() && !strings.Contains(a.setting(key).Group(0), "${"+key):
		case str.Is(givenToLogger, key) && strings.Contains(text, "%"):
		case str.Is(`^[A-Z][A-Z0-9_]+$`, key):
			env.NoteValue(a.Project, key, at, strings.TrimPrefix(found[3], ":"), optional, !optional)
		case !optional && a.Framework == "spring-boot" && !str.Is(givenByRuntime, key):
			a.noteMissing(key, at)
		}
	}
}

// noteMissing covers a key that the app insists on but that only another profile gives, if any does.
func (a *app) noteMissing(key string, at scan.Match) {
	if len(a.Vars) >= env.MaxVariables {
		return
	}
	// A variable would override what a file that was not parsed, or a config server, may give.
	other, leaf := lookUp(a.properties, key), key[strings.LastIndex(key, ".")+1:]
	gives := func(f *scan.File) bool { return strings.Contains(f.Text, leaf) }
	if !other.OK() && (a.Uses("spring-cloud-starter-config") || slices.ContainsFunc(a.unparsed, gives)) {
		return
	}
	v := a.NoteVariable(variableFor(key), at)
	v.Example = cmp.Or(v.Example, other.value())
	env.NoteValue(a.Project, v.Name, at, "", false, true)
}

// findBoundSettings covers the keys that a class takes whole sections of, and that only other profiles give.
// Their switches are left alone: what is on in development is seldom meant for production.
func (a *app) findBoundSettings() {
	const binding = `@ConfigurationProperties\((?:(?:prefix|value) *= *)?"([\w.-]+)"`
	for _, section := range scan.AtMost(scan.MaxFollowed, a.Code.All("@ConfigurationProperties(", binding)) {
		prefix := relaxed(section.Group(1)) + "."
		for _, p := range a.properties {
			bound := strings.HasPrefix(relaxed(p.key), prefix) && !str.HasPrefix(prefix, "spring.", "server.")
			if bound && !a.setting(p.key).OK() && !strings.Contains(p.profile, "test") && !str.Is(`^(?:true|false|,*)$`, p.value()) {
				a.noteMissing(p.key, p.Match)
			}
		}
	}
}
