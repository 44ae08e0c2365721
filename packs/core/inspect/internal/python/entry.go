package python

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

const usualEntry = `^(?:wsgi|asgi|main|app|application|run|server|runserver)\.py$`

const appClasses = `(?:\w+\.)?(?:FastAPI|Flask|Quart|Starlette|Litestar|Bottle|Dash|APIFlask|OpenAPI|falcon\.(?:App|API))\(`

const (
	// factoryName matches the name of a function that makes the app.
	factoryName = `(?:create|get|make|build|init|initialize|start|setup)_?(?:\w+_)?(?:[aA]pp(?:lication)?|api|server|fastapi)|app_factory`
	// madeApp matches a name that is given a new app, and madeSomehow one that is the app if it is in an entry point.
	madeApp     = `(?m)^[ \t]*(\w+)(?: *: *[\w.]+)? *= *(?:` + appClasses + `|(?:\w+\.)?(?:` + factoryName + `)\w*\()`
	madeSomehow = `(?m)^(app|application)(?: *: *[\w.]+)? = (?:[\w.()]*\.(?:app|server)\b|(?:\w+\.)*(?:\w*(?:App|API|Api|Application|Factory|Server)|create|bootstrap)\()`
)

// findAppObject finds the app that a server should load, and how to name it in its module: the one
// that the repository itself serves, else one made at the top of a module, else a factory's result.
func (a *app) findAppObject() (at scan.Match, object string) {
	sources := a.Code.Where(func(f *scan.File) bool {
		return str.HasAny(f.Text, "app", "App", "Flask(", "FastAPI(") && !str.Is(`celery|(?:^|/)(?:migrations/|env\.py)|seed`, a.Rel(f.Path))
	})
	objects := a.servedObjects()
	if len(objects) == 0 {
		objects = madeObjects(sources)
	}
	if len(objects) > 0 {
		best := slices.MinFunc(objects, func(x, y scan.Match) int { return a.entryRank(x) - a.entryRank(y) })
		return best, best.Group(1)
	}
	for _, f := range sources {
		if def, call := a.factoryIn(f); def.OK() {
			return def, call
		}
	}
	for _, f := range sources {
		if inner := scan.FirstOf(f.Find(mainBlock).Within(madeInMain)); inner.OK() && canBeImported(f) {
			return inner, "app"
		}
	}
	return scan.Match{}, ""
}

// servedObjects finds the apps that the repository's own commands hand to a server, however they are made.
func (a *app) servedObjects() (objects []scan.Match) {
	tellers := slices.Clone(a.Code)
	for _, name := range slices.Concat(a.Entries(), a.beneath("scripts"), a.beneath("docker")) {
		if str.Is(`(?i)dockerfile|compose|^readme|^(?:make|just)file|\.sh$|^pyproject`, name) {
			tellers = append(tellers, a.File(name))
		}
	}
	for _, command := range scan.AtMost(maxCommands, tellers.All(`unicorn|uvicorn|hypercorn|granian|FLASK_APP|:app"|:app'`, `[\s"'=]([A-Za-z_][\w./]*):([A-Za-z_]\w*)(?:[\s"']|$)`)) {
		for _, f := range a.filesOf(command.Group(1)) {
			for _, bound := range f.All(`(?m)^(\w+)(?: *: *[\w.]+)? = .*`) {
				if bound.Group(1) == command.Group(2) {
					objects = append(objects, bound)
				}
			}
		}
	}
	return objects
}

const maxCommands = 20

// madeObjects finds the apps that importing a module makes.
func madeObjects(sources scan.Code) (objects []scan.Match) {
	for _, f := range sources {
		objects = append(objects, f.All(madeApp)...)
		if str.Is(usualEntry, path.Base(f.Path)) {
			objects = append(objects, f.All(madeSomehow)...)
		}
	}
	objects = slices.DeleteFunc(objects, func(m scan.Match) bool {
		return str.Is(`(?i)celery|worker|\bcli|typer|^(?:httpd|server) = make_server`, m.Group(0)) || !runsOnImport(m)
	})
	if len(objects) == 0 {
		return nil
	}
	return append(objects, wrappers(sources)...)
}

