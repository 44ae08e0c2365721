package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/storage"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/wire"
)

// findTables finds what gives the database its tables: the app's migrations, else its models, else its own command.
func (a *app) findTables() {
	if !backing.IsSQL(a.Database()) && a.Data == "" {
		return
	}
	switch {
	case a.Uses("aerich") && slices.ContainsFunc(a.Tree(), func(name string) bool { return str.Is(`migrations/\w+/0_`, name) }):
		a.MigrateWith(a.Dep("aerich"), "aerich upgrade")
	case a.Uses("aerich") && a.Code.Find(".init_db(", `\w`).OK(): // the app writes its migrations as it starts
		storage.WritesInto(a.Project, recipe.AppDir, "migrations")
	case a.findFlaskMigrations(), a.findAlembic():
	default:
		if at, command := a.createTablesFromModels(); at.OK() {
			a.MigrateWith(at, command)
		} else {
			a.findInitCommand()
		}
	}
}

// createsTablesAtStart reports whether the app makes its tables without being asked to by a command or script.
func (a *app) createsTablesAtStart() bool {
	for _, m := range scan.AtMost(scan.MaxFollowed, a.Code.All("create_all", `\.create_all\b`)) {
		beforeModels := strings.Contains(m.File.Text, "declarative_base(") && runsOnImport(m) && !m.File.Find(`Column\(|import .*models|models.* import`).OK()
		if !beforeModels && !a.isScript(m.File) && !str.Is(`__main__|command|_request`, statement(m)) && a.isReached(m) {
			return true
		}
	}
	return false
}

// isReached is false inside a plain function that nothing calls or hands on.
func (a *app) isReached(m scan.Match) bool {
	name := str.Capture(`^(?:async )?def (\w+)`, statement(m))
	if name == "" || strings.HasPrefix(a.target.object, name) {
		return true
	}
	for use := range a.Code.All(name, `^.+`) {
		if !str.Is(`^\s*(?:from|import|def|async def) `, use.Group(0)) && !strings.Contains(statement(use), "__main__") && !a.isScript(use.File) {
			return true
		}
	}
	return false
}

const tablesScript = "container_tables"

// createTablesFromModels covers an app whose developer made tables by hand, and returns the
// command if there is one. create_all adds the tables that are missing, and changes no others.
func (a *app) createTablesFromModels() (at scan.Match, command string) {
	if a.entry == nil || !a.usesAlchemy() {
		return scan.Match{}, ""
	}
	at, lines := a.createWithFlask()
	if !at.OK() {
		at, lines = a.createWithEngine()
	}
	if !at.OK() {
		return at, ""
	}
	a.addModule(tablesScript, "The app has no migrations that make all of its tables, so those are made from its models.", lines...)
	a.NeedsOurImage = cmp.Or(a.NeedsOurImage, "does not make the app's tables")
	a.Assume("migrate", "No migrations make all of the app's tables, so those that are missing are made from its models. "+
		"A change to a model will not reach such a table until you write migrations for it.")
	return at, "python " + tablesScript + ".py"
}

func (a *app) createWithFlask() (at scan.Match, lines []string) {
	module, object := a.target.module, a.target.object
	if at = a.Code.Find("SQLAlchemy", `\bSQLAlchemy[()]`); !at.OK() || a.Framework != "flask" || !a.target.OK() || !a.hasModels() {
		return scan.Match{}, nil
	}
	lines = []string{"from " + module + " import " + str.Capture(`^(\w+)`, object)}
	if object != "app" {
		lines = append(lines, "app = "+object)
	}
	lines = append(lines, a.modelImports()...)
	return at, append(lines, "with app.app_context():", `    extension = app.extensions["sqlalchemy"]`, `    getattr(extension, "db", extension).create_all()`)
}

// modelImports imports the modules that define tables and that the entry point may import only inside a request.
func (a *app) modelImports() (lines []string) {
	if a.Code.Find("models", `^(?:from|import) .*\bmodels\b`).OK() {
		return nil
	}
	for _, f := range a.Code {
		if path.Base(f.Path) == "models.py" && strings.Contains(f.Text, "db.Model") && !strings.Contains(f.Text, "SQLAlchemy(") && str.Is(`^[\w.]+$`, a.nameOf(f)) {
			lines = append(lines, `__import__("`+a.nameOf(f)+`")`)
		}
	}
	return lines
}

