package dotnet

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/wire"
	"kickstart/packs/plan"
)

// sqliteConnection matches a connection string that names a SQLite file.
const sqliteConnection = `(?i:(?:Data ?Source|Filename) *=[^;"]*\.(?:db|sqlite3?)\b)`

// findBundledProviders lists those that the code calls and that ASP.NET Core 2's own package brings.
func (a *app) findBundledProviders() {
	for _, provider := range []string{"SqlServer", "Sqlite"} {
		name := "microsoft.entityframeworkcore." + strings.ToLower(provider)
		if call := a.Code.Mentions(".Use" + provider + "("); call.OK() && !a.Uses(name) && a.Uses("microsoft.aspnetcore.all", "microsoft.aspnetcore.app") {
			a.Deps[name] = call
		}
	}
}

// chooseProvider believes the Entity Framework providers that the code calls
// over the packages that it lists, which are often left over from another.
func (a *app) chooseProvider() {
	called := map[plan.Need]bool{}
	const provider = `\.(?:Use|Add)(?:SqlServer|AzureSql|Npgsql|MyS[qQ][lL]|Sqlite|InMemoryDatabase)\b|new (?:Sql|Npgsql|MySql)Connection\(`
	for m := range a.Code.All(".Use|.Add|Connection(", provider) {
		spelled := strings.NewReplacer("Npgsql", "postgres", "AzureSql", "mssql", "new Sql", "mssql").Replace(m.Group(0))
		called[backing.Named(spelled)] = true
	}
	// An app that offers both comes set up for SQLite.
	if a.Code.Mentions(".UseSqlite").OK() && a.settings.Find(`"`+sqliteConnection).OK() {
		called[plan.SQLServer] = false
	}
	chosen, stated := a.providerInSettings()
	if stated = stated && called[chosen]; stated {
		called = map[plan.Need]bool{chosen: true}
	}
	for _, b := range backing.Services() {
		// MongoDB is among the choices unless it has settings of its own.
		offered := backing.IsSQL(b.Need) || stated && b.Need == plan.MongoDB && !str.Is(`(?i)mongo`, a.settings.Text)
		if offered && !called[b.Need] && len(called) > 0 {
			a.forgetClients(b)
		}
	}
}

// providerInSettings reads the setting that chooses among providers. SQLite is the need "".
func (a *app) providerInSettings() (plan.Need, bool) {
	for _, name := range []string{"appsettings.Production.json", "appsettings.json"} {
		values := appSettings(a.File(name))
		for _, key := range str.SortedKeys(values) {
			value := values[key].Group(1)
			if str.Is(`(?i)provider$|(?:db|database)_*(?:type|engine)$`, key) && str.Is(`(?i)^(?:sqlite|postgres(?:ql)?|mysql|mariadb|mssql|sqlserver)$`, value) {
				return backing.Named(value), true
			}
		}
	}
	return "", false
}

// dropUnusedClients leaves out the servers, other than databases, that the settings switch off or name only in a comment.
func (a *app) dropUnusedClients() {
	on, off := map[plan.Need]bool{}, map[plan.Need]bool{}
	for _, name := range a.Glob("appsettings*.json") {
		for key, m := range appSettings(a.File(name)) {
			on[backing.Named(key)] = true
			off[backing.Named(key)] = off[backing.Named(key)] || str.Is(`(?i)__enabled?$`, key) && m.Group(1) == "false" && m.File == a.settings
		}
	}
	for _, b := range backing.Services() {
		onlyInComment := !on[b.Need] && str.Is(`(?im)^\s*//\s*"\w*`+string(b.Need), a.settings.Text)
		if (off[b.Need] || onlyInComment) && !backing.IsSQL(b.Need) && b.Need != plan.MongoDB {
			a.forgetClients(b)
		}
	}
}

func (a *app) forgetClients(b backing.Service) {
	for client := range strings.FieldsSeq(b.Clients) {
		prefix, wild := strings.CutSuffix(client, "*")
		maps.DeleteFunc(a.Deps, func(name string, _ scan.Match) bool { return name == prefix || wild && strings.HasPrefix(name, prefix) })
	}
}

// freeProviders has the code read from a variable the connection string that it hands a provider.
func (a *app) freeProviders() {
	const literal = `(\.Use(SqlServer|Npgsql|MyS[qQ][lL])\()@?"[^"]*"`
	if fixed := a.Code.Find(".Use", literal); fixed.OK() && backing.IsSQL(a.Database()) {
		wire.ReadsAddress(a.Project, a.Database(), "DATABASE_URL", fixed, `s#`+literal+`#\1System.Environment.GetEnvironmentVariable("DATABASE_URL")#g`)
	}
	if backing.IsSQL(a.Database()) || a.Data != "" {
		return
	}
	const file = `(\.UseSqlite\(\$?@?"(Data ?Source|File[nN]ame) *= *)([^";]+)`
	if fixed := a.Code.Find(".UseSqlite(", file); fixed.OK() && !strings.Contains(fixed.Group(3), ":memory:") {
		a.KeepsData(fixed)
		a.NeedsOurImage = project.WritesBesideCode
		a.Rewrite(fixed.File, "The database's file goes to a volume.", `s#`+file+`#\1`+path.Join(project.DataDir, "app.db")+`#g`)
	} else if a.Database() == "" && append(scan.Code{a.settings}, a.Code...).Find(".UseInMemoryDatabase(|:memory:", `\w`).OK() {
		a.KeepsDataInMemory()
	}
}

// verifyPostgres has Npgsql check the server's certificate. Its releases 6 and 7 refuse TLS that does not.
func (a *app) verifyPostgres() {
	client := a.Dep("npgsql*")
	if !client.OK() || semver.Older(cmp.Or(str.Capture(`Version="(\d+)`, client.After()), a.Version), "6") {
		return
	}
	for _, v := range a.Vars {
		if v.Need == plan.Postgres && v.Part == plan.DotNet {
			v.Format = "Host={host};Port={port};Database={database};Username={user};Password={password};SSL Mode=VerifyFull"
		}
	}
}
