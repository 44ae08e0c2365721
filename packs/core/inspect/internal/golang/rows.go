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
		if i := slices.IndexFunc(inserts, leavesDefault); i >= 0 {
			passOverClashes(p, inserts[i])
		}
		p.Rewrite(f, "", guard)
		p.Assume("migrate", "%s would add its rows at each start. The Dockerfile has them added once; better, move them to a migration.", scan.Place(first))
		p.NeedsOurImage = "seeds the database again at each start"
	}
}

// passOverClashes is for the statements that cannot be guarded. They add again only the rows that no unique key refuses.
func passOverClashes(p *project.Project, first scan.Match) {
	script := `s/\x02(` + allRows + `)/\1 ON CONFLICT DO NOTHING/Ig`
	if p.Database() == plan.MySQL {
		script = `s/\x02insert/INSERT IGNORE/Ig`
	}
	p.Rewrite(first.File, "", script+`; s/\x02//g`)
	p.Assume("migrate", "%s still adds its rows at each start, unless a unique key refuses them; move them to a migration.", scan.Place(first))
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
			emptied := emptiedBy(p, script)
			inserts = append(inserts, slices.DeleteFunc(script.Within(`(?i)`+allRows+`(?:;|\z)`), func(m scan.Match) bool {
				return emptied["cascade"] || emptied[strings.ToLower(str.Capture(`(?i)into\s+`+tables.TableName, m.Group(0)))]
			})...)
		}
	}
	return slices.DeleteFunc(inserts, func(m scan.Match) bool {
		return !str.Is(`^(?i)`+inserting, m.Group(0)) || strings.Contains(m.Before(), "--") || isInRoutine(m)
	})
}

// emptiedBy returns the words of a script's statements that take rows away. Their tables must be filled each time.
func emptiedBy(p *project.Project, script scan.Match) map[string]bool {
	words, statements := map[string]bool{}, script.Within(`(?i)\b(?:delete\s+from|truncate|(drop table ))[^;]*`)
	for _, statement := range statements[:min(len(statements), scan.MaxFollowed)] {
		if isDisarmed := statement.Group(1) != "" && startsAfresh(p, statement); !isDisarmed {
			for _, word := range statement.Within(`\w+`) {
				words[strings.ToLower(word.Group(0))] = true
			}
		}
	}
	return words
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

// leavesDefault is true of rows that leave a value to its default, and so cannot be written as a SELECT.
func leavesDefault(insert scan.Match) bool {
	return str.Is(`(?i)\bdefault\s*[,)]`, str.Re(sqlText).ReplaceAllString(insert.Group(0), ""))
}

// markOf is a sed command that puts a statement's number before it, or another mark if it cannot be guarded.
func markOf(insert scan.Match) string {
	mark := fmt.Sprintf(`\x01%d `, crc32.ChecksumIEEE([]byte(insert.Group(0))))
	if leavesDefault(insert) {
		mark = `\x02`
	}
	nth := len(str.Re(`(?i)`+inserting).FindAllString(insert.Before(), -1)) + 1
	return fmt.Sprintf(`%ds/%s/%s&/I%d`, insert.LineNumber(), inserting, mark, nth)
}
