package keys

import (
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// These are for Go and for sed -E alike.
const (
	// signers are the calls of Java, Kotlin and C# that sign or check a token with a shared key.
	signers = `signWith|etSigningKey|hmacShaKeyFor|HMAC256|HMAC384|HMAC512|MACSigner|MACVerifier|SymmetricSecurityKey`
	// asBytes may come before a key's text.
	asBytes = `([[:alnum:].()]*(GetBytes|decode|FromBase64String)\(\s*)?`
	// signingCall matches such a call as far as its key.
	signingCall = `(` + signers + `)\(\s*([[:alnum:].]*HS[0-9]+,\s*)?` + asBytes
	// assigned follows the name of a field as far as its text.
	assigned = `(: String)?\s*=\s*` + asBytes
	// spelled is text with nothing filled in.
	spelled = `"([^"$\\\n]|\\.|\$[^{"\n])+\$?"`
)

// ReplaceCompiled has a generated secret take the place of each signing key that Java, Kotlin or C# spells out.
func ReplaceCompiled(p *project.Project) {
	code := p.Code.Where(func(f *scan.File) bool { return str.HasSuffix(f.Path, ".java", ".kt", ".cs") })
	handed := map[string]bool{}
	for _, f := range code.Holding(strings.Split(signers, "|")...) {
		if call := f.Find(signingCall + spelled); call.OK() {
			readKey(p, call, signingCall, "JWT_SECRET")
		}
		for _, use := range f.All(signingCall + `[\w.]+|\w+\.(?:getBytes|toByteArray)\(|(?:GetBytes|decode)\([\w.]+\)`) {
			for _, word := range use.Within(`\w+`) {
				handed[word.Group(0)] = true
			}
		}
	}
	const field = `\b(?:[sS]tring|va[lr]|byte\[\]) +((?i:\w*(?:secret|key)\w*))` + assigned + spelled
	for _, m := range scan.AtMost(scan.MaxSourceFiles, code.All("ecret|ECRET|Key|KEY|key", field)) {
		name, variable := m.Group(1), "JWT_SECRET"
		if str.Is(`(?i)refresh`, name) {
			variable = "JWT_REFRESH_SECRET"
		}
		if holdsKey(m, handed[name]) {
			readKey(p, m, `\b`+name+assigned, variable)
		}
	}
}

// holdsKey judges a field by its name and its file's, and by whether a field of that name is handed to a signer.
func holdsKey(field scan.Match, handed bool) bool {
	const (
		ownKey = `(?i)(?:secret|secret_?key|sign(?:ing)?_?key|jwt_?key)$`
		// namesSetting matches a field that holds only the name under which the key is kept.
		namesSetting = `"[A-Za-z]+(?:[.:][A-Za-z-]+)+"$|KEY\W+JWT_[A-Z_]+"$`
	)
	name, file := field.Group(1), strings.ToLower(path.Base(field.File.Path))
	switch {
	case str.Is(namesSetting, field.Group(0)), str.Is(`^\s*\+`, field.After()):
		return false
	case strings.EqualFold(name, "key"):
		return strings.Contains(file, "jwt") || handed && str.Is(signers, field.File.Text)
	case handed:
		return true
	case str.HasAny(file, "jwt", "token", "securityconst"):
		return str.Is(ownKey, name) && !str.Is(`(?i)client|api`, name) // which would be someone else's
	}
	return str.HasAny(file, "security", "auth") && str.Is(`(?i)^(?:jwt_?)?secret$`, name)
}

// readKey has the text that follows a pattern read from a variable.
func readKey(p *project.Project, at scan.Match, lead, variable string) {
	read, script := `System.getenv("`+variable+`")`, ""
	if strings.HasSuffix(at.File.Path, ".cs") {
		read = `System.Environment.GetEnvironmentVariable("` + variable + `")`
	}
	switch constant := strings.Contains(at.Before(), "const "); {
	case strings.HasPrefix(at.After(), "u8"):
		read = `new System.ReadOnlySpan<byte>(System.Text.Encoding.UTF8.GetBytes(` + read + `))`
	case constant && str.Is(`\b(?:public|internal|protected|private) const $`, at.Before()) && strings.HasSuffix(at.File.Path, ".cs"):
		script = `s/const (\w+ ` + lead + `)/static readonly \1/g; `
	case constant:
		script = `s/const (\w+ ` + lead + `)/\1/g; `
	}
	Replace(p, at, variable, script+`s/(`+lead+`)`+spelled+`(u8)?/\1`+read+`/g`)
}

// Replace edits source that spells out a signing key, with a script for sed -zE, to read a generated secret.
func Replace(p *project.Project, at scan.Match, variable, script string) {
	p.Generated(variable)
	p.NeedsOurImage = "leaves a signing key that anyone can read"
	p.Rewrite(at.File, "The key in the source is public, so a variable takes its place.", script)
	p.Assume("keys", "%s spells out a signing key. The Dockerfile has it read %s instead; better, change it in the source.", scan.Place(at), variable)
}
