package program

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// These match a value, for Go and for sed -E alike. Group 1 of the last two is what comes between it and its key.
const (
	quotedValue = `"([^"\\]|\\.)*"|\x27[^\x27]*\x27`
	onlyValue   = `([:=]\s*)(` + quotedValue + `|[^ "\x27][^\r]*)`
	inlineValue = `([:=]\s*)(` + quotedValue + `|[^] "\x27{[,}][^],}"\x27\r]*)`
)

// maxDepth bounds the sections that are followed on one line.
const maxDepth = 20

// settingsOf reads a file line by line, which gives each value a place, and bears with templates.
func settingsOf(f *scan.File) (settings []Setting) {
	const (
		pair    = `"?([A-Za-z][\w.-]*)"?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s,#;]*))`
		another = `^\s*,\s*(?:"[\w.-]+"\s*:|[\w.-]+(?:: | = ))`
	)
	var section, open []string
	var indents []int
	for _, m := range f.All(`(?m)^([ \t]*(?:- +)?)(?:\[+([\w.-]+)\]+|` + pair + `|\[?\{)`) {
		indent, key, bare := len(m.Group(1)), m.Group(3), m.Group(6)
		if m.Group(2) != "" {
			section, open, indents = strings.Split(m.Group(2), "."), nil, nil
			continue
		}
		for len(indents) > 0 && indents[len(indents)-1] >= indent {
			open, indents = open[:len(open)-1], indents[:len(indents)-1]
		}
		above := slices.Concat(section, open)
		opens := key != "" && !str.HasSuffix(m.Group(0), `"`, "'") && (bare == "" || bare == "{" || bare == "[")
		switch {
		case key == "" || str.HasPrefix(bare, "{", "[") || str.Is(another, m.After()):
			settings = append(settings, inlineSettings(m, above)...)
		case !opens:
			settings = append(settings, Setting{Keys: append(above, key), Value: m.Group(4) + m.Group(5) + bare, At: m, isIndirect: str.Is(`^[|>&*!]`, bare)})
		}
		if opens {
			open, indents = append(open, key), append(indents, indent)
		}
	}
	markAddresses(settings)
	return settings
}

// inlineSettings reads the line that a match begins, where values stand side by side as they may in JSON or in an inline table.
func inlineSettings(first scan.Match, above []string) (settings []Setting) {
	const (
		quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`
		token  = `("[\w.-]+"|'[\w.-]+'|[A-Za-z][\w.-]*)\s*[:=]\s*(?:(` + quoted + `)|([^\s"'{}\[\],][^\],}"']*)|[{\[])|` + quoted + `|[{}\[\]]|#.*`
	)
	text, _, _ := strings.Cut(first.File.Text[first.Start:], "\n")
	line := scan.Match{File: first.File, Start: first.Start, End: first.Start + len(text)}
	endings := map[int]int{}
	for i, at := range str.Re(inlineValue).FindAllStringIndex(text, -1) {
		endings[line.Start+at[1]] = i + 1
	}
	var open []string // with "" for a bracket that has no key
	for _, m := range line.Within(token) {
		key, value := strings.Trim(m.Group(1), `"'`), strings.TrimSpace(m.Group(3))
		if m.Group(2) != "" {
			value = m.Group(2)[1 : len(m.Group(2))-1]
		}
		switch {
		case m.Group(2)+m.Group(3) != "" && len(open) <= maxDepth:
			keys := slices.DeleteFunc(slices.Concat(above, open, []string{key}), func(key string) bool { return key == "" })
			settings = append(settings, Setting{Keys: keys, Value: value, At: m, nth: endings[m.End], isIndirect: endings[m.End] == 0})
		case str.HasSuffix(m.Group(0), "{", "["):
			open = append(open, key)
		case str.HasPrefix(m.Group(0), "}", "]") && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	return settings
}

func markAddresses(settings []Setting) {
	const address = `(?i)^(?:host|hostname|addr|address|url|uri|endpoint|dsn|driver|dbname|database)$`
	section := func(s Setting) string { return strings.Join(s.Keys[:len(s.Keys)-1], ".") }
	addressed := map[string]bool{}
	for _, s := range settings {
		if str.Is(address, s.Key()) {
			addressed[section(s)] = true
		}
	}
	for i, s := range settings {
		settings[i].besideAddress = addressed[section(s)]
	}
}
