package golang

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"kickstart/packs/core/inspect/internal/scan"
)

// reaches reports whether a program may come to one of these listeners: from its main file, the first
// of its code, or from one that runs as it loads. A package that two programs share may serve for only one.
func (m module) reaches(code scan.Code, wanted []listener) bool {
	queue := slices.Concat(code[:1], code.Holding("\nfunc init()", "\nvar _ = "))
	seen := map[*scan.File]bool{}
	for i := 0; i < len(queue); i++ {
		if f := queue[i]; slices.ContainsFunc(wanted, func(l listener) bool { return l.call.File == f }) {
			return true
		} else if !seen[f] {
			seen[f], queue = true, append(queue, m.filesUsedBy(f)...)
		}
	}
	return false
}

// filesUsedBy lists those, in a file's package and in the ones that it imports, that declare a word of it.
func (m module) filesUsedBy(f *scan.File) scan.Code {
	if used, known := m.uses[f]; known {
		return used
	}
	words := map[string]bool{anyWord: true}
	for word := range strings.FieldsFuncSeq(f.Text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	nearby := []string{path.Dir(f.Path)}
	for _, pkg := range importsOf(f) {
		nearby = append(nearby, m.folderOf(pkg))
	}
	var used scan.Code
	for _, dir := range nearby {
		declared := m.declaredIn(dir)
		for word := range words {
			used = append(used, declared[word]...)
		}
	}
	m.uses[f] = used
	return used
}

// anyWord stands for the names in a group of declarations, which are not read.
const anyWord = "*"

// declaredIn gives the files of a package by their top-level names. A method counts as its type.
func (m module) declaredIn(dir string) map[string]scan.Code {
	if files, known := m.declared[dir]; known {
		return files
	}
	files := map[string]scan.Code{anyWord: m.packages[dir].Holding("\nvar (", "\ntype (")}
	for _, f := range m.packages[dir] {
		for name := range (scan.Code{f}).All("func |type |var ", `^(?:func \((?:\w+ )?\*?|func |type |var )(\w+)`) {
			files[name.Group(1)] = slices.Compact(append(files[name.Group(1)], f))
		}
	}
	m.declared[dir] = files
	return files
}
