package golang

import (
	"path"
	"slices"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// stringFlag matches the declaration of a flag with no default: the variable that holds it (group 1 or 2), and its name.
const stringFlag = `(?:(\w+) +:?= +[\w.()]*\.StringP?\(|\.StringP?\(|\.StringVarP?\(&(?:\w+\.)*(\w+), *)"([\w-]+)", *(?:"\w?", *)?"", *(?:"[^"]*"\)|$)`

// passSettingsFlag tells a program which settings file to read, if it has a flag for that and no default.
func passSettingsFlag(p *project.Project) {
	const ofSettings = `^(?:config(?:[-_]?(?:[fF]ile|[pP]ath))?|conf|cfg|c|f)$`
	for flag := range p.Code.All(".String", stringFlag) {
		if str.Is(ofSettings, flag.Group(3)) && !str.Is(`(?i)dir|folder`, flag.Line()) && mustBeToldSettings(p) {
			p.Image.Start = append(p.Image.Start, "--"+flag.Group(3)+"="+program.FittestSettings(p))
			return
		}
	}
}

// mustBeToldSettings reports whether a program has a settings file that it neither finds nor does without.
func mustBeToldSettings(p *project.Project) bool {
	files := program.Settings(p)
	if len(files) == 0 {
		return false
	}
	searches := p.Code.Mentions("AddConfigPath(").OK()
	if dir := path.Dir(p.Rel(files[0].Path)); searches && dir != "." {
		return !p.Code.Mentions(path.Base(dir)+`"`).OK() && !p.Code.Mentions(path.Base(dir)+`/"`).OK() || !program.NamesSettings(p, files)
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
	for flag := range p.Code.All(".String", stringFlag) {
		if !str.Is(ofDatabase, flag.Group(3)) {
			continue
		}
		if slices.ContainsFunc(flag.File.All(`(\w+) == ""`), func(test scan.Match) bool {
			return test.Group(1) == flag.Group(1)+flag.Group(2) && str.Is(`Exit\(|Fatal|panic\(|return .*[eE]rr`, test.Block().Group(0))
		}) {
			p.Image.Start = append(p.Image.Start, "--"+flag.Group(3)+"=unused")
		}
	}
}
