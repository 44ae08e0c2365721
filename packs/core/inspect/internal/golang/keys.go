package golang

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
)

const (
	keyName = `\b(?i:(?:jwt|token|session|hmac|my|app)_?(?:secret|signing|sign)?_?(?:key|secret)|(?:secret|signing)_?key|` + ownKeyName + `)`
	// ownKeyName is a name that no other service's credential would have.
	ownKeyName = `(?:jwt|session|cookie|csrf|(?:access|refresh)_?token|refresh)_?secret_?(?:key)?|signing_?(?:key|secret)`
	// keyOpening matches what comes before a key that signs tokens or cookies, where a program spells it out.
	keyOpening = keyName + isGiven + `|` + keyName + `: +\[\]byte\(|\b(?i:` + ownKeyName + `): +` +
		`|(?:SignedString|NewCookieStore|cookie\.NewStore)\(\[\]byte\(|return \[\]byte\(`
	isGiven = `(?: string| \[\]byte)? +:?= (?:\[\]byte\()?`
	// variableName matches a quoted text that only says where the value is.
	variableName = `^"[A-Z]+_[A-Z_]+"$`
	keyValue     = `("[^"\\]+")`
)

// liftSigningKeys has the program take from variables the keys that anyone can read in its source.
func liftSigningKeys(p *project.Project) {
	if !slices.ContainsFunc(str.SortedKeys(p.Deps), func(dep string) bool { return str.HasAny(dep, "jwt", "sessions", "securecookie", "paseto") }) {
		return
	}
	places := slices.Collect(p.Code.All(`[]byte("|ecret|ECRET|Key|KEY`, `(`+keyOpening+`)`+keyValue))
	keys := slices.DeleteFunc(slices.Clone(places), func(m scan.Match) bool { return !isSigningKey(m) })
	for _, key := range slices.Concat(keysByUse(p), returnedKeys(p)) {
		keys = append(keys, key)
		if !slices.ContainsFunc(places, func(m scan.Match) bool { return m.File == key.File && m.End == key.End }) {
			places = append(places, key)
		}
	}
	var lifted []string
	for _, key := range keys {
		if slices.Contains(lifted, key.Group(2)) || len(lifted) == scan.MaxFollowed {
			continue
		}
		name := program.SigningKey
		if lifted = append(lifted, key.Group(2)); len(lifted) > 1 {
			name += "_" + strconv.Itoa(len(lifted))
		}
		liftSigningKey(p, key, places, name)
	}
}

// liftPasswords has the program take from a generated secret the accounts' passwords that its constants spell out.
func liftPasswords(p *project.Project) {
	const name = `\b(?i:(?:default|initial|seed|demo|super)?_?(?:admin|seed|demo|initial|defaultUser)_?(?:user)?_?(?:password|passwd|pass|pwd))`
	for _, m := range scan.AtMost(scan.MaxFollowed, p.Code.All(`ass|ASS|wd`, `(`+name+`(?: string)? += )`+keyValue)) {
		if mustStayConstant(m) || str.Is(variableName, m.Group(2)) || namesSetting(p, str.Capture(`^(\w+)`, m.Group(1))) {
			continue
		}
		p.Generated(tables.InitialPassword)
		p.NeedsOurImage = program.KeepsKnownPassword
		p.Assume("secret", "%s spells out an account's password. The Dockerfile has it read %s instead.", scan.Place(m), tables.InitialPassword)
		readFromVariable(p, m, tables.InitialPassword, tables.WhyLocked)
	}
}

// namesSetting reports whether the program looks a value up by a constant.
func namesSetting(p *project.Project, constant string) bool {
	for call := range p.Code.All(constant+")|"+constant+",", `([\w.]+)\((?:\w+\.)?(\w+)[,)]`) {
		if call.Group(2) == constant && tables.LooksUp(call.Group(1)) {
			return true
		}
	}
	return false
}

// keysByUse finds the keys that a program signs with, whatever it calls them. A name counts if it is given one text only.
func keysByUse(p *project.Project) (keys []scan.Match) {
	const signsWith = `(?:(?:SignedString|NewCookieStore|cookie\.NewStore|securecookie\.New)\(|SigningKey: +)(?:\[\]byte\()?(?:\w+\.)*(\w+)[,)]`
	for _, use := range scan.AtMost(scan.MaxFollowed, p.Code.All("SignedString(|Store(|securecookie.New(|SigningKey:", signsWith)) {
		var given []scan.Match
		for m := range p.Code.All(use.Group(1), `(\w+(?:`+isGiven+`|: +(?:\[\]byte\()?))`+keyValue+`\)?,?\s*(?://.*)?$`) {
			if str.Capture(`^(\w+)`, m.Group(1)) == use.Group(1) && canBeMeant(m, use) {
				given = append(given, m)
			}
		}
		if len(given) == 1 {
			keys = append(keys, given[0])
		}
	}
	return keys
}

