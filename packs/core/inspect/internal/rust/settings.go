package rust

import (
	"cmp"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

func findVariables(p *project.Project) {
	program.FindIndirectReads(p)
	program.FindExpandedVariables(p)
	judgeReads(p)
	findClapVariables(p)
	findEnvyVariables(p)
	findConfigVariables(p)
	readCargoVariables(p)
	program.RequireParsedValues(p)
}

// readCargoVariables takes as examples the values that cargo run gives the program.
func readCargoVariables(p *project.Project) {
	section := p.Context().File(".cargo/config.toml", ".cargo/config").Find(`(?ms)^\[env\].*?(?:^\[|\z)`)
	for _, m := range section.Within(env.Assignment) {
		if p.Vars[m.Group(1)] != nil && !strings.HasPrefix(env.AssignedValue(m), "{") {
			env.NoteExample(p, m.Group(1), m, env.AssignedValue(m))
		}
	}
}

// findClapVariables reads the fields of a clap struct that come from the environment.
func findClapVariables(p *project.Project) {
	for m := range p.Code.All("#[clap(|#[arg(", `#\[(?:clap|arg)\(.*\benv\s*[,)].*`) {
		if field := str.Re(`^\s*(?:pub )?(\w+): (\w+)`).FindStringSubmatch(m.Following(200)); field != nil {
			optional := field[2] == "Option" || field[2] == "bool" || strings.Contains(m.Group(0), "default_value")
			env.NoteValue(p, strings.ToUpper(field[1]), m, str.Capture(`default_value\w* = "?([^",)]*)`, m.Group(0)), optional, !optional)
		}
	}
}

// findEnvyVariables reads the struct that envy fills, in the file that calls it.
func findEnvyVariables(p *project.Project) {
	if call := p.Code.Find("envy::", `envy::(?:from_env|prefixed\("(\w+)")`); call.OK() {
		noteFields(p, call.File.Find(`(?s)Deserialize.*?struct (\w+) \{`).Group(1), call.Group(1), "_", 1)
	}
}

// findConfigVariables reads the structs that the config crate fills from the environment alone.
func findConfigVariables(p *project.Project) {
	source := p.Code.Find("Environment::", `Environment::(?:with_prefix\("(\w+)"|default|new)`)
	if !source.OK() || len(program.Settings(p)) > 0 {
		return
	}
	separator := source.File.Find(`\.separator\("(_+)"`).Group(1)
	prefix := source.Group(1)
	if prefix != "" {
		prefix += cmp.Or(source.File.Find(`prefix_separator\("(_+)"`).Group(1), separator, "_")
	}
	nested := source.File.Find(`(?m)^\s*pub \w+: [\w:]*(?:Config|Settings),?$`).OK()
	if separator == "" && nested && prefix == "" {
		separator = "__"
		p.Patch(source.File, "A shell or a secret store cannot name a variable with a dot in it.", `s/\.separator("\.")//; s/Environment::\(new\|default\)()/&.separator("__")/`)
		p.Assume("settings", "%s reads nested settings from variables with dots in their names. The Dockerfile has it use __ instead.", scan.Place(source))
	}
	filled := source.File.Find(`(?:Result<|deserialize::<|: |impl )((?:App)?(?:Config|Settings|Configuration))\b`)
	noteFields(p, filled.Group(1), strings.ToUpper(prefix), separator, 3)
}

// noteFields notes a variable for each field of a struct and of the structs in it, and reports whether it was found.
func noteFields(p *project.Project, name, prefix, separator string, depth int) bool {
	declared := p.Code.Find("struct "+name+" {", `struct \w+ \{`)
	if !declared.OK() || depth == 0 {
		return false
	}
	for _, field := range declared.Block().Within(`(serde\(default.*\s*)?(?:pub )?(\w+): ([\w:]+)`) {
		variable, kind := prefix+strings.ToUpper(field.Group(2)), field.Group(3)
		switch optional := field.Group(1) != "" || kind == "Option" || p.Code.Mentions(field.Group(2)+`", `).OK(); {
		case kind == "deadpool_postgres::Config":
			for part := range strings.FieldsSeq("HOST PORT USER PASSWORD DBNAME") {
				env.NoteValue(p, variable+separator+part, field, "", false, true)
			}
		case !noteFields(p, kind, variable+separator, separator, depth-1):
			env.NoteValue(p, variable, field, "", optional, !optional)
		}
	}
	return true
}

// judgeReads tells needed variables from optional ones by what is done with the Result of reading them.
func judgeReads(p *project.Project) {
	const (
		mapped    = `^"?\)\s*(?:\.map\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*)?`
		forgiving = mapped + `\.(?:ok\(|is_ok|is_err|unwrap_or|map_or|or_else|or\()`
	)
	for _, v := range p.Vars {
		if len(v.Reads) == 0 || v.Defaulted || v.Declared || !strings.Contains(v.Reads[0].Line(), "var(") {
			continue
		}
		handling, _, _ := strings.Cut(v.Reads[0].Following(400), ";")
		handling, _, _ = strings.Cut(handling, "var(")
		switch {
		case strings.Contains(handling, "panic!") && !strings.Contains(handling, "NotPresent"):
			v.Strict = true
		case str.Is(`\b(?:match|if let)\b`, v.Reads[0].Before()), str.Is(forgiving, handling):
			v.Strict, v.Bare, v.Defaulted = false, false, true
		case str.Is(mapped+`(?:\?|\.(?:map_err|context|with_context|wrap_err))`, handling):
			v.Strict = true
		}
	}
}
