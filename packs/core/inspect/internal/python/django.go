package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/storage"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/trail"
)

// A djangoApp is a Python project with the settings that it runs with.
type djangoApp struct {
	*app
	// root is the folder that its modules are imported from.
	root scan.Folder
	// settings holds the files that make its settings, the one that has the last word first.
	settings scan.Code
	// findsStatic is set if it can serve static files that were not collected.
	findsStatic bool
}

const namesSettings = `DJANGO_SETTINGS_MODULE["']\]?\s*[,=]\s*(?:[\w.]+\(["']\w+["'], *)?["']([\w.]+)`

func (a *app) asDjango() bool {
	if a.Framework != "django" {
		return false
	}
	wsgi := a.Code.Find("_application(", `^(\w+) = .*get_wsgi_application\(`)
	asgi := a.Code.Find("ProtocolTypeRouter(|_application(", `^(application) = (?:ProtocolTypeRouter|get_asgi_application|get_default_application)\(`)
	entry := scan.Either(wsgi, asgi)
	if asgi.OK() && a.Code.Find("channels|daphne", `["'](?:channels|daphne)["'._]`).OK() { // else runserver never loaded it
		entry = asgi
	}
	if !entry.OK() {
		return false
	}
	d := &djangoApp{app: a, root: a.Repo.At(path.Dir(path.Dir(entry.File.Path)))}
	if !a.Contains(d.root.Path) {
		d.root = a.Folder
	}
	admin := "python -m django"
	for _, above := range a.Repo.At(path.Dir(entry.File.Path)).Upward() {
		if a.Contains(above.Path) && above.Has("manage.py") {
			d.root, admin = above, recipe.Quote("python", a.Rel(above.Join("manage.py")))
			break
		}
	}
	a.importFrom(a.Rel(d.root.Path))
	d.useSettings(d.findSettings(scan.Either(wsgi, entry).File))
	d.requireInstalledApps()
	if !a.fromProcfile() {
		d.serveEntry(entry, entry.File == asgi.File)
	}
	d.makeMissingMigrations()
	d.collectStatic(admin)
	d.findMigration(admin, entry)
	d.findHealthRoute()
	storage.FindWrites(a.Project, recipe.AppDir)
	d.findBackendWrites()
	if d.logLines() == nil {
		a.moveLogs()
	}
	return true
}

// findBackendWrites makes room for Haystack's index, and for mail that the settings send to files.
func (d *djangoApp) findBackendWrites() {
	writesIn := func(setting scan.Match) {
		storage.WritesIn(d.Project, recipe.AppDir, trail.Of(d.Project, trail.FirstArgument(setting), 3).String(), setting)
	}
	if index := d.settings.Find("PATH", `["']PATH["']: *`); index.OK() && d.Uses("whoosh") {
		writesIn(index)
	}
	if mail := d.settings.Find("EMAIL_FILE_PATH", `^EMAIL_FILE_PATH = `); mail.OK() && d.settings.Mentions("backends.filebased").OK() {
		writesIn(mail)
	}
}

func (d *djangoApp) serveEntry(entry scan.Match, async bool) {
	module := moduleName(d.root.Rel(entry.File.Path))
	if async && d.Uses("channels") {
		d.addModule(path.Join(d.Rel(d.root.Path), "container_asgi"), "Consumers import models, so Django is set up first, as runserver does.",
			"import django", "django.setup()", "from "+module+" import application")
		module = "container_asgi"
		d.require("websockets")
	}
	d.serveWith(entry, target{module, entry.Group(1)}, async, 8000)
	d.startIn(d.Rel(d.root.Path))
}

// findSettings returns the module to run with, a production one if there is a choice, and reads its files.
func (d *djangoApp) findSettings(entry *scan.File) string {
	name := d.namedSettings(entry)
	dir := name
	if !d.root.HasDir(name) {
		dir = path.Dir(name)
	}
	production := d.root.Sub(dir).First("production.py", "prod.py", "product.py")
	if production != "" && (dir == name || strings.Contains(dir, "settings") || str.Is(`/(?:local|dev\w*)$`, name)) {
		name = path.Join(dir, strings.TrimSuffix(production, ".py"))
	} else if base := baseSettings(d.root.Sub(name)); base != "" {
		name = path.Join(name, strings.TrimSuffix(base, ".py"))
	}
	d.settings = scan.Code{d.moduleIn(d.root, name)}
	for i := 0; i < len(d.settings) && i < maxSettingsFiles; i++ {
		for _, next := range d.includedBy(d.settings[i]) {
			if next.Text != "" && !slices.Contains(d.settings, next) {
				d.settings = append(d.settings, next)
			}
		}
	}
	d.excuseOtherSettings()
	return moduleName(name)
}

// baseSettings names the module that lists the apps, in a package that chooses none itself; or is "".
func baseSettings(pkg scan.Folder) string {
	if strings.TrimSpace(pkg.File("__init__.py").Text) != "" {
		return ""
	}
	listing := slices.DeleteFunc(pkg.Glob("*.py"), func(name string) bool { return !pkg.File(name).Find(`(?m)^INSTALLED_APPS = `).OK() })
	return cmp.Or(pkg.First("base.py", "common.py"), cmp.Or(listing...))
}

