package storage

import (
	"slices"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// LeaveOutArchives keeps out of the image each archive at the top of the project that nothing there names.
// Such a file is usually a backup, and holds the secrets that are left out when they lie loose.
func LeaveOutArchives(p *project.Project) {
	const archive = `(?i)^(\w[\w.-]*?)(\.(?:tar(?:\.\w+)?|tgz|zip|rar|7z))$`
	if len(p.Image.Stages) == 0 || p.Language == "static" && p.Pages == nil { // plain pages may offer one for download
		return
	}
	archives := slices.DeleteFunc(slices.Clone(p.Entries()), func(name string) bool { return !str.Is(archive, name) })
	if len(archives) == 0 {
		return
	}
	texts := slices.Clone(p.Code)
	for _, entry := range p.Entries() {
		if !str.Is(`(?i)^readme|ignore$`, entry) {
			texts = append(texts, p.File(entry))
		}
	}
	for _, name := range archives[:min(len(archives), scan.MaxFollowed)] {
		parts := str.Re(archive).FindStringSubmatch(name)
		stem, ending := parts[1], parts[2]
		spellings := []string{name, stem + "*", "*" + ending, `"` + ending, "'" + ending, "}" + ending}
		if !slices.ContainsFunc(texts, func(f *scan.File) bool { return str.HasAny(f.Text, spellings...) }) {
			p.Image.Private = append(p.Image.Private, p.Context().Rel(p.Join(name)))
		}
	}
}
