package own

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/ownfile"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
)

// reasonToReplace says why the image is better built from our recipe than from
// the project's own Dockerfile, or "". Most Dockerfiles are written for a
// developer's machine, so one is built only if it was evidently made for
// production, or if it does something that the recipe would leave out.
func reasonToReplace(p *project.Project, d *ownfile.Dockerfile) string {
	if fault := cmp.Or(fault(p, d), cannotMigrate(p, d)); fault != "" || d.Err != nil || goesBeyondRecipe(p, d) || isProduct(p, d) {
		return fault
	}
	// A package that ours lacks is named to the user, and costs a feature at most.
	if _, unknown := systemPackages(d); len(unknown) > 0 && !p.IsCompiled() {
		return cmp.Or(lacksPatches(p), mayNotBuild(p, d))
	}
	return cmp.Or(notForProduction(p, d), lacksPatches(p), mayNotBuild(p, d))
}

func lacksPatches(p *project.Project) string {
	if len(p.Patches) == 0 {
		return ""
	}
	return "lacks changes that the app needs in a cluster"
}

// isProduct reports whether the Dockerfile packs an app that is complete with one
// volume. Its authors publish that image, so it has been tried more than ours could be.
func isProduct(p *project.Project, d *ownfile.Dockerfile) bool {
	return buildsApart(d) && d.Final.Last("VOLUME").Line > 0 && p.Database() == "" && !p.OnJVM() && len(declaredVolumes(p, d)) > 0
}

// notForProduction says what a Dockerfile lacks of one that is made for production, or "".
func notForProduction(p *project.Project, d *ownfile.Dockerfile) string {
	const toolchain = `(?:^|/)(?:golang|rust|cargo-chef|maven|gradle|sdk)(?::|$)`
	floating := p.OwnBase(`(?:^|/)(node|python|ruby|php|golang|maven|gradle)(?::(?:latest|current|alpine|slim|apache|fpm|cli)\S*)?$`)
	secrets := slices.DeleteFunc(d.Sources(), func(source string) bool {
		return !str.Is(`\.env(?:\.\w+)?$|(?:key|priv)[\w-]*\.pem$|\.key$`, source) || env.ExampleOf(source) != ""
	})
	switch mounted := onlyMounted(p, d); {
	case len(secrets) > 0:
		return "copies " + secrets[0] + ", which may hold secrets or not be committed"
	case mounted != "":
		return "leaves " + mounted + " for Compose to mount"
	case str.Is(`^dev|^local`, cmp.Or(d.Final.Value("NODE_ENV"), d.Final.Value("RAILS_ENV"), d.Final.Value("FLASK_ENV"), d.Final.Value("APP_ENV"))):
		return "sets the app up for development"
	case floating.OK() && floating.Group(1) != "golang": // Go keeps old programs building
		return "names no version of " + floating.Group(1)
	case str.Is(toolchain, d.Final.Base):
		return "ships the compiler and the source"
	case len(p.Sites) > 0 && !str.Is(`\b(?:npm|yarn|pnpm|bun)\b.* build`, d.Build()):
		return "does not build the pages that the app serves"
	case d.RunsAsRoot() && str.Is(`nginx|apache|httpd`, d.Final.Base):
		return "runs its web server as root"
	case d.RunsAsRoot() && !buildsApart(d):
		return "runs the app as root, in the stage that builds it"
	}
	return ""
}

