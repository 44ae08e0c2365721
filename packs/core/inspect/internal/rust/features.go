package rust

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// askedFeatures lists the crate's features that its program requires, or with which its Dockerfile builds it.
func askedFeatures(p *project.Project, crate map[string]any, binary string) (asked []string) {
	for _, bin := range scan.Dig[[]any](crate, "bin") {
		if scan.Dig[string](bin, "name") == binary {
			asked = scan.Texts(scan.Dig[[]any](bin, "required-features"))
		}
	}
	declared := scan.Dig[map[string]any](crate, "features")
	for _, m := range p.File("Dockerfile").All(`cargo (?:build|install) .*(?:--features|-F)[ =]("[^"]*"|\S+)`) {
		asked = append(asked, str.Re(`[\w-]+`).FindAllString(m.Group(1), -1)...)
	}
	slices.Sort(asked)
	return slices.DeleteFunc(slices.Compact(asked), func(name string) bool { return declared[name] == nil || str.Is(`^(?:dev|debug|test|mock)`, name) })
}

// addedFeatures lists the features that the build turns on in the crate's own dependencies.
func addedFeatures(p *project.Project) (added []string) {
	const swagger = "utoipa-swagger-ui"
	isOwn := func(name string) bool { return p.Dep(name).File == p.File("Cargo.toml") }
	if p.Uses("sqlx/postgres", "sqlx/mysql") && isOwn("sqlx") && !program.UsesAny(p, `^(?:sqlx|sea-orm)/.*tls`) {
		added, p.NeedsOurImage = append(added, "sqlx/tls-rustls"), "builds SQLx without TLS"
		p.Assume("tls", "SQLx has no TLS feature, which Azure's databases need. The Dockerfile adds tls-rustls; better, add it in Cargo.toml.")
	}
	if isOwn(swagger) && !p.Uses(swagger+"/vendored") && str.Is(`"\^?[89][."]`, p.Dep(swagger).Line()) {
		added = append(added, swagger+"/vendored")
		p.Assume("install", "%s would download its pages from GitHub in each build. The Dockerfile takes them from the registry; better, add its feature vendored.", swagger)
	}
	return added
}

// featuresOff tells for each of the crate's features whether the build leaves it off.
func featuresOff(p *project.Project, crate map[string]any, asked []string) map[string]bool {
	declared, off := scan.Dig[map[string]any](crate, "features"), map[string]bool{}
	if strings.Contains(p.File("Dockerfile").Text, "--all-features") {
		return off
	}
	for name := range declared {
		off[name] = true
	}
	// Leptos's and Dioxus's own tools turn on the last two.
	for on := append(slices.Clone(asked), "default", "ssr", "server"); len(on) > 0; on = on[1:] {
		if off[on[0]] {
			off[on[0]], on = false, append(on, scan.Texts(scan.Dig[[]any](declared, on[0]))...)
		}
	}
	return off
}

// leaveOutUncompiled blanks in the program's code what a release build passes over: tests, and what is for debugging or
// for a feature that is off. So no rule takes its variables or addresses for the program's own.
func leaveOutUncompiled(p *project.Project, off map[string]bool) {
	var modules []string
	for i, f := range p.Code {
		var text []byte
		for attribute := range (scan.Code{f}).All("#[cfg(", `^ *#\[cfg\((?:test|debug_assertions|(not\()?feature *= *"([\w-]+)"\)?)\)\]`) {
			negated, feature := attribute.Group(1) != "", attribute.Group(2)
			isOff, declared := off[feature]
			if isJudged := declared && p.Sub("src").Contains(f.Path); feature != "" && (!isJudged || isOff == negated) {
				continue
			}
			if text == nil {
				text = []byte(f.Text)
			}
			if text[attribute.End-1] == ' ' { // within an item that is already blank
				continue
			}
			item := itemAfter(attribute)
			if name := str.Capture(`^\s*(?:pub\S* )?mod (\w+);$`, item.Group(0)); name != "" {
				modules = append(modules, path.Join(moduleFolder(f), name))
			}
			for at := attribute.Start; at < item.End; at++ {
				if text[at] != '\n' {
					text[at] = ' '
				}
			}
		}
		if text != nil {
			p.Code[i] = f.WithText(string(text))
		}
	}
	p.Code = p.Code.Where(func(f *scan.File) bool {
		return !slices.ContainsFunc(modules, func(module string) bool { return f.Path == module+".rs" || strings.HasPrefix(f.Path, module+"/") })
	})
}

// itemAfter is the span of what an attribute is about. As rustfmt leaves it, that ends at the attribute's own indent.
func itemAfter(attribute scan.Match) scan.Match {
	indent, length, opened := strings.Index(attribute.Group(0), "#"), 0, false
	for line := range strings.Lines(attribute.File.Text[attribute.End:]) {
		code, _, _ := strings.Cut(strings.TrimRight(line, " \n"), " //")
		isOutermost := length == 0 || len(line)-len(strings.TrimLeft(line, " ")) <= indent
		if isOutermost && str.HasSuffix(code, ";", "}", ",") || !opened && strings.HasSuffix(code, ";") {
			return attribute.Next(length + len(code))
		}
		length, opened = length+len(line), opened || strings.Contains(code, "{")
	}
	return attribute.Next(0)
}

// moduleFolder holds the files of the modules that a file declares.
func moduleFolder(f *scan.File) string {
	if str.HasSuffix(f.Path, "/main.rs", "/lib.rs", "/mod.rs") {
		return path.Dir(f.Path)
	}
	return strings.TrimSuffix(f.Path, ".rs")
}
