package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/stack"
	"kickstart/packs/core/inspect/internal/str"
)

// makeMissingMigrations covers apps whose developers keep their migrations out of Git, or forgot the last ones.
func (d *djangoApp) makeMissingMigrations() {
	if d.settings.Mentions("MIGRATION_MODULES").OK() {
		return
	}
	var lacking, behind []string
	for _, f := range d.Code {
		dir, hasTables := d.appOfModels(f)
		if !hasTables {
			continue
		}
		switch migrations := dir.Sub("migrations").Glob("[0-9]*.py"); {
		case len(migrations) == 0:
			lacking = append(lacking, path.Base(dir.Path))
		case hasUnmigratedField(f, dir.Sub("migrations"), migrations):
			behind = append(behind, f.Path)
		}
	}
	if len(lacking)+len(behind) > 0 {
		d.NeedsOurImage = cmp.Or(d.NeedsOurImage, "lacks migrations for the app's models")
	}
	if len(lacking) > 0 {
		d.makeFirstMigrations(slices.Compact(slices.Sorted(slices.Values(lacking))))
	}
	if len(behind) > 0 {
		d.makeAdditions(behind)
	}
}

// makeAdditions has the build make migrations that add the missing tables and columns, and do nothing else. It makes
// none if Django would also remove something, since unattended it takes a renamed field for a new one and an old one.
func (d *djangoApp) makeAdditions(models []string) {
	const script = "container_migrations"
	d.Assume("migrate", "%s has a field that no migration adds, so the image is built with one that only adds, unless a field was also removed or renamed. "+
		"Run makemigrations and commit the result; if you have deployed by then, apply its additions with --fake.", strings.Join(models, ", "))
	d.addModule(script, "The repository's migrations lack some fields of its models.",
		"import django.conf, django.utils.translation, pathlib",
		"django.conf.settings.DATABASES = {}",
		"django.setup()",
		"django.utils.translation.deactivate_all()  # or each translated label would count as a change",
		"from django.apps import apps",
		"from django.db.migrations import autodetector, loader, state, writer",
		`own = {app.label for app in apps.get_app_configs() if not app.path.startswith("`+venv+`")}`,
		"history = loader.MigrationLoader(None, ignore_no_migrations=True)",
		"detector = autodetector.MigrationAutodetector(history.project_state(), state.ProjectState.from_apps(apps))",
		`changes = detector.changes(history.graph, own, migration_name="added_by_image")`,
		"made = [migration for app in own & set(changes) for migration in changes[app]]",
		"def does(step, *verbs): return type(step).__name__.startswith(verbs)",
		`if set(changes) - own or any(does(step, "Remove", "Delete", "Rename") for migration in made for step in migration.operations):`,
		`    raise SystemExit("The models do not only add to the migrations.")`,
		"for migration in made:",
		`    migration.operations = [step for step in migration.operations if does(step, "Create", "Add", "AlterUniqueTogether")]`,
		"for name, text in [(file.path, file.as_string()) for file in map(writer.MigrationWriter, made)]:",
		`    pathlib.Path(name).write_text(text, "utf-8")`)
	const orAsTheyAre = ` || echo "No migration was added; run makemigrations and commit the result."`
	d.prepare = append(d.prepare, recipe.Run(stack.WithPlaceholders(d.Project, "python "+script+".py"+orAsTheyAre)))
}

// makeFirstMigrations has the build make them. Django itself says which of the project's apps are installed and have none by then.
func (d *djangoApp) makeFirstMigrations(names []string) {
	d.Assume("migrate", "Migrations for %s are missing, so the image is built with new ones. "+
		"Commit your own before you change a model, or the change will not reach the database.", strings.Join(names, ", "))
	const script = `import django.apps, django.conf, django.core.management as m; django.conf.settings.DATABASES = {}; django.setup(); ` +
		`from django.db.migrations.loader import MigrationLoader as L; history = L(None, ignore_no_migrations=True).graph; ` +
		`own = [app.label for app in django.apps.apps.get_app_configs() if not app.path.startswith("` + venv + `") and any(app.get_models())]; ` +
		`apps = [app for app in own if not history.leaf_nodes(app)]; apps and m.call_command("makemigrations", *apps, interactive=False)`
	d.prepare = append(d.prepare, recipe.Because("The repository has no migrations for some models.", recipe.Run(stack.WithPlaceholders(d.Project, "python -c '"+script+"'"))))
}

