package golang

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// A blankFlag is one that takes text and has no default.
type blankFlag struct {
	// holder is the variable that gets its value.
	name, holder string
	at           scan.Match
}

func blankFlags(p *project.Project) (flags []blankFlag) {
	const declared = `(?:(\w+) +:?= +[\w.()]*\.StringP?\(|\.StringP?\(|\.StringVarP?\(&(?:\w+\.)*(\w+), *)"([\w-]+)", *(?:"\w?", *)?"", *(?:"[^"]*"\)|$)`
	for m := range p.Code.All(".String", declared) {
		flags = append(flags, blankFlag{name: m.Group(3), holder: m.Group(1) + m.Group(2), at: m})
	}
	return flags
}

// settingsFlag finds the flag with no default that tells the program which settings file to read, if it must be told.
func settingsFlag(p *project.Project) (name string, at scan.Match) {
	const ofSettings = `^(?:config(?:[-_]?(?:[fF]ile|[pP]ath))?|conf|cfg|c|f)$`
	for _, flag := range blankFlags(p) {
		if str.Is(ofSettings, flag.name) && !str.Is(`(?i)dir|folder`, flag.at.Line()) && mustBeToldSettings(p) {
			return flag.name, flag.at
		}
	}
	for flag := range p.Code.All("StringFlag{|PathFlag{", `cli\.(?:String|Path)Flag\{`) {
		fields := flag.After()
		if fields == "" {
			fields = flag.Block().Group(0)
		}
		name, required := str.Capture(`\bName: *"([\w-]+)`, fields), str.Is(`Required: +true`, fields) && len(program.Settings(p)) > 0
		if str.Is(ofSettings, name) && !str.Is(`(?i)\bValue:|\bdir|folder`, fields) && (required || mustBeToldSettings(p)) {
			return name, flag
		}
	}
	return "", scan.Match{}
}

// passSettingsFlag gives the program that flag. It returns the flag instead if it belongs after a subcommand.
func passSettingsFlag(p *project.Project) (later []string) {
	name, at := settingsFlag(p)
	if name == "" {
		return nil
	}
	flag := "--" + name + "=" + program.FittestSettings(p)
	if slices.ContainsFunc(enclosing(at), func(opener scan.Match) bool { return strings.Contains(opener.Group(0), "cli.Command{") }) {
		return []string{flag}
	}
	p.Image.Start = append(p.Image.Start, flag)
	return nil
}

// mustBeToldSettings reports whether a program has a settings file that it neither finds nor does without.
func mustBeToldSettings(p *project.Project) bool {
	files := program.Settings(p)
	if len(files) == 0 {
		return false
	}
	searches := p.Code.Mentions("AddConfigPath(").OK()
	if dir := path.Dir(p.Rel(files[0].Path)); searches && dir != "." {
		namesFolder := p.Code.Mentions(path.Base(dir)+`"`).OK() || p.Code.Mentions(path.Base(dir)+`/"`).OK()
		return !namesFolder || !program.NamesSettings(p, files)
	}
	optional := !searches && p.Code.Find(`!= ""`, `^\tif \*?(?i:conf|cfg)\w* != "" \{`).OK()
	return !optional && !program.NamesSettings(p, files)
}

// passRequiredFlags fills the flags for a database's address that the program refuses to leave empty.
// Their values do not matter, as the driver is handed the real address.
func passRequiredFlags(p *project.Project) {
	const ofDatabase = `(?i)^(?:(?:db|database|pg|postgres|mysql|mongo)[-_]?(?:name|user\w*|pass\w*|host|dsn|ur[il])|dsn)$`
	if !p.Assumed("address") {
		return
	}
	for _, flag := range blankFlags(p) {
		if !str.Is(ofDatabase, flag.name) {
			continue
		}
		if slices.ContainsFunc(flag.at.File.All(`(\w+) == ""`), func(test scan.Match) bool {
			return test.Group(1) == flag.holder && str.Is(`Exit\(|Fatal|panic\(|return .*[eE]rr`, test.Block().Group(0))
		}) {
			p.Image.Start = append(p.Image.Start, "--"+flag.name+"=unused")
		}
	}
}