// mayNotBuild says what our recipe guards against as it builds and the Dockerfile does not, or "".
func mayNotBuild(p *project.Project, d *ownfile.Dockerfile) string {
	const loadsSettings = `collectstatic|assets:precompile|\b(?:npm|yarn|pnpm|bun|next)\b[^&;\n]* build`
	var standIns []string
	for _, set := range str.Re(`\b([A-Z][A-Z0-9_]+)=\S*(?:unused|localhost)`).FindAllStringSubmatch(recipeText(p), -1) {
		if v := p.Vars[set[1]]; v != nil && (v.Strict || p.Language == "node") {
			standIns = append(standIns, set[1])
		}
	}
	drifts := p.Has("tsconfig.json") || semver.Older(p.OwnBase(`node:(\d+)`).Group(1), "20") // today's releases may not suit its types or its Node
	switch {
	case p.Language == "node" && str.Is(Migrating, started(p, d)) && omitsDevelopmentTools(d):
		return "migrates as each replica starts, perhaps without the tools for it"
	case p.Language == "python" && p.Assumed("install"), p.Unlocked && drifts:
		return "installs versions of packages that may no longer work together"
	case str.Is(`\b(?:apk|apt|apt-get) [^&;\n]* [a-z][\w.+-]*=\d`, d.Build()):
		return "pins system packages, whose releases are withdrawn with each update"
	case len(standIns) > 0 && str.Is(loadsSettings, d.Build()) && !str.HasAny(d.Text, append(standIns, "SKIP_ENV", ".env")...):
		return "builds the app without " + standIns[0]
	case slices.ContainsFunc(d.Stages, func(s *ownfile.Stage) bool {
		return strings.Contains(s.Base, "bullseye") && str.Is(`\bapt(?:-get)? `, ownfile.Runs(s.Steps))
	}):
		return "installs packages from a Debian release whose support has ended"
	}
	return ""
}

// onlyMounted returns settings or pages that the image lacks because Compose lends them from the checkout, or "".
func onlyMounted(p *project.Project, d *ownfile.Dockerfile) string {
	root := p.Repo.At(".")
	for _, s := range p.Composed() {
		for _, mount := range s.Mounts {
			name := path.Base(mount)
			needed := str.Is(`^(?:conf|setting|app[\w.]*\.(?:json|ya?ml|toml)|templates|views|static|public)`, name)
			if needed && (root.Has(mount) || root.HasDir(mount)) && !strings.Contains(d.Text, name) && !holdsSource(d) {
				return mount
			}
		}
	}
	return ""
}

// buildsApart reports whether the image takes what another stage built. Such an
// image is meant for production, and the cluster can run it as any user.
func buildsApart(d *ownfile.Dockerfile) bool {
	return len(d.Stages) > 1 && slices.ContainsFunc(d.Final.History(), func(in ownfile.Instruction) bool {
		return in.Flag("from") != "" && !strings.ContainsAny(in.Flag("from"), ":/")
	})
}

// goesBeyondRecipe reports whether a Dockerfile puts something into the image that our recipe would not.
func goesBeyondRecipe(p *project.Project, d *ownfile.Dockerfile) bool {
	ours := recipeText(p)
	if !str.Is(plainImage, d.Final.Base) || usesNode(d) && len(p.Sites) == 0 && !str.Is(`\b(?:node|bun):`, ours) {
		return true
	}
	// Helpers that only a developer's machine or another way of installing has a use for.
	const helper = `poetry|astral|get-pip|rustup|nodesource|yarnpkg|pnpm|nvm|bun\.sh|composer|wait|dockerize|tini|dumb-init|gosu|migrate|` +
		`/air|buildpack|localhost`
	const download = `\b(?:curl|wget|git clone)\s[^&;\n]*://[^&;\n]*`
	for _, fetched := range append(str.Re(download).FindAllString(d.Build(), -1), d.Sources()...) {
		if strings.Contains(fetched, "://") && !str.Is(helper, fetched) {
			return true
		}
	}
	const generator = `\b(?:swag init|templ generate|go generate|sqlc generate|buf generate|protoc|spacy download|nltk\.download|` +
		`playwright install|compilemessages|pybabel compile)`
	return slices.ContainsFunc(str.Re(generator).FindAllString(d.Build(), -1), func(step string) bool { return !strings.Contains(ours, step) })
}

func usesNode(d *ownfile.Dockerfile) bool {
	return str.Is(`(?im)^(?:FROM\s+(?:\S+\s+)?|COPY\s+--from=)(?:\S+/)?(?:node|bun)(?::|\s)`, d.Text) ||
		str.Is(`\b(?:npm|yarn|pnpm) (?:run )?build`, d.Build())
}

// recipeText holds our recipe's base images and commands, one a line.
func recipeText(p *project.Project) string {
	var lines []string
	for _, s := range p.Image.Stages {
		lines = append(lines, s.From)
		for _, step := range s.Steps {
			lines = append(lines, step.Run)
		}
	}
	return strings.Join(lines, "\n")
}
