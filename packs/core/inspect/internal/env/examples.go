package env

import (
	"cmp"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

const (
	// exampleFile matches the name of a file that each developer copies to .env.
	exampleFile = `(?i)^[._]?(?:\w+\.)?env[._-](?:\w+\.)?(?:example|sample|template|dist|defaults)|` +
		`^\.?(?:\w+[._-])?(?:example|sample|template)[._-]env$`
	// Assignment matches NAME=value; the value is whichever later group matched.
	Assignment = `(?m)^[ \t]*(?:(?:\$ )?export[ \t]+|set )?([A-Za-z_][\w.]*)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(.*))`
)

// AssignedValue is the value in a match of Assignment, without its comment.
func AssignedValue(m scan.Match) string {
	return cmp.Or(m.Group(2), m.Group(3), strings.TrimSpace(str.Re(`(?:^|\s)#.*|\s//.*`).ReplaceAllString(m.Group(4), "")))
}

// readExamples reads .env.example and its kin. One above the project's folder
// may describe other services too, so it only adds to variables already known.
func readExamples(p *project.Project) {
	takesAll := p.Uses("yargs") && p.Code.Holding("yargs").Mentions(".env(").OK()
	for _, at := range dotEnvFolders(p) {
		own := describesAlone(at, p)
		for _, name := range at.Entries() {
			if !isExampleFile(name) {
				continue
			}
			for _, m := range at.File(name).All(Assignment) {
				if variable := exampleName(p, m, takesAll && own); own || p.Vars[variable] != nil {
					NoteExample(p, variable, m, AssignedValue(m))
				}
			}
		}
	}
}

// dotEnvFolders lists where a project's .env file may be.
func dotEnvFolders(p *project.Project) []scan.Folder {
	places := p.Upward()
	for dir := range strings.FieldsSeq("config config/env config/environment config/environments src src/config env envs") {
		if !p.Repo.Roots[p.Join(dir)] {
			places = append(places, p.Sub(dir))
		}
	}
	return places
}

// describesAlone reports whether the settings in a folder are for no other project.
func describesAlone(at scan.Folder, p *project.Project) bool {
	return p.Contains(at.Path) || at.Path == p.Image.Context || len(p.Repo.Roots) == 1
}

func isExampleFile(name string) bool {
	return strings.Contains(strings.ToLower(name), "env") && str.Is(exampleFile, name) &&
		!str.Is(str.Test, name) && !str.HasSuffix(name, ".js", ".ts", ".py")
}

// exampleName is the variable that a line of an example sets. yargs takes all that
// there are, in any letter case, so the example is the only sign that one is read.
func exampleName(p *project.Project, line scan.Match, takesAll bool) string {
	if !takesAll {
		return line.Group(1)
	}
	name := str.Capitals(line.Group(1))
	NoteValue(p, name, line, "", AssignedValue(line) == "", false)
	return name
}

// NoteExample records a line of .env.example. The first value of a name counts.
func NoteExample(p *project.Project, name string, at scan.Match, value string) {
	if p.Vars[name] == nil && len(p.Vars) < MaxVariables {
		// A name that the code spells out is read, though in some way of its own.
		if use := spelledOut(p, name); use.OK() {
			NoteValue(p, name, use, "", str.Is(`(?i)default`, use.Line()), false)
		}
	}
	if strings.ReplaceAll(value, " ", "_") == name { // it only repeats the name
		value = "<" + value + ">"
	}
	v := p.NoteVariable(name, at)
	v.Example, v.Listed, v.Copied = cmp.Or(v.Example, expanded(p, value)), true, true
	if str.Is(EngineSwitch, v.Name) {
		v.Choices = append(v.Choices, value)
	}
}

// spelledOut finds a line of code with a name that is not just a part of a longer one.
func spelledOut(p *project.Project, name string) scan.Match {
	isName := func(word scan.Match) bool {
		rest, found := strings.CutPrefix(word.File.Text[word.Start:], name)
		return found && !str.Is(`^\w`, rest)
	}
	for line := range p.Code.All(name, `^.+`) {
		if slices.ContainsFunc(line.Within(`\w+`), isName) {
			return line
		}
	}
	return scan.Match{}
}

// expanded fills in ${NAME} from earlier examples, but never from a secret's.
func expanded(p *project.Project, value string) string {
	return str.Re(`\$\{\w+\}`).ReplaceAllStringFunc(value, func(reference string) string {
		if v := p.Vars[strings.Trim(reference, "${}")]; v != nil && v.Example != "" && len(v.Example) < 200 && !IsSecret(v) {
			return v.Example
		}
		return reference
	})
}

// IsPlaceholder is true of an example that only says what to write there.
func IsPlaceholder(example string) bool {
	const (
		reference = `\$[{(]|^\$\w+$`
		bracketed = `<[^@]*>|^\{\{|^\{\w+\}$|^\[[a-z _]+\]$|^__\w+__$`
		blotted   = `xxx|\*\*\*|^\.\.\.$|^0{8}-[0-]+$`
		advice    = `^your|[/_ -]your[_ -]|^(?:change|replace)[_ -]?(?:me|this)|[_ -]here$|^(?:required|todo)$`
	)
	return example == "" || str.Is(`(?i)`+reference+`|`+bracketed+`|`+blotted+`|`+advice, example)
}

// readComposeEnvironment takes Compose's values as examples.
func readComposeEnvironment(p *project.Project) {
	for _, s := range p.Composed() {
		for name, value := range s.Environment {
			if str.Is(`^[A-Za-z_]\w*$`, name) {
				v := p.NoteVariable(name, s.At)
				if value = str.Re(`\$\{\w+:?-([^}]*)\}`).ReplaceAllString(value, "$1"); !str.Is(`^\$\{?\w+(?::?\?.*)?\}?$`, value) {
					v.Example = cmp.Or(v.Example, value)
				}
				v.Listed = true
			}
		}
	}
}
