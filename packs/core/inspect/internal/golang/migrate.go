package golang

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
)

// migrationSwitch matches the name of a variable that has the app migrate as it starts.
const migrationSwitch = `^(?:APP_|DB_|DATABASE_|POSTGRES_|MYSQL_)?(?:RUN_|AUTO_?|ENABLE_|APPLY_)?(?:DB_)?MIGRAT(?:E|IONS?)(?:_(?:ENABLED?|ON_START\w*|ON_BOOT|DB|UP))?$`

// migrationFlag finds a flag that asks the program to migrate; its name is group 1.
func migrationFlag(p *project.Project) scan.Match {
	const name = `((?:auto|run|db)?[-_]?[mM]igrat(?:e|ions?)(?:[:-](?:up|run))?)"`
	return scan.Either(
		p.Code.Find("igrat", `\.Bool(?:Var)?P?\((?:&[\w.]+, *)?"`+name+`, *(?:"\w", *)?false`),
		p.Code.Find("Flag(", `\bHasFlag\("`+name),
		argumentReaders(p).Find("--migrat", `"--`+name))
}

// migratesOnRequest reports whether the program leaves its SQL files to another program, or applies them only when it is asked to.
func migratesOnRequest(p *project.Project) bool {
	apart := slices.ContainsFunc(p.Tree(), func(name string) bool { return strings.HasSuffix(name, "/main.go") && str.Is(`migrat[^/]*/main`, name) })
	asked := apart || subcommand(p, migratingCommands).OK() || migrationFlag(p).OK() || conditionOf(p, tables.GoSchemaCall(p), 2).OK()
	return asked && !renamesMigrationsTable(p)
}

// renamesMigrationsTable reports whether the program records its migrations where their own tool would not look.
func renamesMigrationsTable(p *project.Project) bool {
	renamed := p.Code.Find("MigrationsTable:|SetTableName(|x-migrations-table", `\w`)
	return renamed.OK() && !str.HasAny(renamed.Line(), "schema_migrations", "goose_db_version")
}

// migratingProgram finds the module's program that makes the tables of another, unless a tool can in its place.
func (m module) migratingProgram(p *project.Project) scan.Match {
	i := slices.IndexFunc(m.mains, func(main scan.Match) bool {
		dir := m.Rel(path.Dir(main.File.Path))
		// One with a longer name, beside an app that makes its own tables, moves data once.
		return main.File != p.Code[0] && str.Is(`(?i)migrat`, dir) && (str.Is(`(?:^|/|db.?|auto)migrat[a-z]*(?:/|$)`, dir) || !tables.MakesTables(p))
	})
	if i < 0 {
		return scan.Match{}
	}
	hasTool := slices.ContainsFunc(tables.SQLSources(m.Folder), func(f *scan.File) bool { return tables.ToolFor(p, f) != "" })
	hasStepsInGo := slices.ContainsFunc(m.Tree(), func(name string) bool { return str.Is(numbered, name) && strings.HasSuffix(name, ".go") })
	if hasTool && !hasStepsInGo {
		return scan.Match{}
	}
	return m.mains[i]
}

// findMigration has the app make its tables in its own way: by another program, a subcommand, a flag or a setting.
// plain is the program with its flags.
func findMigration(p *project.Project, plain []string, migrator scan.Match) {
	if !backing.IsSQL(p.Database()) && p.Data == "" {
		return
	}
	keepTables(p)
	switched := setMigrationVariables(p)
	command, flag := subcommand(p, migratingCommands), migrationFlag(p)
	switch {
	case migrator.OK():
		own := p.Code.Where(func(f *scan.File) bool { return path.Dir(f.Path) == path.Dir(migrator.File.Path) })
		migrateUnlessHarmful(p, migrator, recipe.Quote(slices.Concat([]string{program.Binary(p, "migrate")}, flagsOf(own, plain))...), own)
	case !tables.GoSchemaCall(p).OK(), tables.FindMigrations(p).Tool != "" && !renamesMigrationsTable(p):
	case command.OK() && strings.HasSuffix(command.Group(1), "up"):
		p.MigrateWith(command, withCommand(p, plain, command))
	case command.OK():
		migrateUnlessHarmful(p, command, withCommand(p, plain, command), p.Code.Where(func(f *scan.File) bool {
			return f == command.File || path.Dir(f.Path) == path.Dir(command.File.Path) && strings.Contains(f.Path, "migrat")
		}))
	case flag.OK():
		migrateByFlag(p, plain, flag)
	case !switched:
		migrateAlways(p)
	}
}

// flagsOf returns those of a command's flags that another program declares too.
func flagsOf(other scan.Code, command []string) []string {
	return slices.DeleteFunc(slices.Clone(command[1:]), func(flag string) bool {
		return !other.Mentions(`"` + str.Capture(`^--([^=]+)`, flag) + `",`).OK()
	})
}

func migrateByFlag(p *project.Project, plain []string, flag scan.Match) {
	switch {
	case refusesMigration(p, nil):
	case endsAfterMigrating(flag):
		p.MigrateWith(flag, recipe.Quote(plain...)+" --"+flag.Group(1))
	default:
		p.Image.Start, p.Migrates = append(p.Image.Start, "--"+flag.Group(1)), true
		p.Note(flag, "migrates as it starts, with --%s", flag.Group(1))
	}
}

// setMigrationVariables tells the app where its migrations are, and reports whether a variable switches them on or off.
func setMigrationVariables(p *project.Project) (switched bool) {
	for _, name := range str.SortedKeys(p.Vars) {
		switch v := p.Vars[name]; {
		case str.Is(migrationSwitch, name) && str.Is(`(?i)^(?:true|false)$`, cmp.Or(v.Hint(), v.Value)):
			p.SetVar(name, strconv.FormatBool(!refusesMigration(p, nil)))
			switched = true
		case str.Is(`MIGRATIONS?_(?:URL|SOURCE|PATH|DIR)$`, name) && v.Hint() == "" && !v.Defaulted && tables.FindMigrations(p).First != nil:
			dir := p.Rel(tables.FindMigrations(p).Dir)
			if !str.HasSuffix(name, "PATH", "DIR") {
				dir = "file://" + dir
			}
			p.SetVar(name, dir)
		}
	}
	return switched
}

// migrateUnlessHarmful runs a command, whose own code is given, if it can be told to go up or does no harm.
func migrateUnlessHarmful(p *project.Project, at scan.Match, command string, own scan.Code) {
	if up := forwards(own); up != "" || !refusesMigration(p, own) {
		p.MigrateWith(at, command+up)
	}
}

// forwards returns the argument, after a space, with which a migrating command goes up and not down; "" if it takes none.
func forwards(command scan.Code) string {
	if flag := command.Find(`"up"`, `\.Bool(?:Var)?P?\((?:&[\w.]+, *)?"up"`); flag.OK() {
		return " --up"
	}
	const direction = `\.String(?:Var)?P?\((?:&[\w.]+, *)?"(direction|action|cmd|command|op|mode)"`
	if flag := command.Find(".String", direction); flag.OK() && command.Mentions(`"up"`).OK() {
		return " --" + flag.Group(1) + "=up"
	}
	if command.Find(`"up"|goose.Run`, `"up"|goose\.Run`).OK() {
		return " up"
	}
	return ""
}

// endsAfterMigrating reports whether a program that is given a flag to migrate does nothing else.
func endsAfterMigrating(flag scan.Match) bool {
	isCommand := strings.Contains(flag.Group(0), `"--`) // in the guise of a flag
	return isCommand || slices.ContainsFunc(flag.File.All(`(?im)\bif .*migrat.*\{$`), endsIn)
}
