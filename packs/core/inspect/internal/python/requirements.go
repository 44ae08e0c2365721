package python

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
)

// requirements says how a Python project's packages are installed.
type requirements struct {
	// tool is uv, poetry, pipenv, pip, setup, project (pyproject.toml with no lock), or "".
	tool string
	// files are those that the tool reads; for pip the first includes the others.
	files     []string
	pyproject map[string]any
	// groups are the optional groups of pyproject.toml that production needs.
	groups []string
	// pins holds the version that a package is held to, where it is, and floors the least that it may have.
	pins, floors map[string]string
	// others holds, by package, what the repository lists for development alone.
	others map[string]string
	// imported holds where each outside module is first imported.
	imported map[string]scan.Match
	// forgotten lists what the code needs and the repository does not name; extra, what only the image needs.
	forgotten, extra []string
	// holds are limits on the packages that the list leaves free; replaced, on those that it pins amiss.
	holds, replaced []string
	// unpinned names the packages whose pins are taken for least versions.
	unpinned []string
}

// packageName is PEP 503's form of a name.
func packageName(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

// addRequirement records a line such as "celery[redis]==5.3"; an extra counts as "celery/redis".
func (a *app) addRequirement(line string, at scan.Match) {
	parts := str.Re(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?([^;#]*)`).FindStringSubmatch(line)
	if parts == nil || str.Is(`;.*(?:python_(?:full_)?version *<=? *["']3\.\d["']|== *["'](?:win32|darwin|Windows))`, line) {
		return
	}
	name, floor := packageName(parts[1]), str.Capture(`>=?\s*(\d[\d.]*)`, parts[3])
	pin := str.Capture(`(?:==|~=|<=)\s*(\d[\d.]*)`, parts[3])
	if limit := semver.Numbers(str.Capture(`<\s*(\d[\d.]*)`, parts[3])); pin == "" && len(limit) > 0 {
		pin = justBelow(limit)
	}
	a.Deps[name] = at
	a.pins[name], a.floors[name] = cmp.Or(pin, a.pins[name]), cmp.Or(str.Capture(`(?:==|~=)\s*(\d[\d.]*)`, parts[3]), floor, a.floors[name])
	for extra := range strings.SplitSeq(parts[2], ",") {
		a.Deps[name+"/"+strings.TrimSpace(extra)] = at
	}
}

// justBelow is a version later than any release that precedes the limit: 3.2.99 for 3.3.
func justBelow(limit []int) string {
	for len(limit) > 1 && limit[len(limit)-1] == 0 {
		limit = limit[:len(limit)-1]
	}
	limit[len(limit)-1] = max(limit[len(limit)-1]-1, 0)
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(limit), "[]"), " ", ".") + ".99"
}

// findList returns the pip list that production should use, or "".
func (a *app) findList() string {
	if own := a.FindDockerfile(); own != nil {
		if named := a.First(own.Find(`pip3? install.* -r \.?/?(\S*(?:docker|prod)\w*\.txt)`).Group(1)); named != "" {
			return named
		}
	}
	return cmp.Or(usualList(a.Folder), a.listBeneath())
}

// usualList is a folder's list for production, however its name is spelled.
func usualList(f scan.Folder) string {
	usual := f.First("requirements/production.txt", "requirements/prod.txt", "requirements-prod.txt", "requirements_prod.txt", "requirements.prod.txt",
		"requirements.txt", "requirements/base.txt", "requirements/common.txt", "requirements/requirements.txt")
	misspelled := slices.DeleteFunc(f.Entries(), func(name string) bool { return !str.Is(`(?i)^req(?:s|u[a-z]*)?\.(?:txt|pip)$`, name) })
	if list := cmp.Or(usual, cmp.Or(misspelled...)); list != "" || declaresDependencies(f) {
		return list
	}
	return fittestList(f)
}

// declaresDependencies is false of a folder whose pyproject.toml, if it has one, only sets up tools.
func declaresDependencies(f scan.Folder) bool {
	return f.First("Pipfile", "setup.py") != "" || strings.Contains(f.File("pyproject.toml").Text, "dependencies")
}

// fittestList chooses among lists with other names. One for development will do where it is all that there is.
func fittestList(f scan.Folder) string {
	lists := f.Glob("*requirements*.txt")
	for _, name := range f.Sub("requirements").Tree() {
		lists = append(lists, f.Rel(name))
	}
	for _, purpose := range []string{`prod|deploy`, `base|common|main|\b(?:app|web|core)`, `dev|local`} {
		if i := slices.IndexFunc(lists, func(name string) bool { return str.Is(`(?:`+purpose+`).*\.(?:txt|pip)$`, name) }); i >= 0 {
			return lists[i]
		}
	}
	return ""
}

// listBeneath finds the requirements of a Django project that keeps them in a folder beside manage.py.
func (a *app) listBeneath() string {
	if !a.Has("manage.py") || listsRequirements(a.Folder) {
		return ""
	}
	for _, name := range a.Entries() {
		if dir := a.Sub(name); dir.Has("requirements.txt") && !dir.Has("manage.py") && !scan.IsAside(name) {
			return path.Join(name, "requirements.txt")
		}
	}
	return ""
}

func (a *app) readRequirements() error {
	a.pins, a.floors = map[string]string{}, map[string]string{}
	if a.Has("pyproject.toml") {
		if _, err := a.Decode("pyproject.toml", &a.pyproject); err != nil {
			return err
		}
		a.Title = cmp.Or(scan.Dig[string](a.pyproject, "project", "name"), scan.Dig[string](a.pyproject, "tool", "poetry", "name"))
	}
	declared := scan.Texts(scan.Dig[[]any](a.pyproject, "project", "dependencies"))
	poetry := scan.Dig[map[string]any](a.pyproject, "tool", "poetry", "dependencies")
	switch list := a.findList(); {
	case a.Has("uv.lock") && len(declared) > 0:
		a.tool, a.files = "uv", []string{"pyproject.toml", "uv.lock"}
		declared = append(declared, a.readGroups("--group", scan.Dig[map[string]any](a.pyproject, "dependency-groups"))...)
		declared = append(declared, a.readGroups("--extra", scan.Dig[map[string]any](a.pyproject, "project", "optional-dependencies"))...)
	case a.Has("poetry.lock") && len(poetry)+len(declared) > 0 || len(poetry) > 0 && list == "":
		a.tool, a.files = "poetry", a.Those("pyproject.toml", "poetry.lock")
		a.readPoetry(poetry)
	case a.Has("Pipfile") && list == "":
		a.tool, a.files = "pipenv", a.Those("Pipfile", "Pipfile.lock")
		return a.readPipfile()
	case list != "":
		a.tool = "pip"
		if err := a.readRequirementsFile(list); err != nil {
			return err
		}
		if a.installsItself() {
			a.readSetupLists()
		}
		// Some lists hold only what a host needs beside the project's own dependencies.
		declared = slices.DeleteFunc(declared, func(line string) bool { return a.Uses(packageName(str.Capture(`^\s*([\w.-]+)`, line))) })
		a.forgotten = append(a.forgotten, declared...)
	case len(declared) > 0:
		a.tool, a.files = "project", []string{"pyproject.toml"}
	case a.Has("setup.py"):
		a.readSetupScript()
	}
	for _, line := range declared {
		a.addRequirement(line, a.File("pyproject.toml").Locate(line))
	}
	return nil
}

const productionGroup = `^(?:prod|production|deploy|deployment|server|postgres|postgresql)$`

// readGroups has uv install the groups that are meant for production, and returns their requirements.
func (a *app) readGroups(flag string, groups map[string]any) (lines []string) {
	for _, name := range str.SortedKeys(groups) {
		if str.Is(productionGroup, name) {
			a.groups = append(a.groups, flag+"="+name)
			lines = append(lines, scan.Texts(scan.Dig[[]any](groups, name))...)
		}
	}
	return lines
}

func (a *app) readPoetry(main map[string]any) {
	manifest, groups := a.File("pyproject.toml"), scan.Dig[map[string]any](a.pyproject, "tool", "poetry", "group")
	a.addTable(main, manifest)
	for _, name := range str.SortedKeys(groups) {
		if str.Is(productionGroup, name) {
			a.groups = append(a.groups, name)
			a.addTable(scan.Dig[map[string]any](groups, name, "dependencies"), manifest)
		}
	}
	for _, m := range a.File("poetry.lock").All(`name = "([\w.-]+)"\n(?:[a-z-]+ = .*\n)*?version = "([\d.]+)`) {
		a.lockedAt(m.Group(1), m.Group(2))
	}
}

// lockedAt records a lock file's version, bar those of packages that it holds for old Pythons alone.
func (a *app) lockedAt(name, version string) {
	if name = packageName(name); !str.HasPrefix(name, "backports-", "typed-ast") {
		a.pins[name] = version
	}
}

// addTable records dependencies in Poetry's or Pipenv's form.
func (a *app) addTable(table map[string]any, in *scan.File) {
	for name, value := range table {
		if !scan.Dig[bool](value, "optional") {
			a.addRequirement(requirementLine(name, value), in.Locate(name+" ="))
		}
	}
}

// requirementLine spells an entry of such a table as pip would.
func requirementLine(name string, value any) string {
	if extras := scan.Texts(scan.Dig[[]any](value, "extras")); len(extras) > 0 {
		name += "[" + strings.Join(extras, ",") + "]"
	}
	version := strings.TrimPrefix(cmp.Or(scan.Dig[string](value), scan.Dig[string](value, "version")), "*")
	return name + str.Re(`^[\^~]?(\d)`).ReplaceAllString(version, "==$1")
}

func (a *app) readPipfile() error {
	var pipfile map[string]any
	manifest, err := a.Decode("Pipfile", &pipfile)
	if err != nil {
		return err
	}
	packages := scan.Dig[map[string]any](pipfile, "packages")
	a.addTable(packages, manifest)
	if !a.Has("Pipfile.lock") && !str.Is(`\b(?:git|path|file) *=`, manifest.Text) { // pip can hold these to their time, and Pipenv cannot
		a.tool, a.files = "pip", nil
		for _, name := range str.SortedKeys(packages) {
			a.forgotten = append(a.forgotten, requirementLine(name, packages[name]))
		}
	}
	for _, m := range a.File("Pipfile.lock").All(`"([\w.-]+)": \{[^{}]*"version": "==([\d.]+)`) {
		a.lockedAt(m.Group(1), m.Group(2))
		a.floors[packageName(m.Group(1))] = m.Group(2)
	}
	return nil
}

func (a *app) readRequirementsFile(name string) error {
	if slices.Contains(a.files, name) || strings.HasPrefix(name, "..") {
		return nil
	}
	list, err := a.Manifest(name)
	if err != nil {
		return err
	}
	a.files = append(a.files, name)
	for _, m := range list.All(`(?m)^.*\S`) {
		if included := str.Capture(`^\s*(?:-r|-c|--requirement)[ =]*(\S+)`, m.Group(0)); included == "" {
			a.addRequirement(m.Group(0), m)
		} else if err := a.readRequirementsFile(path.Join(path.Dir(name), included)); err != nil {
			return err
		}
	}
	return nil
}

// installsItself is true of a pip list that names the project's own folder.
func (a *app) installsItself() bool {
	return slices.ContainsFunc(a.files, func(name string) bool { return str.Is(`(?m)^(?:-e\s+)?(?:\.|file:)`, a.File(name).Text) })
}

// readSetupLists records and returns what setup.py and setup.cfg require.
func (a *app) readSetupLists() (lines []string) {
	inScript := a.File("setup.py").Find(`(?is)\b(?:install_)?require(?:s|ments)\s*=\s*\[.*?["',\s]\]\s*[,)]?\s*\n`)
	inSettings := a.File("setup.cfg").Find(`(?m)^install_requires *=(?:\n[ \t]+\S.*)+`)
	for _, m := range append(inScript.Within(`"([^"]+)"|'([^']+)'|#.*`), inSettings.Within(`\n\s+([A-Za-z][^#\n]*)`)...) {
		if line := strings.TrimSpace(m.Group(1) + m.Group(2)); line != "" { // or it is a comment
			lines = append(lines, line)
			a.addRequirement(line, m)
		}
	}
	return lines
}

// readSetupScript has pip install what a web app's setup.py lists, so that it can be held to its time. Any other is installed whole.
func (a *app) readSetupScript() {
	lines := a.readSetupLists()
	if a.tool = "setup"; a.Uses("django", "fastapi", "flask") {
		a.tool, a.forgotten = "pip", lines
	}
}
