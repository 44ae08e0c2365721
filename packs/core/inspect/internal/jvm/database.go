package jvm

import (
	"maps"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// addressedBy returns the backing service that a URL leads to, or "".
func addressedBy(url string) plan.Need {
	return backing.Named(str.Capture(`^(?:(?:jdbc|r2dbc):)?(?:p6spy:|log4jdbc:|pool:)?([\w+]+)://`, url))
}

// databaseURL finds the setting that holds the address of the app's SQL database.
func (a *app) databaseURL() property {
	for _, p := range a.settings {
		if str.Is(`^(?:jdbc|r2dbc):\w+:`, p.value()) {
			return p
		}
	}
	return property{}
}

// chooseDriver forgets the drivers of the databases that the app does not use.
// Where none is in sight, the build adds one in a way of its own, and the address is believed.
func (a *app) chooseDriver() {
	used, drivers := a.usedDatabase(), map[plan.Need]bool{}
	for name := range a.Deps {
		if need := backing.Named(name); backing.IsSQL(need) {
			drivers[need] = true
		}
	}
	if url := a.databaseURL(); len(drivers) == 0 && backing.IsSQL(used) && url.OK() {
		a.Require(used, url.Match)
	}
	if drivers[used] || a.isBoundToEmbedded() {
		maps.DeleteFunc(a.Deps, func(name string, _ scan.Match) bool {
			return backing.IsSQL(backing.Named(name)) && backing.Named(name) != used
		})
	}
}

// usedDatabase is the server that the app's address leads to or, if a variable hides that, its driver's class or its code names.
func (a *app) usedDatabase() plan.Need {
	if url := a.databaseURL(); url.OK() {
		return addressedBy(url.value())
	}
	for _, p := range a.settingsLike(`driverclassname$|hibernate\.dialect$|databaseplatform$`) {
		if named := backing.Named(p.value()); backing.IsSQL(named) {
			return named
		}
	}
	if a.readsEnvironment() {
		return ""
	}
	return addressedBy(a.sources().Find(`"jdbc:`, `jdbc:\w+://`).Group(0))
}

// inMemory is true of an app whose settings keep its database in its own process.
func (a *app) inMemory() bool {
	if url := a.databaseURL(); url.OK() {
		return str.Is(`^\w+:(?:h2|hsqldb|derby):(?:mem|.*memory)`, url.value())
	}
	return a.Uses("h2", "hsqldb") && !a.setting("spring.datasource.url").OK()
}

// isBoundToEmbedded is true of an app that has no profile for a database server and fills
// an empty database as it starts, which a second start would do again.
func (a *app) isBoundToEmbedded() bool {
	fills := a.resource(`/(?:data|import|schema)[\w-]*\.sql$`) != "" || len(a.runners().Holding("Runner")) > 0
	return a.databaseURL().OK() && a.inMemory() && fills && a.profileFor(plan.Postgres)+a.profileFor(plan.MySQL) == ""
}

// resource returns the first file on the class path that matches a pattern, or "".
func (a *app) resource(pattern string) string {
	if i := slices.IndexFunc(a.resources, func(name string) bool { return str.Is(pattern, name) }); i >= 0 {
		return a.resources[i]
	}
	return ""
}

// keepEmbedded moves an embedded database's file to a volume. In a file or in memory, it allows one replica.
func (a *app) keepEmbedded() {
	url := a.databaseURL()
	scheme := str.Capture(`^(jdbc:(?:sqlite:|h2:(?:file:)?|hsqldb:file:))(?:[^m:]|m[^e])`, url.value())
	const literal = `"jdbc:h2:(file:)?[.~/][^";]*`
	switch fixed := a.Code.Find(`"jdbc:h2:`, literal); {
	case fixed.OK() && !url.OK():
		a.KeepsData(fixed)
		a.NeedsOurImage = project.WritesBesideCode
		a.Rewrite(fixed.File, "The database's file goes to a volume.", `s#`+literal+`#"jdbc:h2:file:`+project.DataDir+`/app#g`)
	case a.inMemory() && a.Database() == "":
		a.KeepsDataInMemory()
	case scheme != "" && a.overridable(url):
		a.KeepsData(url.Match)
		// H2's options change the SQL that it takes. Others may hold a password.
		options := str.Re(`(?i);(?:MODE|NON_KEYWORDS|DATABASE_TO_\w+|CASE_\w+)=[\w,]+`).FindAllString(url.value(), -1)
		a.Bake(a.override(url), scheme+project.DataDir+"/app.db"+strings.Join(options, ""))
		if a.Framework == "spring-boot" {
			a.makeTables()
		}
	}
}
