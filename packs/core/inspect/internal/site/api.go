package site

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/node"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// apiPrefix stands in a page for the address that its API has on a developer's machine.
const apiPrefix = "/backend"

// lacksAddress is what is wrong with the repository's own Dockerfile for such a page.
const lacksAddress = "leaves the pages without the address of their API"

// localOrigin matches such an address, with its port as group 1.
const localOrigin = `(?:https?:|["'\x60])//(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)`

// localCalls lists the addresses on a developer's machine that the project's pages name.
func localCalls(p *project.Project) []scan.Match {
	pages := p.Code.Where(func(f *scan.File) bool {
		return !node.IsToolConfig(f.Path) && !str.HasAny(f.Path, "setupProxy", "proxy.conf")
	})
	return slices.Collect(pages.All("//localhost|//127.|//0.0", localOrigin))
}

// callAPI has pages call their API beneath a prefix of their own address, where
// they name a developer's machine. It reports whether they did.
func callAPI(p, api *project.Project, prefix string) bool {
	build := buildStage(p)
	if build == nil {
		return false
	}
	origin, local := localAPI(p, api), "http://localhost:"+strconv.Itoa(api.Port)
	if origin.OK() {
		local = "http://localhost:" + origin.Group(1)
	}
	variables := setAPIVariables(p, build, api, local)
	if !origin.OK() && len(variables) == 0 {
		return false
	}
	p.NeedsOurImage = lacksAddress
	p.Assume("address", "The pages in %s look for their API on a developer's machine, through %s. The Dockerfile has them call %s at the app's own address.",
		p.Dir, strings.Join(append(variables, local), " or "), cmp.Or(prefix, "it"))
	command := readdress(p, str.Capture(localOrigin, local), prefix, api)
	build.Steps = append(build.Steps, recipe.Because("The pages call their API where the cluster has it, not on the visitor's machine.", recipe.Run(command)))
	return true
}

// callOwnRoutes is for pages that a server renders, and that call its routes on a developer's machine. The server still may.
func callOwnRoutes(p *project.Project) {
	isOwn := func(call scan.Match) bool { return isAt(p, call) && strings.HasPrefix(call.After(), "/api/") }
	if build := buildStage(p); build != nil && p.Rendered != nil && slices.ContainsFunc(localCalls(p), isOwn) {
		p.NeedsOurImage = lacksAddress
		p.Assume("address", "The pages call the app's own routes at localhost:%d. The Dockerfile has the browser call them at the app's own address.", p.Port)
		command := replaceOrigin(p.Rendered.Browser, strconv.Itoa(p.Port)+"/api", "/api")
		build.Steps = append(build.Steps, recipe.Because("The pages call the app, not the visitor's machine.", recipe.Run(command)))
	}
}

// buildStage is nil for an image that has none.
func buildStage(p *project.Project) *plan.Stage {
	if i := slices.IndexFunc(p.Image.Stages, func(s plan.Stage) bool { return s.Name == "build" }); i >= 0 {
		return &p.Image.Stages[i]
	}
	return nil
}

// readdress returns the command that replaces a local address in the built
// code: by a prefix in the browser's, and by the API's Service in the server's.
func readdress(p *project.Project, port, prefix string, api *project.Project) string {
	if p.Pages != nil {
		return replaceOrigin(p.Pages.Built, port, prefix)
	}
	return replaceOrigin(p.Rendered.Browser, port, prefix) + " && " + replaceOrigin(p.Rendered.Server, port, clusterAddress(api))
}

// replaceOrigin returns the command that replaces in a folder's code each local address with a port, which a path may follow.
func replaceOrigin(dir, port, with string) string {
	command := "find " + recipe.Quote(dir) + ` -type f \( -name '*.js' -o -name '*.json' -o -name '*.html' \)` +
		` -exec sed -i -E 's#(https?:|(["\x27\x60]))//(localhost|127\.0\.0\.1|0\.0\.0\.0):` + port + `\b#\2` + with + `#g' {} +`
	if strings.HasSuffix(dir, "/build/client") { // SvelteKit would send its compressed copies instead
		command += " && find " + recipe.Quote(dir) + ` \( -name '*.js.gz' -o -name '*.js.br' \) -delete`
	}
	return command
}

// localAPI finds where the pages' own code names the API on a developer's machine, whose port may not be the image's.
func localAPI(p, api *project.Project) scan.Match {
	var other scan.Match
	for _, m := range localCalls(p) {
		if isAt(api, m) {
			return m
		}
		if !other.OK() && !slices.Contains([]string{"3000", "4200", "5173", "11434"}, m.Group(1)) && !str.Is(`(?i)keycloak|realm|redirect|issuer`, m.Line()) {
			other = m
		}
	}
	return other
}

// setAPIVariables builds with an address the variables that are to hold the API's, and lists them.
func setAPIVariables(p *project.Project, build *plan.Stage, api *project.Project, origin string) (names []string) {
	variables := p.Vars
	if p.Pages != nil {
		variables = p.Pages.Variables
	}
	for _, name := range str.SortedKeys(variables) {
		v := variables[name]
		if !node.NamesAPI(p, v) {
			continue
		}
		rest := str.Capture(`://[^/]+(/[\w./-]*)$`, v.Hint())
		if !strings.Contains(v.Hint(), "://") && !p.Code.Find("api/", `["'\x60}]/?api/`).OK() && api.Code.Find("/api", `["'\x60]/api\b`).OK() {
			rest = "/api"
		}
		build.Env, names = append(build.Env, name+"="+origin+rest), append(names, name)
		for i, step := range build.Steps { // its example no longer stands in
			build.Steps[i].Run = str.Re(`\b\w+=\S+ `).ReplaceAllStringFunc(step.Run, func(pair string) string {
				if strings.HasPrefix(pair, name+"=") {
					return ""
				}
				return pair
			})
		}
		if delete(p.Vars, name); p.Pages == nil && !str.Is(node.PublicPrefix, name) {
			p.SetVar(name, clusterAddress(api)+rest)
		}
	}
	return names
}

// clusterAddress is where other pods reach a project that is not alone.
func clusterAddress(p *project.Project) string {
	name := cmp.Or(p.Name, plan.Label(path.Base(p.Dir)))
	if p.Name == "" && p.Dir == "." {
		name = plan.Label(path.Base(cmp.Or(p.Repo.Src.Name(), p.Title)))
	}
	return "http://" + name + ":" + strconv.Itoa(p.Port)
}
