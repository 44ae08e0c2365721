package tables

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// changelogs returns the files, other than SQL, from which Liquibase may fill the tables.
func changelogs(p *project.Project) (files scan.Code) {
	if !p.Uses("liquibase*", "spring-boot-starter-liquibase", "quarkus-liquibase", "micronaut-liquibase", "dropwizard-migrations") {
		return nil
	}
	for _, name := range p.Tree() {
		fits := str.HasSuffix(name, ".xml", ".yml", ".yaml", ".json", ".csv") && isAppliedByApp(p, name) && ReachesBuild(p, name)
		if fits && len(files) < scan.MaxSourceFiles {
			files = append(files, p.Repo.Read(name))
		}
	}
	logs := files.Holding("databaseChangeLog")
	return append(logs, files.Where(func(f *scan.File) bool {
		return strings.HasSuffix(f.Path, ".csv") && logs.Mentions(path.Base(f.Path)).OK()
	})...)
}

// lockChangelogs returns a step for each of those files that gives a column for passwords a value.
func lockChangelogs(p *project.Project, files scan.Code) (steps []plan.Step) {
	for _, f := range files.Holding("pass", "Pass", "PASS", "pwd", "PWD") {
		if at, script := columnValues(p, f); at.OK() {
			assumeLocked(p, at)
			steps = append(steps, locking(script, "./"+p.Context().Rel(f.Path)))
		}
	}
	// A CSV file may hold people's records, so only its path is known.
	var unread []string
	for _, f := range files.Where(func(f *scan.File) bool { return f.Err != nil }) {
		unread = append(unread, "./"+p.Context().Rel(f.Path))
		if str.Is(`(?i)user|account|admin|member`, path.Base(f.Path)) {
			p.Assume("migrate", "%s may add accounts. Their bcrypt and Argon2 hashes are locked; change any other password before you open the app to others.", f.Path)
		}
	}
	if len(unread) > 0 {
		steps = append(steps, locking(lockHashes, unread...))
	}
	return steps
}

// columnValues finds a password in XML, YAML or JSON, and the sed script that has the database draw each instead.
// It leaves the hashes and ${properties}, which begin with a dollar sign.
func columnValues(p *project.Project, f *scan.File) (first scan.Match, script string) {
	// For Go and for sed. Each is one group, or with its value two.
	const (
		is      = `["\x27]? *[:=] *`
		opening = `column["\x27]?[:{[:space:]]+["\x27]?`
		between = `["\x27]?,?\s+["\x27]?`
		typed   = `(type` + is + `["\x27]?[[:alnum:]()]+` + between + `)?`
		text    = `("[^"$][^"]*"|\x27[^\x27$][^\x27]*\x27|[^"\x27$[:space:]][^,}\r\n]*)`
	)
	var commands []string
	for _, m := range f.All(opening + `(?:value` + is + text + between + `)?name` + is + `["\x27]?(\w+)`) {
		named, computed := `name`+is+`["\x27]?`+m.Group(2), `"`+randomText(p)+`"`
		pattern, with := `(`+opening+named+between+typed+`value)(`+is+`)`+text, `\1Computed\3`+computed
		if m.Group(1) != "" {
			pattern, with = `(`+opening+`value)(`+is+`)`+text+`(`+between+named+`\b)`, `\1Computed\2`+computed+`\4`
		}
		command := "s/" + pattern + "/" + with + "/g"
		if passwordColumn("", m.Group(2)) == 0 && !slices.Contains(commands, command) && str.Is(`^`+pattern, m.Group(0)+m.Following(scan.LongestLine)) {
			first, commands = scan.Either(first, m), append(commands, command)
		}
	}
	for _, m := range f.All(`<column name="(\w+)"\s*>\s*[^<$\s][^<]*</column>`) { // XML may give the value as the element's text
		command := `s#(<column name="` + m.Group(1) + `")\s*>\s*[^<$[:space:]][^<]*</column>#\1 valueComputed="` + randomText(p) + `"/>#g`
		if passwordColumn("", m.Group(1)) == 0 && !slices.Contains(commands, command) {
			first, commands = scan.Either(first, m), append(commands, command)
		}
	}
	return first, `:all; $!{N; b all}; ` + strings.Join(commands, "; ")
}
