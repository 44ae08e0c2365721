package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/compose"
	"kickstart/packs/core/inspect/internal/dotnet"
	"kickstart/packs/core/inspect/internal/golang"
	"kickstart/packs/core/inspect/internal/jvm"
	"kickstart/packs/core/inspect/internal/node"
	"kickstart/packs/core/inspect/internal/own"
	"kickstart/packs/core/inspect/internal/php"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/python"
	"kickstart/packs/core/inspect/internal/ruby"
	"kickstart/packs/core/inspect/internal/rust"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/site"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/wire"
	"kickstart/packs/plan"
)

// A reader returns the runnable projects in a folder: none for a library, or if
// the folder is not of its kind.
type reader func(scan.Folder) ([]*project.Project, error)

// Where a folder suits several stacks the earlier wins: a Django app's
// package.json only builds its assets.
func stacks() []reader {
	return []reader{dotnet.Inspect, jvm.Inspect, golang.Inspect, rust.Inspect, ruby.Inspect, php.Inspect, python.Inspect, node.Inspect}
}

const maxProjects = 2000

// Inspect finds the services in a repository. An error names the file that is
// broken or unsupported.
func Inspect(src plan.Source) (_ plan.App, err error) {
	defer scan.CatchExhaustion(&err)
	r := scan.Open(src)
	if len(r.Paths) == 0 {
		return plan.App{}, errors.New("the folder is empty; choose the one that holds your app")
	}
	if len(r.Roots) > maxProjects {
		return plan.App{}, fmt.Errorf("the repository holds more than %d projects; choose the folder of one app", maxProjects)
	}
	if err := compose.Read(r); err != nil {
		return plan.App{}, err
	}
	projects, err := projects(r)
	switch {
	case err != nil:
		return plan.App{}, err
	case len(projects) == 0:
		return plan.App{}, nothingToRun(r)
	case len(projects) > project.MaxServices:
		return plan.App{}, fmt.Errorf("the repository holds more than %d services; choose the folder of one app", project.MaxServices)
	}

	app := plan.App{Name: plan.Label(path.Base(cmp.Or(src.Name(), projects[0].Title)))}
	var own []int
	for _, p := range projects {
		own = append(own, len(app.Services))
		app.Services = append(app.Services, services(p, app.Name, len(projects) == 1)...)
	}
	makeNamesUnique(app.Services)
	wire.PointAtSiblings(projects, app.Services, own)
	app.Services[0].Assumptions = append(app.Services[0].Assumptions, unread(r)...)
	app.Taken = takenFolders(r)
	app.Existing = existing(r, app)
	app.Submodules = needsSubmodules(r, app.Services)
	return app, nil
}

// maxUnread is how many files that could not be read are named.
const maxUnread = 5

// unread names the files whose evidence is missing. The parser's own message
// might quote a secret, so only its line is given.
func unread(r *scan.Repo) (named []plan.Assumption) {
	for _, name := range str.SortedKeys(r.Files) {
		var why string
		switch f := r.Files[name]; {
		case errors.Is(f.Err, fs.ErrPermission):
			why = "could not be opened"
		case errors.Is(f.Malformed, scan.ErrTooManyKeys):
			why = scan.ErrTooManyKeys.Error()
		case f.Malformed != nil:
			why = "has a syntax error"
			if line := str.Capture(` line (\d+)`, f.Malformed.Error()); line != "" {
				why += " at line " + line
			}
		}
		if why != "" && len(named) < maxUnread {
			named = append(named, plan.Assumption{About: "source", Text: name + " " + why + ", so whatever it says is missing here."})
		}
	}
	return named
}

// projects looks in each folder that has a manifest, and only then for apps
// that have none.
func projects(r *scan.Repo) ([]*project.Project, error) {
	var all []*project.Project
	dirs := slices.SortedFunc(maps.Keys(r.Roots), func(a, b string) int {
		return cmp.Compare(strings.TrimPrefix(a, "."), strings.TrimPrefix(b, "."))
	})
	for _, dir := range dirs {
		if r.IsAside(dir) || slices.ContainsFunc(all, func(p *project.Project) bool { return slices.Contains(p.Absorbed, dir) }) {
			continue
		}
		found, err := projectsIn(r.At(dir), stacks())
		if err != nil {
			return nil, err
		}
		if all = append(all, found...); len(all) > 4*project.MaxServices { // some may yet prove to be tools
			return all, nil
		}
	}
	if !r.Roots["."] && len(all) == 0 || onlyToolingAtRoot(r, all) {
		found, err := projectsIn(r.At("."), []reader{golang.InspectBare, php.InspectBare, python.InspectBare, node.InspectBare, node.InspectStatic})
		if err != nil {
			return nil, err
		}
		all = found
	} else if !r.Roots["."] && !slices.ContainsFunc(all, func(p *project.Project) bool { return p.Language != "static" }) {
		found, err := golang.InspectBare(r.At(".")) // the server of those pages
		if err != nil {
			return nil, err
		}
		all = append(found, all...)
	}
	all = site.Join(all)
	all = append(all, own.Projects(r, dirs, all)...)
	if all = withoutTools(withoutExtras(all)); len(all) == 1 {
		all[0].ClaimDockerfileAbove()
	}
	return all, nil
}

