package env

import (
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// NoteRead works out from the words around a read whether the app can do without the variable.
func NoteRead(p *project.Project, name string, m scan.Match) {
	if fallback, found := defaultAt(m); found {
		v := p.NoteVariable(name, m)
		blank := str.Is(blankDefault, m.After()) && (v.Blank || !v.Defaulted) && refusesBlank(name, m)
		NoteValue(p, name, m, fallback, true, false)
		v.Blank = blank
		return
	}
	stops := stopsWithout(m) || runsAtStart(p, m) && refusedWhenUnset(m)
	if !stops && asksWhetherSet(m) {
		noteTest(p, name, m)
		return
	}
	NoteValue(p, name, m, "", false, false)
	v := p.Vars[name]
	v.Strict = v.Strict || stops && !v.Tested
}

// defaultAt finds the default that goes with a read. It is "" unless it is a literal.
func defaultAt(read scan.Match) (fallback string, found bool) {
	const literal = `\s*(?:default\s*=\s*)?(?:["'\x60]([^"'\x60\n]*)|([\w.]+))?`
	call := read.Group(0)
	if tag := str.Re(`[dD]efault:"([^"]*)"[^\x60]*$`).FindStringSubmatch(read.Before()); tag != nil {
		return tag[1], true
	}
	patterns := []string{
		`^[\])!]*(?:,\s*10\))?(?: as \w+\)?)?\s*(?:\|\||\?\?|\?:|\bor\b)` + literal,
		`^\)\s*(?:\.ok\(\)\s*)?\.(?:unwrap_or\w*\((?:\|_?\|)?|orElse\()` + literal,
		`^[^\n]*(?:[dD]efault:|default_value\w* =|default=)` + literal,
	}
	if !str.HasPrefix(call, "env.", "process.env.") || strings.Contains(call, "(") {
		patterns = append(patterns, `^\s*,\s*(?:["'\x60]([^"'\x60\n]*)|([\w.]+|\[)\s*[^=\w.])`)
	}
	if strings.HasSuffix(read.File.Path, ".py") { // on a later line
		patterns = append(patterns, `^(?:,\s*\w+=[\w.()]+)*,\s*default=`+literal)
	}
	if strings.Contains(call, "fetch") {
		patterns = append(patterns, `^\)\s*\{`+literal)
	}
	if strings.HasSuffix(read.File.Path, ".go") {
		patterns = append(patterns, `^\)[;\s]+(?:if )?(?:[\w.]+ == ""|len\([\w.]+\) == 0|!\w+) \{\s*(?:(?:log|//|fmt).*\s*)?[\w.]+ =`+literal)
	}
	for _, pattern := range patterns {
		if parts := str.Re(pattern).FindStringSubmatch(read.Following(200)); parts != nil {
			return parts[1] + str.Capture(`^(\d+|[Tt]rue|[Ff]alse)$`, parts[2]), true
		}
	}
	return "", false
}

// stopsWithout reports whether a read raises an error when its variable is unset.
func stopsWithout(read scan.Match) bool {
	const (
		checked   = `^\)\s*(?:\.expect|\.unwrap\(\)|\?[^.])|^[^\n]*required`
		converted = `\b(?:int|float|JSON\.parse|json\.loads|Buffer\.from|new URL)\((?:os\.|process\.)?$`
		taken     = `^!?\]?\.(?:split|replace|trim|toLowerCase|toUpperCase|toString|startsWith)\(`
	)
	before, after, call := read.Before(), read.Following(200), read.Group(0)
	switch {
	case str.HasAny(call, "environ[", "fetch", "OrThrow", "%env", "ust"), str.Is(checked, after), str.Is(converted, before):
		return true
	case str.Is(`err :?= (?:strconv|time)\.\w+\([\w.]*$`, before):
		return str.Is(`^[^\n]*\s*if err != nil \{[^}]*(?:`+stopping+`|return)`, after)
	case str.HasSuffix(read.File.Path, ".py", ".prisma"):
		return str.Is(`^(?:config|env(?:\.\w+)?)\(`, call) && !strings.Contains(call, ".get") || str.Is(`^"?'?\)\.\w`, after)
	}
	return str.Is(taken, after) && !str.HasAny(before, "?", "&&")
}

// asksWhetherSet is true of a read in a condition, unless its absence leads to an error.
func asksWhetherSet(read scan.Match) bool {
	before, after := read.Before(), read.Following(200)
	if str.Is(`^[\])]*\s*(?:===? *(?:""|''|undefined|null|nil)|is None)[^\n]*\s*[^\n]*(?:`+stopping+`)`, after) {
		return false
	}
	if str.Is(`(?:[^!]!|not )[\w.]*$`, before) {
		return str.Is(`^[^\n]*\s*return\b`, after) && !str.Is(`^[^\n]*\s*return[^\n]*(?i:err)`, after)
	}
	return str.Is(`\b(?:if|unless)\b|&&|(?:!!|Boolean\(|bool\()[\w.]*$`, before) || str.Is(`^[\])]*\s*(?:[=!]=|\?[^?]|&&|\.present)`, after)
}

// blankDefault matches the default that TypeScript's authors add only to get a string.
const blankDefault = `^[\])]*\s*(?:\|\||\?\?)\s*(?:""|'')`

// refusesBlank is true of a read in TypeScript whose value goes to a client that is not made without it.
func refusesBlank(name string, read scan.Match) bool {
	return strings.HasSuffix(read.File.Path, ".ts") &&
		(str.Is(`new [A-Z]|client(?:ID|Id|Secret)`, read.Before()) || str.Is(`^(?:STRIPE|RESEND|RAZORPAY|TWILIO|MAILGUN)_|^\w+_CLIENT_(?:ID|SECRET)$`, name))
}

// refusedWhenUnset is true of a read in a condition whose next statement stops the app if there is no value.
func refusedWhenUnset(read scan.Match) bool {
	const (
		negated = `\bif\b[^&]*(?:[^!]!|not )[\w.]*$`
		empty   = `^[\])]*(?:; *\w+)?\s*(?:===? *(?:""|''|undefined|null|nil)|is None)`
		stopped = `^[^\n&]*[{:)]\s*(?:(?:console|log\w*|print|fmt)\b.*\s*)?(?:return )?[\w.]*(?:` + stopping + `)`
	)
	after := read.Following(300)
	asks := str.Is(negated, read.Before()) || str.Is(empty, after) && !str.HasAny(read.Before(), "&&", " and ")
	return asks && str.Is(stopped, after) && !strings.Contains(read.After(), " and ")
}
