package tables

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/plan"
)

// FindExtensions lists the Postgres extensions that the app's tables use and that its author created by hand.
func FindExtensions(p *project.Project) {
	if !p.Requires(plan.Postgres) || p.Uses("typeorm") { // which creates its own
		return
	}
	schema := p.Code.Holding("uuid_generate_v", "_trgm_ops", "citext", "CITEXT")
	creating := p.Code.Holding("EXTENSION", "extension", "Extension(")
	read := 0
	for _, name := range p.Tree() {
		if strings.HasSuffix(name, ".sql") && strings.Contains(name, "migrat") && read < scan.MaxFollowed && !p.SkipsHistory {
			schema, creating, read = append(schema, p.Repo.Read(name)), append(creating, p.Repo.Read(name)), read+1
		}
	}
	if creating.Find("EXTENSION|extension|Extension(", `(?i:create extension|(?:enable|create)_?extension)|(?:Trigram|CIText)Extension\(`).OK() {
		return
	}
	for _, sign := range [][2]string{{"uuid_generate_v", "uuid-ossp"}, {"_trgm_ops", "pg_trgm"}, {" citext", "citext"}, {"CITEXT", "citext"}} {
		if at := schema.Mentions(sign[0]); at.OK() && !slices.Contains(p.Extensions, sign[1]) {
			p.Extensions = append(p.Extensions, sign[1])
			p.Note(at, "uses the extension %s", sign[1])
		}
	}
}

// missingExtensions returns the statements that add the extensions of Postgres which SQL files use and do not add.
func missingExtensions(files scan.Code) string {
	var statements []string
	creating := scan.AtMost(maxSQLFiles, files.All("EXTENSION|extension", `^.`))
	for _, extension := range []struct{ name, signs string }{
		{"citext", " citext| CITEXT"}, {"uuid-ossp", "uuid_generate_v"}, {"pgcrypto", "gen_salt("}, {"pg_trgm", "_trgm_ops"},
	} {
		adds := func(m scan.Match) bool { return strings.Contains(strings.ToLower(m.Line()), extension.name) }
		if !slices.ContainsFunc(creating, adds) && files.Find(extension.signs, `^.`).OK() {
			statements = append(statements, `CREATE EXTENSION IF NOT EXISTS "`+extension.name+`";`)
		}
	}
	return strings.Join(statements, " ")
}
