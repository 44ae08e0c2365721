package golang

import (
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
	"kickstart/packs/plan"
)

// These match, for Go and for sed -zE alike, the parts of an INSERT that spells out its rows.
const (
	inserting  = `\binsert\s+into\b`
	insertHead = `insert\s[^(;]*(\([^()]*\)\s*)?`
	sqlText    = `\x27[^\x27]*\x27`
	rowValues  = `([^()\x27]|` + sqlText + `|\(([^()\x27]|` + sqlText + `|` + program.InBrackets + `)*\))*`
	sqlGap     = `(\s|--[^\n]*\n)*`
	sqlRow     = sqlGap + `\(` + rowValues + `\)` + sqlGap
	allRows    = insertHead + `values?` + sqlRow + `(,` + sqlRow + `)*`
)

// maxRows bounds the statements of a file, and the rows of each, that the build rewrites.
const maxRows = 1000

// schemasRun lists the SQL files that the program runs whole at each start, and those of its own files that hold a schema.
func schemasRun(p *project.Project) (files scan.Code) {
	const history = `(?i)goose|gormigrate|\+migrate|user_version|schema_(?:version|migrations)`
	for _, f := range tables.SQLSources(p.Folder) {
		if isRunAtStart(p, f) {
			files = append(files, f)
		}
	}
	files = append(files, p.Code.Holding("CREATE TABLE", "create table", "Create Table", "Create table")...)
	return files.Where(func(f *scan.File) bool { return !str.Is(history, f.Text) && !str.Is(numbered, "/"+f.Path) })
}

// isRunAtStart reports whether the program carries a SQL file, or names it in a constant or in code that main comes to unasked.
func isRunAtStart(p *project.Project, script *scan.File) bool {
	name := path.Base(script.Path)
	if scan.IsAside(path.Dir(p.Rel(script.Path))) || str.Is(backwards+`|drop|reset`, name) || !tables.ReachesBuild(p, script.Path) {
		return false
	}
	var lines []scan.Match
	for _, f := range p.Code {
		lines = append(lines, f.LinesWith([]string{name})...)
	}
	return slices.ContainsFunc(lines[:min(len(lines), program.MaxHelpers)], func(line scan.Match) bool {
		return strings.HasPrefix(line.Line(), "//go:embed ") || !line.Commented() && (!isInFunction(line) || runsAtStart(p, line, 3))
	})
}

// addRowsOnce is for a program that runs a schema with rows in it at each start. Each INSERT adds its rows
// only while the table seeded_rows lacks the number of that statement.
func addRowsOnce(p *project.Project) {
	const (
		unseeded = ` WHERE NOT EXISTS (SELECT 1 FROM seeded_rows WHERE id = \1)`
		firstRow = `\x01([0-9]+) (` + insertHead + `)values?` + sqlGap + `\((` + rowValues + `)\)`
		guard    = `s/\x01/CREATE TABLE IF NOT EXISTS seeded_rows (id bigint PRIMARY KEY); &/g; ` +
			`:row; s/` + firstRow + sqlGap + `,/\2 SELECT \5` + unseeded + `; \x01\1 \2VALUES/Ig; t row; ` +
			`s/` + firstRow + `/\2 SELECT \5` + unseeded + `; INSERT INTO seeded_rows SELECT \1` + unseeded + `/Ig; s/\x01[0-9]+ //g`
	)
	for _, f := range schemasRun(p) {
		inserts := repeatedInserts(p, f)
		if len(inserts) == 0 {
			continue
		}
		first := inserts[0]
		if len(inserts) > maxRows || slices.ContainsFunc(inserts, func(m scan.Match) bool { return strings.Count(m.Group(0), "(") > maxRows }) {
			p.Assume("migrate", "%s adds its rows at each start, and they are too many to guard; move them to a migration.", scan.Place(first))
			continue
		}
		var marks []string
		for _, insert := range inserts {
			marks = append(marks, markOf(insert))
		}
		const why = "The app runs this at each start, so its rows are added only the first time."
		p.Edit(f, why, "-E '"+strings.Join(marks, "; ")+"'")
		if str.HasAny(strings.Join(marks, ""), `\x02`) {
			p.Rewrite(f, "", `s/\x02`+allRows+`/SELECT 1/Ig`)
		}
		p.Rewrite(f, "", guard)
		p.Assume("migrate", "%s would add its rows at each start. The Dockerfile has them added once; better, move them to a migration.", scan.Place(first))
		p.NeedsOurImage = "seeds the database again at each start"
	}
}

// repeatedInserts lists the statements that spell out rows and do not look for them first, in a schema that is written to be run again.
func repeatedInserts(p *project.Project, f *scan.File) (inserts []scan.Match) {
	const rerun = `(?i)create table if not exists|drop table`
	scripts := []scan.Match{{File: f, End: len(f.Text), Groups: []string{f.Text}}}
	if strings.HasSuffix(f.Path, ".go") {
		scripts = f.All(`\x60[^\x60]*\x60`)
		for i := range scripts {
			scripts[i].End--
		}
	}
	for _, script := range scripts {
		// MySQL takes one statement at a time, unless the app already sends it more.
		if str.Is(rerun, script.Group(0)) || isSeed(script) && p.Database() != plan.MySQL && str.Is(rerun, f.Text) {
			inserts = append(inserts, script.Within(`(?i)`+allRows+`(?:;|\z)`)...)
		}
	}
	return slices.DeleteFunc(inserts, func(m scan.Match) bool {
		return !str.Is(`^(?i)`+inserting, m.Group(0)) || strings.Contains(m.Before(), "--") || isInRoutine(m)
	})
}

// isSeed is true of a constant that is named for rows, and has no place for the program to fill.
func isSeed(script scan.Match) bool {
	const named, placeholder = `(?i)^\s*(?:const |var )?\w*(?:seed|sample|demo|initial|data)\w* += $`, `[(,]\s*\x27?[$?%:@]`
	return str.Is(named, script.Before()) && !isInFunction(script) && !str.Is(placeholder, script.Group(0))
}

// isInRoutine reports whether a statement is part of a trigger or a function, and so does not run with its script.
func isInRoutine(statement scan.Match) bool {
	above := strings.ToUpper(statement.File.Text[max(0, statement.Start-4000):statement.Start])
	return str.Is(`\b(?:TRIGGER|FUNCTION|PROCEDURE|DO|RULE)\b`, above[max(0, strings.LastIndex(above, "\nEND"), strings.LastIndex(above, "CREATE TABLE")):])
}

// markOf is a sed command that puts a statement's number before it. Rows that leave a value to its default
// cannot be written as a SELECT, so they get the mark of what is left out.
func markOf(insert scan.Match) string {
	mark := fmt.Sprintf(`\x01%d `, crc32.ChecksumIEEE([]byte(insert.Group(0))))
	if str.Is(`(?i)\bdefault\s*[,)]`, str.Re(sqlText).ReplaceAllString(insert.Group(0), "")) {
		mark = `\x02`
	}
	nth := len(str.Re(`(?i)`+inserting).FindAllString(insert.Before(), -1)) + 1
	return fmt.Sprintf(`%ds/%s/%s&/I%d`, insert.LineNumber(), inserting, mark, nth)
}
