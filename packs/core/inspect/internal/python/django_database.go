package python

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/wire"
	"kickstart/packs/plan"
)

// databaseLines connect the app to its database, unless its settings plainly read the whole address from variables.
func (d *djangoApp) databaseLines() []string {
	engine := d.settings.Find("db.backends.|connector.django", `["']((?:[\w.]+db\.backends\.(?:postg|mysql)|mysql\.connector)[\w.]*)`)
	d.Require(backing.Named(engine.Group(1)), engine)
	const readsURL = `dj_database_url\.config|env\.db(?:_url)?\(\s*(?:\)|default)|heroku\.settings|dj_db_url`
	if url := d.settings.Find("dj_database_url.|env.db|heroku.|dj_db_url", readsURL); url.OK() {
		lacksDefault := strings.HasSuffix(url.Group(0), ")")
		env.NoteValue(d.Project, "DATABASE_URL", url, "", !lacksDefault, lacksDefault)
	}
	databases, need := d.setting("DATABASES"), d.Database()
	if backing.IsSQL(need) {
		return d.serverLines(databases, need, d.chooseEngine(need, engine))
	}
	if need == plan.MongoDB && d.Uses("djongo") {
		wire.Connect(d.Project, "MONGODB_URI", need, plan.URL, "")
		return []string{`DATABASES["default"]["CLIENT"] = {"host": os.environ["MONGODB_URI"]}`}
	}
	mayWantFile := databases.given || need == "" && d.settings.Mentions("INSTALLED_APPS").OK()
	if !mayWantFile || databases.text == "{}" {
		return nil
	}
	d.KeepsData(d.settings.Mentions("DATABASES"))
	if url := d.Vars["DATABASE_URL"]; url != nil && url.Strict {
		d.Bake(url.Name, "sqlite:///"+project.DataDir+"/db.sqlite3")
	}
	lines := []string{`DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "` + project.DataDir + `/db.sqlite3"}}`}
	if semver.Older(d.pins["django"], "2") { // whose migrations break their foreign keys on today's SQLite
		lines = append(lines, "from django.db.backends.signals import connection_created",
			`connection_created.connect(lambda connection, **_: connection.cursor().execute("PRAGMA legacy_alter_table = ON"), weak=False)`)
	}
	return lines
}

// chooseEngine keeps the one that the settings name, if it is for this database.
func (d *djangoApp) chooseEngine(need plan.Need, named scan.Match) string {
	engine := named.Group(1)
	if backing.Named(engine) != need {
		engine = "django.db.backends." + strings.Replace(string(need), "postgres", "postgresql", 1)
	}
	if engine == "django.db.backends.mysql" && !d.Code.Mentions("install_as_MySQLdb").OK() { // whatever other driver is listed
		d.requireOneOf("mysqlclient,mysql", scan.Either(named, d.settings[0].Top()))
	}
	return engine
}

func (d *djangoApp) serverLines(databases djangoSetting, need plan.Need, engine string) []string {
	for name, v := range d.Vars {
		if strings.Contains(v.Hint(), "db.backends") || v.At.OK() && str.Is(`ENGINE["']:\s*[\w.]*[(\[]?$`, v.At.Before()) {
			d.SetVar(name, engine)
		}
	}
	gives := func(part plan.Part) bool {
		return slices.ContainsFunc(databases.variables, func(name string) bool { return d.holdsPart(d.Vars[name], need, part) })
	}
	byURL := gives(plan.URL) || str.Is(`^(?:\{\s*["']default["']:\s*)?(?:dj_database_url\.config|env\.db(?:_url)?)\(\s*(?:\)|default|conn)`, databases.text)
	byParts := gives(plan.Host) && gives(plan.User) && gives(plan.Password) && gives(plan.Database) && !str.HasAny(databases.text, " if ", "{}")
	if byURL || byParts {
		return nil
	}
	wire.ConnectParts(d.Project, need, "DB_", "HOST PORT USER PASSWORD NAME")
	options := `"ENGINE": "` + engine + `"`
	if d.settings.Find("ATOMIC_REQUESTS", `ATOMIC_REQUESTS\W+True`).OK() {
		options += `, "ATOMIC_REQUESTS": True`
	}
	if engine == "django.db.backends.mysql" {
		options += `, "OPTIONS": {"charset": "utf8mb4", "ssl": {"ca": os.getenv("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt")}}`
	}
	server := `{` + options + `, **{key: os.environ["DB_" + key] for key in ("HOST", "PORT", "USER", "PASSWORD", "NAME")}}`
	if d.settings.Mentions("DATABASE_ROUTERS").OK() { // which may name a replica
		return []string{`DATABASES = {alias: ` + server + ` for alias in DATABASES}`}
	}
	return []string{`DATABASES = {"default": ` + server + `}`}
}