// factoryIn finds a function that makes the app and that a server can call, and spells the call.
func (a *app) factoryIn(f *scan.File) (def scan.Match, call string) {
	defs := f.All(`(?m)^def (` + factoryName + `)\(\s*(\)|\*|\w+(?:: [^=\n]+)? ?=|\w+)`)
	def = scan.FirstOf(slices.DeleteFunc(defs, func(m scan.Match) bool { return strings.Contains(m.Group(1), "celery") }))
	if !def.OK() || !f.Find(appClasses).OK() {
		return scan.Match{}, ""
	}
	switch key := a.productionKey(); {
	case key != "" && a.Framework == "flask" && str.Is(`^(?:config_name|env\w*|config_type|mode)\b`, def.Group(2)):
		a.choseProduction = true
		return def, def.Group(1) + `("` + key + `")`
	case !str.Is(`^\w+$`, def.Group(2)):
		return def, def.Group(1) + "()"
	}
	return scan.Match{}, ""
}

// wrappers finds the entry points that import the app from elsewhere and add routes or settings to it.
func wrappers(sources scan.Code) (found []scan.Match) {
	for _, f := range sources {
		if str.Is(usualEntry, path.Base(f.Path)) && !f.Find(`(?m)^app\b.*=.*\(|^\w+ = `+appClasses).OK() &&
			str.HasAny(f.Text, "app.run(", "register_blueprint(", "include_router(", "@app.") {
			found = append(found, f.All(`(?m)^from [\w.]+ import (?:\w+, *)*(app)(?:,|$)`)...)
		}
	}
	return found
}

// entryRank is low for the likeliest entry point.
func (a *app) entryRank(made scan.Match) int {
	file := a.Rel(made.File.Path)
	rank := 2 * strings.Count(file, "/")
	if !str.Is(usualEntry, path.Base(file)) {
		rank++
	}
	if made.Group(1) != "app" && made.Group(1) != "application" {
		rank += 3
	}
	if strings.HasPrefix(made.Group(0), "from ") {
		rank-- // it holds all that the module which it imports does
	}
	return rank
}

const (
	mainBlock    = `(?ms)^if __name__ == .__main__.:.*`
	startsServer = `(?:app|application|socketio|uvicorn)\.run\(`
	madeInMain   = `(?m)^(?:    |\t|  )app = `
)

// canBeImported reports whether a script's main block starts a server in a way
// that can be left out, and does nothing that a server's import must not.
func canBeImported(f *scan.File) bool {
	return len(f.Find(mainBlock).Within(startsServer)) > 0 && !str.HasAny(f.Text, "DROP TABLE", "argv", "parse_args", "asyncio.run", "serve(")
}

// runMainBlock covers an app that is set up, or started, only as a script: a server imports it instead.
func (a *app) runMainBlock() {
	if a.entry == nil {
		return
	}
	const (
		launch = `\b\(app\|application\|socketio\|uvicorn\)\.run(`
		setUp  = `\b(?:init_app|register_blueprint|add_resource|include_router|init_db|create_db|create_tables?|secret_key)\b`
	)
	block := a.entry.Find(mainBlock)
	madeThere := len(block.Within(madeInMain)) > 0 && a.target.object == "app" && !a.entry.Find(`(?m)^app\b`).OK()
	needed := canBeImported(a.entry) && (madeThere || len(block.Within(setUp)) > 0)
	if !needed && !a.entry.Find(`(?m)^`+startsServer).OK() {
		return
	}
	script := `s/` + launch + `/(lambda *args, **options: None)(/; s/\.debug = True/.debug = False/`
	if needed {
		script += `; s/^if __name__ == .__main__.:/if True:/`
	}
	a.Assume("start", "%s is written to be run as a script. The Dockerfile lets a production server import it; better, change it in the source.", a.entry.Path)
	a.Patch(a.entry, "A production server imports the app, so it is set up without starting a server of its own.", script)
}
