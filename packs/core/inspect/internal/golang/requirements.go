package golang

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// unnamed is what a module with no go.mod is called, if its imports do not say.
const unnamed = "app"

// downloadSteps fetch the modules in a layer of their own, where go.mod and go.sum are enough for that.
func (m module) downloadSteps(here string) []plan.Step {
	if here != "." || !m.Has("go.sum") || m.Has("go.work") || str.Is(`=>\s*\.`, m.mod.Text) {
		return nil
	}
	return []plan.Step{recipe.CopyIn("go.mod", "go.sum"), recipe.Run("go mod download")}
}

// resolveSteps make the go.mod and go.sum that the repository lacks.
func (m module) resolveSteps(p *project.Project, here string) []plan.Step {
	switch {
	case !m.Has("go.mod"):
		return []plan.Step{recipe.Run(recipe.Quote("go", "mod", "init", cmp.Or(m.name, unnamed)) + " && go mod tidy")}
	case !m.Has("go.sum") && str.Is(`require\s`, m.mod.Text) && !p.Context().Has("go.work"):
		p.Assume("install", "There is no go.sum, so the build resolves modules afresh; run go mod tidy and commit it.")
		return []plan.Step{recipe.Run(recipe.InDir(here, "go mod tidy -e"))}
	}
	return nil
}

// nameRelativeImports spells in full the imports such as "../models", which Go took before it had modules.
func (m module) nameRelativeImports(p *project.Project) {
	for _, f := range p.Code.Holding(`"./`, `"../`) {
		var script []string
		for _, pkg := range importsOf(f) {
			if !pkg.isRelative() || !m.Contains(m.folderOf(pkg)) {
				continue
			}
			if full := path.Join(cmp.Or(m.name, unnamed), m.Rel(m.folderOf(pkg))); str.Is(`^[\w./-]+$`, full) {
				script = append(script, fmt.Sprintf(`%ds#"\.[^"]*"#"%s"#`, pkg.at.LineNumber(), full))
			}
		}
		if len(script) > 0 {
			p.Patch(f, "A module cannot import by a relative path.", strings.Join(script, "; "))
			p.NeedsOurImage = "leaves relative imports, which Go now refuses"
		}
	}
}

// updateSteps replace the drivers that predate the way in which today's databases check a password.
func (m module) updateSteps(p *project.Project, here string) (steps []plan.Step) {
	for _, driver := range []struct {
		need                 plan.Need
		module, least, taken string
	}{
		{plan.Postgres, "github.com/lib/pq", "1.1", "v1.10.9"},
		{plan.MySQL, "github.com/go-sql-driver/mysql", "1.4", "v1.7.1"},
	} {
		pinned := m.version(driver.module)
		if !p.Requires(driver.need) || !semver.Older(pinned, driver.least) {
			continue
		}
		update := recipe.Run(recipe.InDir(here, "go get "+driver.module+"@"+driver.taken))
		steps = append(steps, recipe.Because("The pinned driver cannot sign in to today's "+string(driver.need)+".", update))
		p.Assume("install", "%s %s cannot sign in to today's %s, so the image has %s; update go.mod.", driver.module, pinned, driver.need, driver.taken)
		p.NeedsOurImage = "builds with a driver that is too old"
	}
	return steps
}

// modFlag lets the build complete go.mod and go.sum, as Go did unasked before 1.16.
func (m module) modFlag(p *project.Project) string {
	switch stated := cmp.Or(m.mod.Find(`(?m)^go (\S+)`).Group(1), "1.11"); {
	case !m.Has("go.mod") || p.Context().Has("go.work"):
		return ""
	case semver.Older(stated, "1.17") || m.lacksRequirement(p):
		return " -mod=mod"
	}
	// Only Go can tell that a go.mod is untidy. Vendored modules, which inspection does not see, are used as they are.
	return " $(test -d vendor || echo -mod=mod)"
}

// lacksRequirement reports whether the program imports a module that go.mod does not name.
func (m module) lacksRequirement(p *project.Project) bool {
	required := func(prefix scan.Folder) bool { return strings.Contains(m.mod.Text, prefix.Path+" v") }
	return slices.ContainsFunc(str.SortedKeys(p.Deps), func(name string) bool {
		return str.Is(`^[\w-]+\.[\w.]+/`, name) && !slices.ContainsFunc(m.Repo.At(name).Upward(), required)
	})
}
