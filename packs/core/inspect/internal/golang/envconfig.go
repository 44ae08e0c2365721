package golang

import (
	"cmp"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
)

// findEnvconfigFields reads the structs that envconfig fills, whose fields need no name in a tag.
func findEnvconfigFields(p *project.Project) {
	const fills = `envconfig\.(?:Must)?Process\((?:"(\w*)"|(?:\w+\.)?(\w+)), *&?((?:\w+\.)*\w+)`
	for _, call := range scan.AtMost(scan.MaxFollowed, p.Code.All("envconfig.", fills)) {
		delete(p.Vars, call.Group(1)) // a prefix, though it looks like a read
		if !tables.IsUsed(p, call) {
			continue
		}
		prefix := call.Group(1)
		if constant := call.Group(2); constant != "" {
			prefix = p.Code.Find(constant+" ", `= "(\w*)"`).Group(1)
		}
		filled := scan.Either(structOf(p, call.File, call.Group(3)), call.File.Find(`type \w+ struct \{`))
		if filled.OK() {
			noteFields(p, filled.Block(), strings.ToUpper(prefix), 3)
		}
	}
}

// structOf finds the declaration of the struct that a variable or field of a file holds.
func structOf(p *project.Project, in *scan.File, expression string) scan.Match {
	name := expression[strings.LastIndex(expression, ".")+1:]
	for _, files := range []scan.Code{{in}, p.Code} {
		for _, m := range scan.AtMost(scan.MaxFollowed, files.Starting(name+" ", `\w+(?: +\*?| +:?= (?:&|new\()?)((?:\w+\.)?\w+)`)) {
			if m.Group(1) == "struct" {
				return m
			}
			if declared := structNamed(p, m.File, m.Group(1)); declared.OK() && !str.Is(`\w$`, m.Before()) {
				return declared
			}
		}
	}
	return scan.Match{}
}

// noteFields notes a variable for each field of a struct and of the structs in it.
func noteFields(p *project.Project, body scan.Match, prefix string, depth int) {
	fields := body.Within(`(?m)^(\t+)([A-Z]\w*)(?: +\*?([\w.\[\]]+))?(.*)`)
	for _, field := range fields {
		name, kind, tag := field.Group(2), cmp.Or(field.Group(3), field.Group(2)), field.Group(4)
		if field.Group(1) != fields[0].Group(1) || strings.Contains(tag, `ignored:"true"`) {
			continue
		}
		if strings.Contains(tag, "split_words") {
			name = str.Re(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`).ReplaceAllString(name, "$1${3}_$2$4")
		}
		tagged := str.Capture(`envconfig:"(\w+)`, tag)
		name = strings.ToUpper(strings.TrimPrefix(prefix+"_"+cmp.Or(tagged, name), "_"))
		inner := structNamed(p, field.File, kind)
		switch fallback := str.Capture(`default:"([^"]*)`, tag); {
		case kind != "struct" && !inner.OK():
			required := strings.Contains(tag, `required:"true"`) && fallback == ""
			if tagged == "" || tagged != strings.ToUpper(tagged) { // a name in capitals was found with the other tags
				env.NoteValue(p, name, field, fallback, !required, required)
			}
		case depth == 0:
		case kind == "struct":
			noteFields(p, field.Block(), name, depth-1)
		case field.Group(3) == "": // embedded
			noteFields(p, inner.Block(), prefix, depth-1)
		default:
			noteFields(p, inner.Block(), name, depth-1)
		}
	}
}
