package golang

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// These are the comment of an edit that has the app read its environment, and the fault of a Dockerfile without it.
const (
	whyEnvironment = "The app's settings come from the environment, not from a file."
	readsOnlyFile  = "leaves the app reading a file in place of its environment"
)

// findVariables finds the variables that settings libraries name after keys and fields, and which of all are needed.
func findVariables(p *project.Project) {
	program.FindIndirectReads(p)
	program.FindExpandedVariables(p)
	readEnvironmentToo(p)
	findViperKeys(p)
	findEnvconfigFields(p)
	requireTagged(p)
	requireRefused(p)
	readNearbyExamples(p)
	program.RequireParsedValues(p)
	requireOrigins(p)
	env.FindNeeds(p)
	if p.Framework == "gin" {
		p.Bake("GIN_MODE", "release")
	}
}

// requireTagged marks the variables whose fields are tagged as required, unless a default or a settings file fills them.
func requireTagged(p *project.Project) {
	for field := range p.Code.All("required", `\x60.*\b(?:env|envconfig|mapstructure):"([A-Z][A-Z0-9_]+)`) {
		v := p.Vars[env.TagPrefix(p, field)+field.Group(1)]
		key := str.Capture(`(?:yaml|toml|json):"(\w+)`, field.Line())
		isInFile := program.Sets(p, func(s program.Setting) bool { return s.Key() == key && s.Value != "" })
		if v == nil || str.Is(`efault|required[_:]"?(?:if|with|unless|false)`, field.Line()) || isInFile {
			continue
		}
		if v.Fallback == "" || !p.Uses("github.com/spf13/viper") {
			v.Strict, v.Bare, v.Defaulted, v.Fallback = true, true, false, ""
		}
	}
}

// requireOrigins is for middleware for CORS, which panics at an empty origin.
func requireOrigins(p *project.Project) {
	if !p.Uses("github.com/gin-contrib/cors", "github.com/gofiber/fiber/v2/middleware/cors") {
		return
	}
	for name, v := range p.Vars {
		if str.Is(`ORIGINS?$|^(?:CLIENT|FRONT_?END)_URL$`, name) && v.Bare && !v.Defaulted {
			v.Strict = true
		}
	}
}

// readNearbyExamples reads a .env.example that lies beside the code that loads it.
func readNearbyExamples(p *project.Project) {
	for _, f := range p.Code.Where(func(f *scan.File) bool { return strings.Contains(f.Text, `.env"`) || strings.Contains(f.Text, "otenv") }) {
		for _, m := range p.Repo.At(path.Dir(f.Path)).File(".env.example", ".env.sample").All(env.Assignment) {
			env.NoteExample(p, m.Group(1), m, env.AssignedValue(m))
		}
	}
}

// requireRefused marks the variables whose zero value the program refuses: as a field of its
// settings, or as MAILER_API_KEY is where the file mailer.go refuses an empty apiKey.
func requireRefused(p *project.Project) {
	const refusal = `^\s*(?:return .*(?:errors\.New|Errorf|Err[A-Z])|\w+\.Fatal|panic)`
	var fields, names []string
	for test := range p.Code.All(` == "" | == 0 | <= 0 `, `^\tif [^&]*\{$`) {
		if !str.Is(refusal, test.Following(200)) {
			continue
		}
		for _, zero := range test.Within(`(\.?)(\w+) (?:== ""|[=<]= 0)`) {
			if zero.Group(1) == "" {
				names = append(names, str.Capitals(strings.TrimSuffix(path.Base(test.File.Path), ".go")+"_"+zero.Group(2)))
			} else if str.Is(`(?i)conf|env|setting`, test.File.Path) {
				fields = append(fields, zero.Group(2))
			}
		}
	}
	for name, v := range p.Vars {
		isField := v.At.OK() && !v.Defaulted && slices.Contains(fields, str.Capture(`^\s*(?:\w+\.)*(\w+)`, v.At.Before()))
		if isField || v.Fallback == "" && slices.Contains(names, name) {
			v.Strict, v.Tested = true, false
		}
	}
}

// readEnvironmentToo is for a program that reads its .env file into a map, and so would never see a variable.
func readEnvironmentToo(p *project.Project) {
	const read = "godotenv.Read("
	for call := range p.Code.All(read, `godotenv\.Read\(`) {
		addFile(p, call.File, "with_environment.go", `import ("os"; "strings")`,
			"func withEnvironment(map[string]string, error) (map[string]string, error) {",
			"  values := map[string]string{}",
			`  for _, pair := range os.Environ() { parts := strings.SplitN(pair, "=", 2); values[parts[0]] = parts[1] }`,
			"  return values, nil", "}")
		p.Rewrite(call.File, whyEnvironment,
			`s/godotenv\.Read`+program.InBrackets+`/withEnvironment(&)/g`)
		p.Assume("settings", "%s reads only a .env file. The Dockerfile has it read the environment; better, change it in the source.", scan.Place(call))
		p.NeedsOurImage = readsOnlyFile
		for key := range p.Code.All(`["`, `(?i:env\w*|conf\w*|cfg)\["([A-Z][A-Z0-9_]+)"`) {
			env.NoteRead(p, key.Group(1), key)
		}
	}
}