// moduleIn returns a module's file, or the example of which the image has a copy in its place.
func (a *app) moduleIn(dir scan.Folder, name string) *scan.File {
	if file := dir.Join(name + ".py"); slices.Contains(a.Copied, a.Rel(file)) {
		return cmp.Or(append(a.Code.Where(func(f *scan.File) bool { return env.ExampleOf(f.Path) == file }), dir.File(name+".py"))...)
	}
	return dir.File(name+".py", name+"/__init__.py")
}

// excuseOtherSettings lets the app do without the variables that only unused settings modules read.
func (d *djangoApp) excuseOtherSettings() {
	isUnused := func(read scan.Match) bool {
		return read.OK() && strings.Contains(read.File.Path, "settings") && !slices.Contains(d.settings, read.File)
	}
	startsDjango := d.Code.Holding("DJANGO_SETTINGS_MODULE").Where(func(f *scan.File) bool { return !isUnused(f.Top()) })
	for _, v := range d.Vars {
		if isUnused(v.At) && !slices.Concat(d.settings, startsDjango).Mentions(v.Name).OK() {
			v.Strict, v.Bare = false, false
		}
	}
}

// insistOn has each entry point load this settings module, though it would take another from a variable of its own, or force one.
func (d *djangoApp) insistOn(module string) {
	d.Bake("DJANGO_SETTINGS_MODULE", module)
	for m := range d.Code.All("DJANGO_SETTINGS_MODULE", `DJANGO_SETTINGS_MODULE["'](?:(\] *=[^=])|, *(?:os\.)?[\w.]+[(\[]["'](\w+)["'][)\]])`) {
		switch chooser := m.Group(2); {
		case chooser != "":
			d.Bake(chooser, module)
		case str.Is(`(?:^|/)(?:manage|wsgi|asgi|celery\w*)\.py$`, m.File.Path) && !str.HasAny(m.Line(), `"`+module+`"`, "'"+module+"'"):
			d.NeedsOurImage = cmp.Or(d.NeedsOurImage, "leaves the app's settings fixed for a developer's machine")
			d.Assume("settings", "%s forces a settings module. The Dockerfile has it leave the choice to DJANGO_SETTINGS_MODULE; better, call setdefault there.", scan.Place(m))
			d.Patch(m.File, "The image chooses the settings.", `s/\(os\.\)\?environ\[.DJANGO_SETTINGS_MODULE.\] *=\([^=]\)/overruled =\2/`)
		}
	}
}

const maxSettingsFiles = 30

// namedSettings is the path, from the root, of the settings that the app names or that lie beside its entry point.
func (d *djangoApp) namedSettings(entry *scan.File) string {
	named := append(entry.All(namesSettings), d.root.File("manage.py").All(namesSettings)...)
	named = slices.AppendSeq(named, d.Code.All("DJANGO_SETTINGS_MODULE", namesSettings))
	for _, m := range named {
		if name := strings.ReplaceAll(m.Group(1), ".", "/"); d.moduleIn(d.root, name).Text != "" || d.root.HasDir(name) {
			return name
		}
	}
	return d.root.Rel(path.Join(path.Dir(entry.Path), "settings"))
}

// includedBy lists the files whose settings a file takes over, by import or through django-split-settings.
func (d *djangoApp) includedBy(f *scan.File) (files scan.Code) {
	here := d.Repo.At(path.Dir(f.Path))
	for _, m := range f.All(`(?m)^\s*from (\.*)([\w.]*) import (?:\*|Common|Base|\(?\s*[A-Z_]{4,}\b)`) {
		name, from := cmp.Or(strings.ReplaceAll(m.Group(2), ".", "/"), "."), d.root
		if dots := len(m.Group(1)); dots > 0 {
			from = here.Sub(strings.Repeat("../", dots-1))
		}
		files = append(files, d.moduleIn(from, name))
	}
	if strings.Contains(f.Text, "split_settings") {
		files = append(files, d.Code.Where(func(other *scan.File) bool {
			return here.Contains(other.Path) && !str.Is(`dev|local|`+str.Test, here.Rel(other.Path))
		})...)
	}
	return files
}

// requireInstalledApps adds the well-known packages that the settings load by name.
func (d *djangoApp) requireInstalledApps() {
	// Settings that fix DEBUG load their tools for development before it is turned off.
	fixed := d.settings.Find("DEBUG", `^DEBUG = True`).OK()
	for m := range d.settings.All(`"|'`, `(?:^\s*|_APPS \+?= [(\[]|_APPS\.append\()["']([a-z]\w+)(?:\.[\w.]+)?["']\s*(?:[,\])]|$)`) {
		if head := statement(m); str.Is(`^\w*(?:APPS|MIDDLEWARE)`, head) || fixed && strings.HasPrefix(head, "if DEBUG") {
			d.requireModule(m.Group(1), m)
		}
	}
	if gis := d.settings.Mentions("django.contrib.gis"); gis.OK() {
		d.Deps["django/gis"] = gis
	}
}

func (d *djangoApp) findHealthRoute() {
	urls := d.settings.Find("ROOT_URLCONF", `ROOT_URLCONF = ["']([\w.]+)`).Group(1)
	route := d.filesOf(urls).Find("path(", `\bpath\(["']((?:api/)?(?:health\w*|ping|livez?)/?)["'],\s*(\w+)`)
	if route.OK() && route.Group(2) != "include" && !d.settings.Find("SECURE_SSL_REDIRECT|LoginRequiredMiddleware", `\w`).OK() {
		d.Healthy("/"+route.Group(1), route)
	}
}
