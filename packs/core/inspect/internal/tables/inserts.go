package tables

import (
	"cmp"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// These match, for Go and for Perl alike and in any letter case, the names of columns and tables.
const (
	hashed       = `(?:_?(?:hash|digest))?\b`
	passwordName = `^\W*\w*(?:password|passwd|pwd)` + hashed
	// A pass may as well be a ticket or a grade, so it counts only among accounts.
	shortName  = `^\W*(?:\w*_|u|user|admin|login)?pass` + hashed
	ofAccounts = `user|mail|login|admin|account|customer|member|staff|employee`
	flagName   = `^\W*(?:is|has|use)_?pass|must|need|requir|force|change|reset|allow|expir`
)

// passwordColumn finds the column that holds a password or its hash among a table's, which have commas between them. It is -1 if none does.
func passwordColumn(table, columns string) int {
	names := strings.Split(columns, ",")
	holding := func(pattern string) int {
		return slices.IndexFunc(names, func(name string) bool { return str.Is(`(?i)`+pattern, name) && !str.Is(`(?i)`+flagName, name) })
	}
	if column := holding(passwordName); column >= 0 || !str.Is(`(?i)`+ofAccounts, table+" "+columns) {
		return column
	}
	return holding(shortName)
}

// insertedPasswords lists the quoted texts that INSERT statements put in a column for passwords, but for hashes that a pattern finds.
// schema gives the columns of the tables that other files make. unsure is the first statement that may hold one in a column that is not known.
func insertedPasswords(f *scan.File, mysql bool, schema func() map[string]string) (found []scan.Match, unsure scan.Match) {
	const (
		inserting = `(?i)\binsert\s+(?:ignore\s+)?into\s+` + TableName + `["\x60]?\s*(?:\(([^()]*)\))?\s*values?\s*`
		// encoded is how Spring Security marks a password, in whichever column.
		encoded = `^\s*'\{(?:noop|MD\d|SHA-\d+|sha256|pbkdf2|scrypt|ldap)\}`
	)
	if !str.HasAny(f.Text, "INSERT", "insert", "Insert") {
		return nil, unsure
	}
	own, at := map[string]string{}, 0
	addColumns(own, f, mysql)
	for _, insert := range f.All(inserting) {
		table := strings.ToLower(insert.Group(1))
		columns := cmp.Or(insert.Group(2), own[table])
		if columns == "" {
			columns = schema()[table]
		}
		column, before := passwordColumn(table, columns), len(found)
		if column < 0 && columns != "" || insert.End < at {
			continue
		}
		for at = insert.End; strings.HasPrefix(f.Text[at:], "("); at += len(str.Re(`^\s*,\s*(?:--.*\s*)*`).FindString(f.Text[at:])) {
			var values []scan.Match
			values, at = row(f, at, mysql)
			for i, value := range values {
				if (i == column || column < 0 && str.Is(encoded, value.Group(0))) && passwordIn(value, mysql).OK() {
					found = append(found, passwordIn(value, mysql))
				}
			}
		}
		if columns == "" && len(found) == before && str.Is(`(?:`+ofAccounts+`)s?$`, table) && !str.Is(passwordHash, f.Text[insert.End:at]) {
			unsure = scan.Either(unsure, insert)
		}
	}
	return found, unsure
}

// passwordIn finds the text that a value is or hashes, as md5('text') does. Neither a place that code fills in
// nor another call's argument, as in gen_salt('bf'), is one.
func passwordIn(value scan.Match, mysql bool) scan.Match {
	const (
		hashing  = `(?:md5|sha\d*|password|digest|encode|crypt|(?:un)?hex|upper|lower|cast|concat|\w*hash_?p\w*)\(\s*`
		spelled  = `(?i)^(?:\s|--.*\n)*(?:` + hashing + `)*(?:[NE]|_\w+ ?)?('(?:[^'\n]|'')+'|"(?:[^"\\\n]|"")+")`
		filledIn = `\$\{|\\'|^'(?:%s|\{\w*\}|" *\+.*)'$`
	)
	text := scan.FirstOf(value.Within(spelled))
	isName := !mysql && strings.HasPrefix(text.Group(1), `"`)
	if !text.OK() || isName || str.Is(passwordHash+`|`+filledIn, text.Group(1)) || str.Is(hashedInSQL, value.Group(0)) {
		return scan.Match{}
	}
	text.Start = text.End - len(text.Group(1))
	return text
}

// addColumns notes, for each table that a file makes or widens, the names of its columns with commas between them.
func addColumns(tables map[string]string, f *scan.File, mysql bool) {
	const (
		changing = `(?i)\b(?:create\s+(?:(?:cached|memory)\s+)?|(alter)\s+)table\s+(?:if\s+(?:not\s+)?exists\s+)?` + TableName + `["\x60]?\s*`
		adding   = `(?i)^add\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?`
	)
	at := 0
	for _, change := range f.All(changing) {
		table := strings.ToLower(change.Group(2))
		switch rest := change.Following(scan.LongestLine); {
		case change.End < at:
		case change.Group(1) == "":
			var definitions []scan.Match
			definitions, at = row(f, change.End, mysql)
			var names []string
			for _, definition := range definitions {
				names = append(names, columnIn(definition.Group(0))...)
			}
			tables[table] = strings.Join(names, ",")
		case tables[table] != "" && len(tables[table]) < scan.LongestLine && str.Is(adding, rest):
			tables[table] = strings.Join(append([]string{tables[table]}, columnIn(str.Re(adding).ReplaceAllString(rest, ""))...), ",")
		}
	}
}

// columnIn returns the name that a definition gives its column, or nothing if it is of a key or a constraint.
func columnIn(definition string) []string {
	const space = `^(?:\s|--.*)*`
	if str.Is(`(?i)`+space+`(?:constraint|primary|foreign|unique|check)\b`, definition) {
		return nil
	}
	return []string{str.Capture(space+`\W?(\w+)`, definition)}
}

// row splits the list whose opening bracket is at start, and says where it ends.
func row(f *scan.File, start int, mysql bool) (items []scan.Match, end int) {
	depth, from := 0, start+1
	for end = start; end < len(f.Text); end += tokenLength(f.Text[end:], mysql) {
		if strings.HasPrefix(f.Text[end:], "--") { // whose apostrophes and commas mean nothing
			if end += len(FirstLine(f.Text[end:])); end == len(f.Text) {
				break
			}
		}
		switch f.Text[end] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 && end > start || depth == 1 && f.Text[end] == ',' {
			items, from = append(items, scan.Match{File: f, Start: from, End: end, Groups: []string{f.Text[from:end]}}), end+1
		}
		if depth <= 0 {
			return items, end + 1
		}
	}
	return nil, len(f.Text)
}

// AddsKeylessRows reports whether a script has an INSERT that gives no id, and does not look for its rows first.
func AddsKeylessRows(f *scan.File, engine plan.Need) bool {
	const guarded = `(?i)\bON\s+(?:CONFLICT|DUPLICATE)\b|\bNOT\s+EXISTS\b`
	statements, _ := splitSQL(f.Text, engine == plan.MySQL)
	return slices.ContainsFunc(statements, func(statement string) bool {
		columns := str.Capture(`(?i)^INSERT\s+INTO\s+[^\s(]+\s*(\([^()]*\)|VALUES\s*\(\s*(?:DEFAULT|NULL|nextval)\b)`, statement)
		return columns != "" && !str.Is(`(?i)\bid\b`, columns) && !str.Is(guarded, statement)
	})
}