// returnedKeys finds the keys that functions such as GetJWTSecret do nothing but return.
func returnedKeys(p *project.Project) (keys []scan.Match) {
	for declared := range p.Code.All("ecret()|Key()", `^func (?:\(.*\) )?(?i:get)?(?i:`+ownKeyName+`|jwt_?key|secret_?key)\(\).*\{$`) {
		for _, key := range declared.Block().Within(`(return (?:\[\]byte\()?)` + keyValue) {
			if !str.Is(variableName, key.Group(2)) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// canBeMeant reports whether a name, where it is used, can stand for the text that it is given elsewhere.
func canBeMeant(given, use scan.Match) bool {
	qualified := strings.Contains(use.Group(0), "."+use.Group(1))
	switch {
	case strings.Contains(given.Group(1), ":="):
		return given.File == use.File && strings.HasPrefix(functionAbove(use), functionAbove(given))
	case strings.Contains(given.Group(1), ":"): // other types may have a field called Key
		return qualified && use.Group(1) != "Key"
	}
	return qualified || path.Dir(given.File.Path) == path.Dir(use.File.Path)
}

// liftSigningKey changes every place that spells out one key, or none: what one signs another would refuse.
func liftSigningKey(p *project.Project, key scan.Match, places []scan.Match, name string) {
	same := slices.DeleteFunc(slices.Clone(places), func(m scan.Match) bool { return m.Group(2) != key.Group(2) })
	if isSpelledElsewhere(p, same) || slices.ContainsFunc(same, mustStayConstant) {
		p.Assume("settings", "%s spells out a key that signs tokens; replace it before you deploy, and keep it out of the repository.", scan.Place(key))
		return
	}
	p.Generated(name)
	p.NeedsOurImage = program.KeepsKnownKey
	p.Assume("settings", "%s spells out a key that signs tokens. The Dockerfile has it read %s instead; better, change it in the source.", scan.Place(key), name)
	for _, m := range same {
		readFromVariable(p, m, name, program.WhyNewKey)
	}
}

// isSpelledElsewhere reports whether a key's text may serve as the key in other places too. A field such as Title or Bucket does not.
func isSpelledElsewhere(p *project.Project, same []scan.Match) bool {
	for m := range p.Code.All(same[0].Group(2), `^.`) {
		known := slices.ContainsFunc(same, func(key scan.Match) bool { return key.File == m.File && key.Start-len(key.Before()) == m.Start })
		field := str.Capture(`^\s*(\w+): +"`, m.Line())
		if !known && (field == "" || str.Is(`(?i)key|secret|sign|jwt|token|salt`, field)) {
			return true
		}
	}
	return false
}

// isSigningKey tells a key from what else a name such as sessionKey may hold: the name of a variable, or of an entry in a map.
func isSigningKey(m scan.Match) bool {
	opening, value := m.Group(1), m.Group(2)
	if strings.Contains(opening, "byte") {
		return !strings.HasPrefix(opening, "return")
	}
	return str.Is(`(?i)secret|sign`, opening) && !str.Is(variableName, value)
}

// readFromVariable has the text that follows a match's first group read from the environment.
// No call may stand in a constant, so one becomes a variable, between the two halves of its group.
func readFromVariable(p *project.Project, key scan.Match, name, why string) {
	spelled := "(" + str.Re(`[^\w :=]`).ReplaceAllString(key.Group(1), ".") + `)"[^"]*"`
	from, to := `\b`+spelled, `\1valueFromEnv("`+name+`")`
	switch {
	case strings.HasSuffix(key.Before(), "const "):
		from, to = "const "+spelled, "var "+to
	case constantsAround(key) != "":
		to = "); var " + to + "; const ("
	}
	addValueFromEnv(p, key.File)
	p.Edit(key.File, why, fmt.Sprintf("-E '%ds/%s/%s/'", key.LineNumber(), from, to))
}

// constantsAround is the const ( ) that holds a match, or "".
func constantsAround(m scan.Match) string {
	for _, group := range m.File.All(`(?ms)\bconst \(.*?^\s*\)`) {
		if group.Start < m.Start && m.Start < group.End {
			return group.Group(0)
		}
	}
	return ""
}

// mustStayConstant reports whether a key's group of constants counts its members, or makes another from the key.
func mustStayConstant(key scan.Match) bool {
	return str.Is(`\biota\b|=.*\b`+str.Capture(`^(\w+)`, key.Group(1))+`\b`, constantsAround(key))
}