// createWithEngine uses the engine that the app makes as it loads or, if it makes one only later, a new one.
func (a *app) createWithEngine() (at scan.Match, lines []string) {
	at = a.Code.Find("ngine(", `^(\w+)(?:: \w+)? = (?:AsyncEngine\(|(?:\w+\.)?create_(?:async_)?engine\()`)
	if !a.target.OK() || a.createsTablesAtStart() {
		return scan.Match{}, nil
	}
	async := str.HasAny(at.Group(0), "async_engine(", "AsyncEngine(")
	lines = []string{"import asyncio, gc, os, sqlalchemy", `__import__("` + a.target.module + `")`}
	if at.OK() {
		lines = append(lines, "from "+a.nameOf(at.File)+" import "+at.Group(1)+" as engine")
	} else {
		at = a.Code.Find("_engine(", `create_(async_)?engine\(`)
		address := a.addressVariable(at)
		if async = at.Group(1) != ""; address == "" {
			return scan.Match{}, nil
		}
		from := map[bool]string{false: "sqlalchemy", true: "sqlalchemy.ext.asyncio"}[async]
		lines = append(lines, "from "+from+" import "+strings.TrimSuffix(at.Group(0), "("), "engine = "+at.Group(0)+`os.environ["`+address+`"])`)
	}
	lines = append(lines, "schemas = [found for found in gc.get_objects() if type(found) is sqlalchemy.MetaData]")
	if !async {
		return at, append(lines, "for schema in schemas:", "    schema.create_all(engine)")
	}
	return at, append(lines, "async def create():", "    async with engine.begin() as connection:", "        for schema in schemas:",
		"            await connection.run_sync(schema.create_all)", "    await engine.dispose()", "asyncio.run(create())")
}

// addressVariable names a variable that holds the whole address of the database for an engine, or is "".
func (a *app) addressVariable(engine scan.Match) string {
	const name = "TABLES_DATABASE_URL"
	switch need := a.Database(); {
	case !engine.OK() || !a.hasModels():
		return ""
	case backing.IsSQL(need):
		part, format := wire.URLFor(a.Project, need, "")
		wire.Connect(a.Project, name, need, part, format)
		return name
	}
	for _, baked := range a.Baked {
		if strings.HasPrefix(a.Vars[baked].Value, "sqlite") {
			return baked
		}
	}
	return ""
}

// findInitCommand runs the command with which a Flask app makes its SQLite file. Such
// commands drop what is there, so it runs only while the volume holds no data.
func (a *app) findInitCommand() {
	command := a.Code.Find("command(", `@(?:click|\w+\.cli)\.command\((?:name=)?["']((?:init|create)[-_]?db)["']`)
	if command.OK() && a.Data != "" && a.target.OK() {
		a.Bake("FLASK_APP", a.target.String())
		a.MigrateWith(command, "{ find "+project.DataDir+" -maxdepth 1 -type f -size +0 | grep -q . || flask "+command.Group(1)+"; }")
	}
}

// isScript is true of a file that a developer runs by hand.
func (a *app) isScript(f *scan.File) bool {
	const named = `(?:init|create|seed|setup|reset|populate|manage|migrat|command|cli)[a-z_]*\.py$`
	return f != a.entry && (strings.Contains(f.Text, "__main__") || str.Is(named, strings.TrimSuffix(f.Path, "__init__.py")))
}

// keepTables covers an app that starts afresh each time, as suits a developer. In a cluster each new pod would drop the data.
func (a *app) keepTables() {
	searches := 0
	for m := range a.Code.All("drop_all", `\.drop_all\b`) {
		module := strings.TrimSuffix(path.Base(m.File.Path), ".py")
		searches++
		unused := searches <= env.MaxExamples && a.isScript(m.File) && !a.Code.Find(module, `^\s*(?:from|import) `).OK()
		if !unused && !strings.Contains(statement(m), "command") && !strings.Contains(m.File.Path, "versions/") {
			a.disarm(m, `s/\.drop_all\b/.create_all/`)
		}
	}
}

// disarm edits, with a sed script, a place that drops tables, if one was found.
func (a *app) disarm(drop scan.Match, script string) {
	if drop.OK() {
		a.KeptTables(drop)
		a.Patch(drop.File, "The app would drop its data as it starts.", script)
	}
}

// keepScriptedTables does what keepTables does for SQL that the entry point runs itself, from a function's text or from a file.
func (a *app) keepScriptedTables() {
	const (
		setsUp      = `(?:init_?db|create_(?:db|tables?))`
		ifNotExists = `s/\bcreate table \(if not exists \)\?/CREATE TABLE IF NOT EXISTS /Ig`
	)
	if a.entry == nil || !a.entry.Find(`(?m)^(?:    |\t)?(?:\w+\.)?`+setsUp+`\(\)`).OK() {
		return
	}
	for def := range a.Code.All("def init|def create_", `^def `+setsUp+`\(.*:`) {
		a.disarm(scan.FirstOf(bodyOf(def).Within(`(?i)\bdrop table\b`)), `s/\bdrop table \(if exists \)\?\w\+\(, *\w\+\)*\( cascade\)\?/SELECT 1/Ig; `+ifNotExists)
	}
	for m := range a.Code.All(".sql", `["']([\w./-]+\.sql)["']`) {
		schema := a.Repo.At(path.Dir(m.File.Path)).File(m.Group(1))
		if schema.Text == "" {
			schema = a.File(m.Group(1))
		}
		a.disarm(schema.Find(`(?im)^\s*drop table\b`), `/^\s*drop table\b.*;\s*$/Id; `+ifNotExists)
	}
}

func (a *app) hasModels() bool {
	return a.Code.Find("__tablename__|table=True|db.Model|Column(|_column(| Table(|.Table(", `\w`).OK()
}
