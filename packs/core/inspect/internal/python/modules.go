package python

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/compose"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// module returns the name that imports a file, and the folder that it is imported from.
func (a *app) module(f *scan.File) (name, root string) {
	if name := a.ownPackage(); name != "" {
		return moduleName(path.Join(name, a.Rel(f.Path))), "."
	}
	root = a.importRoot(f)
	return moduleName(strings.TrimPrefix(a.Rel(f.Path), root+"/")), root
}

// ownPackage is the name by which the code imports the project's folder itself, or "".
// Its developer starts it from the folder above.
func (a *app) ownPackage() string {
	main := a.File("main.py", "server.py")
	for _, m := range main.All(`(?m)^from (\w*)\.(\w*)`) {
		name := m.Group(1)
		if name == "" {
			return "service"
		}
		namesFolder := (name == path.Base(a.Path) || name == "app") && !hasModule(a.Folder, name) && !a.Uses(name)
		if namesFolder && hasModule(a.Folder, m.Group(2)) {
			return name
		}
	}
	return ""
}

func hasModule(dir scan.Folder, name string) bool { return dir.Has(name+".py") || dir.HasDir(name) }

// importRoot is the nearest folder in which a file's own imports are found.
func (a *app) importRoot(f *scan.File) string {
	rel := modulePath(a.Rel(f.Path))
	dir := path.Dir(rel)
	if dir == "." {
		return dir
	}
	imports := slices.DeleteFunc(f.All(`(?m)^\s*(?:from|import) (\w+)`), func(m scan.Match) bool {
		return a.Uses(m.Group(1)) || str.Is(standardModule, m.Group(1))
	})
	for _, above := range a.Sub(dir).Upward() {
		inPackage := above.Path == a.Join(dir) && f.Find(`(?m)^from \.`).OK()
		holds := func(m scan.Match) bool { return hasModule(above, m.Group(1)) }
		if a.Contains(above.Path) && !inPackage && slices.ContainsFunc(imports, holds) {
			return a.Rel(above.Path)
		}
	}
	switch {
	case !str.Is(`^[\w/]+$`, rel):
		return dir
	case strings.HasPrefix(rel, "src/") && !a.Has("src/__init__.py") && strings.Count(rel, "/") > 1:
		return "src"
	}
	return "."
}

// modulePath is a file's path without what its module's name leaves out.
func modulePath(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
}

func moduleName(file string) string { return strings.ReplaceAll(modulePath(file), "/", ".") }

// importFrom makes a folder's modules importable.
func (a *app) importFrom(root string) {
	a.root = root
	if name := a.ownPackage(); name != "" {
		a.Bake("PYTHONPATH", "/opt/source")
		a.prepare = append(a.prepare, recipe.Because("The code imports its own folder as a package.", recipe.Run("mkdir -p /opt/source && ln -sfn "+recipe.AppDir+" /opt/source/"+name)))
	} else if root != "." {
		a.Bake("PYTHONPATH", path.Join(recipe.AppDir, root))
	}
}

// importFromOtherFolders puts last on the path, where they can hide nothing, the other folders that modules
// are named from. The app's developer has them there by installing the project, or by running a script in them.
func (a *app) importFromOtherFolders() {
	dirs := []string{"src"}
	if a.entry != nil {
		for dir := path.Dir(a.Rel(a.entry.Path)); dir != "." && dir != "src"; dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	var lines []string
	for _, dir := range dirs {
		if dir != a.root && a.suppliesModule(a.Sub(dir)) {
			lines = append(lines, path.Join(recipe.AppDir, dir))
		}
	}
	if len(lines) > 0 {
		a.prepare = slices.Insert(a.prepare, 0, plan.Step{Why: "Modules are named from here too.", Write: lines, To: a.sitePackage("app.pth")})
	}
}

// suppliesModule reports whether a folder holds a module that the code, or a command of Compose's, calls by its bare name.
func (a *app) suppliesModule(dir scan.Folder) bool {
	return slices.ContainsFunc(dir.Entries(), func(name string) bool {
		module := strings.TrimSuffix(name, ".py")
		started := slices.ContainsFunc(a.Composed(), func(s compose.Service) bool { return strings.Contains(s.Command, " "+module+".") })
		return (started || a.imported[module].OK()) && !a.Uses(packageName(module)) && !str.Is(standardModule, module)
	})
}

// standardModule matches the standard modules after which apps name their own.
const standardModule = `^(?:logging|email|types|http|json|secrets|token|time|typing|enum)$`

func (a *app) sitePackage(name string) string {
	return venv + "/lib/python" + a.Version + "/site-packages/" + name
}

// filesOf lists the files that a module's name may stand for, from whichever folder it is imported.
func (a *app) filesOf(module string) scan.Code {
	name := "/" + strings.ReplaceAll(module, ".", "/")
	return a.Code.Where(func(f *scan.File) bool { return str.HasSuffix("/"+f.Path, name+".py", name+"/__init__.py") })
}

// nameOf is the name by which the entry point would import a file.
func (a *app) nameOf(f *scan.File) string {
	if src := a.Sub("src"); a.root == "." && src.Contains(f.Path) && !a.Code.Find("src", `^(?:from|import) src\b`).OK() && !src.Contains(a.entry.Path) {
		return moduleName(src.Rel(f.Path))
	}
	return moduleName(path.Join(a.ownPackage(), a.Sub(a.root).Rel(f.Path)))
}