// appOfModels returns the folder of the app that a file belongs to, and whether the file defines tables that the settings load.
func (d *djangoApp) appOfModels(f *scan.File) (dir scan.Folder, hasTables bool) {
	dir = d.Repo.At(path.Dir(f.Path))
	if path.Base(dir.Path) == "models" {
		dir = dir.Sub("..")
	} else if path.Base(f.Path) != "models.py" {
		return dir, false
	}
	concrete := len(f.All(`(?m)^class \w+\(`)) > strings.Count(f.Text, "abstract = True")
	name := path.Base(dir.Path)
	return dir, concrete && d.settings.Find(name+`"|`+name+"'|"+name+".apps.", `^\s*["'][\w.]+["']\s*(?:[,#\])]|$)|APPS`).OK()
}

// hasUnmigratedField reports whether a model has a field that none of its app's migrations names.
func hasUnmigratedField(models *scan.File, dir scan.Folder, migrations []string) bool {
	if len(migrations) > maxMigrations || strings.Contains(models.Text, "abstract = True") || strings.Contains(models.Text, "managed = False") {
		return false
	}
	var history strings.Builder
	for _, name := range migrations {
		history.WriteString(dir.File(name).Text)
	}
	return slices.ContainsFunc(models.All(`(?m)^(?:    |\t)(\w+) = models\.(?:\w+Field|ForeignKey)\(`), func(field scan.Match) bool {
		return strings.HasPrefix(statement(field), "class ") && !str.HasAny(history.String(), `"`+field.Group(1)+`"`, "'"+field.Group(1)+"'")
	})
}

// maxMigrations is the length of a history beyond which it is trusted without being read.
const maxMigrations = 60

func (d *djangoApp) findMigration(admin string, entry scan.Match) {
	if !backing.IsSQL(d.Database()) && d.Data == "" && !d.Uses("djongo") {
		return
	}
	// Checks import every view, so a query made on import would come before its table; and they refuse some stand-ins.
	command := admin + " migrate --noinput --skip-checks"
	if meets(d.pins, "django>=1.10") && meets(d.pins, "django<3.1") { // which skips them only when it is called from code
		command = admin + ` shell -c 'from django.core.management import call_command; call_command("migrate", interactive=False)'`
	} else if meets(d.pins, "django<1.10") {
		command = admin + " migrate --noinput"
	}
	if d.settings.Mentions("DatabaseCache").OK() {
		command += " && " + admin + " createcachetable"
	}
	if groups := d.groupMakers(); len(groups) > 0 {
		command += " && " + admin + " shell -c 'from django.contrib.auth.models import Group; " + strings.Join(groups, "; ") + "'"
	}
	d.MigrateWith(scan.Either(d.settings.Mentions("DATABASES"), entry), command)
}

// groupMakers returns a statement for each group of users that the code takes for granted,
// and that its developer made by hand. A new group has no members and no permissions.
func (d *djangoApp) groupMakers() (statements []string) {
	for _, m := range scan.AtMost(scan.MaxFollowed, d.Code.All("Group.objects.get(", `\bGroup\.objects\.get\(name *= *["']([\w -]+)["']\)`)) {
		if m.File.Find(`django\.contrib\.auth\.models import .*\bGroup\b`).OK() {
			statements = appendNew(statements, `Group.objects.get_or_create(name="`+m.Group(1)+`")`)
		}
	}
	return statements
}
