package golang

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// A module is a Go module's source, by package.
type module struct {
	scan.Folder
	mod      *scan.File
	name     string
	packages map[string]scan.Code
	// mains holds the main function of each program.
	mains []scan.Match
	// rivals are further main files in a program's folder, which their author runs one at a time.
	rivals scan.Code
	// uses and declared remember what filesUsedBy and declaredIn found.
	uses     map[*scan.File]scan.Code
	declared map[string]map[string]scan.Code
}

// builtElsewhere matches the constraint of a file that is not built for Linux.
const builtElsewhere = `^(?:ignore|windows|darwin|js|wasm|mage|tools|!linux)$`

func readModule(f scan.Folder, mod *scan.File) module {
	m := module{Folder: f, mod: mod, packages: map[string]scan.Code{}, uses: map[*scan.File]scan.Code{}, declared: map[string]map[string]scan.Code{}}
	m.name = mod.Find(moduleLine).Group(1)
	source, _ := f.Source(".go")
	if !slices.ContainsFunc(source, isInMain) { // a starter's only program
		source = slices.Concat(source, packageIn(f.Sub("cmd/example")))
	}
	for _, file := range source {
		if str.Is(builtElsewhere, constraintOf(file)) {
			continue
		}
		dir := path.Dir(file.Path)
		if main := (scan.Code{file}).Find("func main()", `^func main\(\)`); main.OK() && isInMain(file) {
			if i := slices.IndexFunc(m.mains, func(first scan.Match) bool { return path.Dir(first.File.Path) == dir }); i < 0 {
				m.mains = append(m.mains, main)
			} else if constraintOf(file)+constraintOf(m.mains[i].File) == "" {
				m.rivals = append(m.rivals, file)
				continue
			}
		}
		m.packages[dir] = append(m.packages[dir], file)
	}
	return m
}

func isInMain(f *scan.File) bool { return strings.Contains(f.Text, "package main") }

// readImports follows a program's imports, so that each of a module's programs
// has only its own code and dependencies.
func (m module) readImports(p *project.Project, main string) {
	required := m.mod.All(`(?m)^\s*(?:require\s+)?([\w.-]+\.\w+/\S+)\s+v\d`)
	queue := []string{main}
	for i := 0; i < len(queue); i++ {
		files := m.packages[queue[i]]
		if len(files) == 0 && len(p.Code) < scan.MaxSourceFiles { // a folder such as "example" is part of the program that imports it
			files = packageIn(m.Repo.At(queue[i]))
		}
		if len(files) == 0 || slices.Contains(p.Code, files[0]) {
			continue
		}
		p.Code = append(p.Code, files...)
		for _, file := range files {
			for _, pkg := range importsOf(file) {
				switch dir := m.folderOf(pkg); {
				case dir != "" && !slices.Contains(queue, dir):
					queue = append(queue, dir)
				case dir == "" && !p.Uses(pkg.path):
					addImport(p, pkg, required)
				}
			}
		}
	}
}

// folderOf is the folder of an imported package, or "" if it is another module's.
func (m module) folderOf(pkg imported) string {
	if pkg.isRelative() {
		return path.Join(path.Dir(pkg.at.File.Path), pkg.path)
	}
	if inside, found := strings.CutPrefix(pkg.path+"/", m.name+"/"); found {
		return m.Join(inside)
	}
	return ""
}

// packageIn reads the package in a folder, bar its tests and what is too large to be written by hand.
func packageIn(f scan.Folder) (files scan.Code) {
	for _, name := range f.Glob("*.go") {
		if scan.IsTest(name) || f.Repo.Budget < 0 {
			continue
		}
		if read := f.File(name); len(read.Text) <= scan.LargestHandmade {
			files = append(files, read)
			f.Repo.Budget -= len(read.Text)
		}
	}
	return files
}

// addImport records an imported package and the required module that holds it.
func addImport(p *project.Project, pkg imported, required []scan.Match) {
	p.Deps[pkg.path] = pkg.at
	for _, requirement := range required {
		if strings.HasPrefix(pkg.path+"/", requirement.Group(1)+"/") {
			p.Deps[requirement.Group(1)] = requirement
		}
	}
	// Wrappers of drivers, such as gorm's dialects and golang-migrate's.
	p.Require(backing.Named(str.Capture(`.*/(?:dialects?|database|drivers?)/(\w+)`, pkg.path)), pkg.at)
}

// version is the release of a module that go.mod requires or, where old ones left it out, the last in go.sum; or "".
func (m module) version(name string) string {
	if _, rest, required := strings.Cut(m.mod.Text, name+" "); required {
		return str.Capture(`^(v[\w.+-]+)`, rest)
	}
	sums := m.File("go.sum").Text
	if at := strings.LastIndex(sums, name+" "); at >= 0 {
		return str.Capture(`^(v[\w.+-]+)`, sums[at+len(name)+1:])
	}
	return ""
}