// onlyToolingAtRoot is true of a site or script whose manifest starts nothing.
func onlyToolingAtRoot(r *scan.Repo, found []*project.Project) bool {
	return len(found) == 0 && !slices.ContainsFunc(r.At(".").Entries(), func(name string) bool { return scan.ForeignLanguage(name) != "" })
}

// projectsIn prefers a server to a static site, and that to a script.
func projectsIn(f scan.Folder, stacks []reader) ([]*project.Project, error) {
	var best []*project.Project
	for _, read := range stacks {
		found, err := read(f)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found, func(p *project.Project) bool { return p.Protocol != plan.Worker }) {
			return found, nil
		}
		if len(best) == 0 {
			best = found
		}
	}
	return best, nil
}

// withoutExtras drops what lies beside an app without being part of it: its
// manual, its load tests, and a course's unfinished copy of it.
func withoutExtras(all []*project.Project) []*project.Project {
	const (
		beside     = `(?i)(?:^|/)(?:etc|deploy\w*|infra|terraform|load[-_]?(?:gen|test)\w*|k6|locust|storybook|documentation)(?:/|$)`
		complete   = `(?i)(^|/)(?:final|completed?|finished|end|solution)(/|$)`
		unfinished = `(?i)(^|/)(?:starter|initial|begin|start)(/|$)`
	)
	finished := func(dir string) bool {
		return slices.ContainsFunc(all, func(o *project.Project) bool {
			return str.Re(complete).ReplaceAllString(o.Dir, "$1*$2") == str.Re(unfinished).ReplaceAllString(dir, "$1*$2")
		})
	}
	kept := slices.DeleteFunc(slices.Clone(all), func(p *project.Project) bool {
		onlyTests := str.Is(`\b(?:newman run|cypress (?:run|open)|playwright test|k6 run)\b`, strings.Join(p.Image.Start, " "))
		return onlyTests || str.Is(beside, p.Dir) && !p.InCompose().OK() || p.Framework == "docusaurus" || str.Is(unfinished, p.Dir) && finished(p.Dir)
	})
	if slices.ContainsFunc(kept, func(p *project.Project) bool { return p.Protocol != plan.Worker }) {
		return kept
	}
	return all
}

// withoutTools drops command-line programs that lie beside real services.
func withoutTools(all []*project.Project) []*project.Project {
	if services := slices.DeleteFunc(slices.Clone(all), (*project.Project).IsTool); len(services) > 0 {
		return services
	}
	return all
}

func nothingToRun(r *scan.Repo) error {
	const supported = "Kickstart builds Node, Python, Go, Java, Kotlin, .NET, Rust, Ruby, PHP and static sites; anything else needs a Dockerfile of its own"
	manifests := r.Manifests()
	if len(manifests) == 0 {
		return errors.New("found no project file such as package.json, pyproject.toml, go.mod or pom.xml. " + supported)
	}
	slices.SortStableFunc(manifests, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, name := range manifests {
		if language := scan.ForeignLanguage(path.Base(name)); language != "" {
			return fmt.Errorf("%s: %s is not supported. %s", name, language, supported)
		}
	}
	if r.At(path.Dir(manifests[0])).File("package.json").Find(`"(?:expo|react-native|electron)"\s*:`).OK() {
		return fmt.Errorf("%s: this is a mobile or desktop app; choose the folder of its server, "+
			"or add a Dockerfile that serves its web build", manifests[0])
	}
	if i := slices.IndexFunc(manifests, func(name string) bool { return r.IsAside(path.Dir(name)) }); i >= 0 {
		return fmt.Errorf("%s: found nothing to start outside examples and tests; if the app is among them, as in %s, "+
			"choose its own folder", manifests[0], path.Dir(manifests[i]))
	}
	return fmt.Errorf("%s: found nothing to start, so this looks like a library; add a start script, a main program or a Procfile, "+
		"or choose the app's own folder", manifests[0])
}

func makeNamesUnique(services []plan.Service) {
	taken := map[string]bool{}
	for _, server := range (plan.Plan{App: plan.App{Services: services}}).Servers() {
		taken[string(server.Need)] = true
	}
	for i := range services {
		base := services[i].Name
		for n := 2; taken[services[i].Name]; n++ {
			services[i].Name = plan.Label(fmt.Sprintf("%s-%d", base, n))
		}
		taken[services[i].Name] = true
	}
}
