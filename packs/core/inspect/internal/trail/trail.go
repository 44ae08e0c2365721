// Package trail works out the path that an expression in the source stands for.
package trail

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// A Trail is as much of a path as an expression in the source gives away.
type Trail struct {
	// parts are joined from the folder that the app runs in.
	parts []string
	// Cut is set when the rest is known only while the app runs.
	Cut bool
}

func (t Trail) String() string { return path.Join(t.parts...) }

// pathToken matches the next piece of an expression: a variable's read, a quoted text or a name.
const pathToken = `(?:process\.env\.|\b(?:[\w.:]*(?:[eE]nv\w*|environ)[\w.:]*|config(?:Service\.get\w*)?)[(\[]\s*["'])([A-Z][A-Z0-9_]+)["']?` +
	`|(?:\b[fr])?(?:"([^"]*)"|'([^']*)'|\x60([^\x60]*)\x60)|([A-Za-z_][\w.:]*)(!?\()?|(\|\||\?\?)`

// These match the words, and the calls, that add nothing to a path.
const (
	filler  = `^(?:new|await|parents?(?:\.parents?)*|default|as|string|os\.sep)$`
	joining = `(?i)join$|resolve$|path(?:buf::from|::new)?$|^str$|dirname$|printf$|format$|to_?string$`
)

// Of works out the path that an expression builds from literals, the place
// of its own file, variables, and names that are defined by more of the same.
func Of(p *project.Project, expression scan.Match, depth int) (t Trail) {
	text := expression.Group(0)
	for _, token := range expression.Within(pathToken) {
		literal, name := token.Group(2)+token.Group(3)+token.Group(4), token.Group(5)
		switch {
		case token.Group(7) != "" || name == "or":
			if len(t.parts) > 0 {
				return t
			}
			t.Cut = false // the default is what counts
		case t.Cut:
		case token.Group(1) != "":
			if value := HeldBy(p, p.Vars[token.Group(1)]); value != "" {
				t.parts = append(t.parts, value)
			}
		case name == "":
			addLiteral(p, &t, token, literal, depth)
		case name == "__dirname" || strings.HasPrefix(name, "import.meta."):
			t.parts = []string{runsFrom(p, expression.File)}
		case name == "__file__":
			further, _ := strconv.Atoi(str.Capture(`(?:parents\[|\) - )(\d)`, text))
			above := strings.Count(text, "dirname(") + strings.Count(text, ".parent") + further
			t.parts = []string{path.Join(p.Rel(expression.File.Path), strings.Repeat("../", above))}
		case str.Is(`cwd$|Getwd$|current_dir$`, name):
			t.parts = []string{"."}
		case str.Is(filler, name), token.Group(6) != "" && str.Is(joining, name):
		default:
			addNamed(p, &t, token, name, depth)
		}
	}
	if str.Is(`^[\w.]*dirname\(`, text) && !t.Cut && str.Is(`\w\.\w+$`, t.String()) {
		t.parts = []string{path.Dir(t.String())}
	}
	return t
}

// HeldBy returns the path that a variable will be given, or "" if it keeps its default.
func HeldBy(p *project.Project, v *project.Variable) string {
	switch {
	case v == nil || v.Defaulted:
		return ""
	case env.IsPlaceholder(v.Example):
		return env.UsualValue(p, v)
	}
	return v.Example
}

func addLiteral(p *project.Project, t *Trail, at scan.Match, literal string, depth int) {
	if opening := str.Re(`^\$?\{([\w.]+)(?:\(\))?\}`).FindStringSubmatch(literal); opening != nil {
		inside := scan.Match{File: at.File, Groups: opening[1:]}
		inside.Start, inside.End = at.Start+strings.Index(at.Group(0), "{")+1, at.Start+strings.Index(at.Group(0), "}")
		t.parts = append(t.parts, Of(p, inside, depth).parts...)
		if literal = literal[len(opening[0]):]; len(t.parts) == 0 {
			t.Cut = true
			return
		}
	}
	if end := strings.IndexAny(literal, "${%"); end >= 0 {
		literal, t.Cut = literal[:strings.LastIndexByte(literal[:end], '/')+1], true
	}
	if literal != "" {
		t.parts = append(t.parts, literal)
	}
}

