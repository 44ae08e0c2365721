package golang

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// What the folder of a main package says of it.
const (
	toolFolder   = `migrat|seed|tools?\b|\bgen(?:\b|erat)|cli\b|ctl\b|client\b|lambda`
	serverFolder = `^\.$|serv|svc|api|web|http|rpc|gateway|admin|app\b`
	workerFolder = `\bwork\b|worker|consum|sched|cron|bot\b|daemon|process`
)

// services are the main functions of the programs that are not named as tools.
// Beside a program that bears the module's name, another must be named as a service, or be in a Compose file or Procfile.
func (m module) services() []scan.Match {
	folder := func(main scan.Match) string { return path.Dir(m.Rel(main.File.Path)) }
	mains := preferring(m.mains, func(main scan.Match) bool { return !str.Is(toolFolder, folder(main)) })
	name := str.Capture(`([^/]+)(?:/v\d+)?$`, m.name)
	isNamesake := func(main scan.Match) bool { return path.Base(folder(main)) == name }
	if slices.ContainsFunc(mains, func(main scan.Match) bool { return path.Base(folder(main)) == name+"d" }) {
		mains, name = slices.DeleteFunc(slices.Clone(mains), isNamesake), name+"d" // beside a daemon, the namesake is its client
	}
	if !slices.ContainsFunc(mains, isNamesake) {
		return mains
	}
	deploying := append(m.Glob("*compose*.y*ml"), "Procfile")
	return preferring(mains, func(main scan.Match) bool {
		deploys := func(file string) bool { return strings.Contains(m.File(file).Text, path.Base(folder(main))) }
		return isNamesake(main) || str.Is(workerFolder+"|"+serverFolder, folder(main)) || slices.ContainsFunc(deploying, deploys)
	})
}

// programs makes a project of each main package that serves or works; of a module with neither, only the first.
func (m module) programs() []*project.Project {
	mains := m.services()
	var programs []*project.Project
	for _, main := range mains[:min(len(mains), project.MaxServices+1)] {
		programs = append(programs, m.inspect(main))
	}
	if programs = servicesAmong(programs); len(programs) > 1 {
		for _, p := range programs {
			p.Dir = path.Dir(p.Code[0].Path)
			p.Own = p.FindDockerfile()
		}
	}
	return programs
}

// servicesAmong tells services from the tools that share their packages, and so their framework and even their listener.
func servicesAmong(programs []*project.Project) []*project.Project {
	hasServer := slices.ContainsFunc(programs, func(p *project.Project) bool { return p.Deliberate && p.Port != 0 })
	services := slices.DeleteFunc(slices.Clone(programs), func(p *project.Project) bool { return !p.Deliberate && (hasServer || p.Port == 0) })
	if len(services) == 0 {
		return programs[:min(len(programs), 1)]
	}
	return services
}

// preferring returns the items that are wanted or, if none is, all.
func preferring[T any](items []T, wanted func(T) bool) []T {
	if kept := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) }); len(kept) > 0 {
		return kept
	}
	return items
}