func addNamed(p *project.Project, t *Trail, at scan.Match, name string, depth int) {
	const appRoot = `(?i)^(?:(?:app|project)_?)?(?:base|root|work|p?wd)_?(?:dir|path)?$|^dir$`
	last := name[strings.LastIndexAny(name, ".:")+1:]
	var defined Trail
	if definition := definitionOf(p, last, at); definition.OK() && depth > 0 {
		defined = Of(p, definition, depth-1)
	}
	switch {
	case len(defined.parts) == 0 && HeldBy(p, p.Vars[last]) != "":
		t.parts = append(t.parts, HeldBy(p, p.Vars[last]))
	case len(defined.parts) > 0:
		t.parts, t.Cut = append(t.parts, defined.parts...), defined.Cut
	case len(t.parts) == 0 && str.Is(appRoot, last) && str.Is(`^\s*[+,/]`, at.After()):
		t.parts = []string{"."}
	default:
		t.Cut = true
	}
}

// definitionOf returns what a name is given: in the file that uses it or, if it names a place, anywhere.
func definitionOf(p *project.Project, name string, use scan.Match) scan.Match {
	files := scan.Code{use.File}
	if str.Is(`(?i)\w.*(?:dir|directory|path|folder|root)$`, name) {
		files = append(files, p.Code...)
	}
	if len(name) < 3 {
		return scan.Match{}
	}
	for m := range files.All(name, `\b(\w+)["']?\]?(?:: *[\w<>&]+|, (?:_|err))? *(?::?=|:) *`) {
		isGiven := m.Group(1) == name && !strings.HasPrefix(m.After(), "=") // and not compared
		if isGiven && (m.File != use.File || m.End+len(m.After()) < use.Start || m.Start > use.End) && str.Is(`["'\x60(]|__dirname`, m.After()) {
			return m.Next(len(m.After()))
		}
	}
	return scan.Match{}
}

// runsFrom returns the folder, from the project's, that holds a source file once it is built.
func runsFrom(p *project.Project, source *scan.File) string {
	dir := path.Dir(p.Rel(source.Path))
	for word := range strings.FieldsSeq(strings.Join(p.Image.Start, " ")) {
		output, entry, _ := strings.Cut(strings.TrimPrefix(word, "./"), "/")
		if !slices.Contains([]string{"dist", "build", "lib", "out"}, output) || p.HasDir(output) {
			continue
		}
		top, rest, _ := strings.Cut(dir+"/", "/")
		if top != "." && !strings.HasPrefix(entry, top+"/") && len(p.Glob(strings.TrimSuffix(entry, ".js")+".[jt]s")) == 0 {
			return path.Join(output, rest) // the compiler leaves out the folder that holds every source
		}
		return path.Join(output, dir)
	}
	return dir
}

// FirstArgument returns the span after a match, up to the end of its argument or field.
func FirstArgument(m scan.Match) scan.Match {
	text, depth := m.Following(scan.LongestLine), 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[' || r == '{':
			depth++
		case (r == ')' || r == ']' || r == '}') && depth > 0:
			depth--
		case depth == 0 && (strings.ContainsRune(")]},;", r) || r == '\n' && strings.TrimSpace(text[:i]) != ""):
			return m.Next(i)
		}
	}
	return m.Next(0)
}

// Resolve says where a path literal (group 1) may lead, from the project's folder:
// beneath the literals joined before it, and beside its file if the line says so.
func Resolve(p *project.Project, m scan.Match) []string {
	var parts []string
	if joined := str.Capture(`(?:[jJ]oin|resolve)\(((?:[^()]|\(\))*)$`, m.Before()); joined != "" {
		for _, literal := range str.Re(`["']([\w./-]+)["']`).FindAllStringSubmatch(joined, -1) {
			parts = append(parts, literal[1])
		}
	}
	name := path.Join(append(parts, m.Group(1))...)
	if strings.Contains(m.Before(), "__dirname") {
		name = path.Join(runsFrom(p, m.File), name)
	} else if str.Is(`__file__|(?i:basedir)`, m.Before()) || strings.HasSuffix(m.File.Path, ".prisma") {
		above := max(strings.Count(m.Before(), "dirname(")+strings.Count(m.Before(), ".parent")-1, 0)
		name = path.Join(path.Dir(p.Rel(m.File.Path)), strings.Repeat("../", above), name)
	}
	if str.HasPrefix(name, "/", "..", "-") || !str.Is(`^[\w./-]+$`, name) {
		return nil
	}
	return []string{name}
}
