package rust

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/stack"
	"kickstart/packs/core/inspect/internal/storage"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
	"kickstart/packs/plan"
)

// A target is one of a crate's programs.
type target struct {
	binary, version string
	features        []string
}

// build writes the stages that compile a program.
func build(p *project.Project, t target) {
	stage := buildStage(p)
	compile := withSQLx(p, &stage, cargoBuild(p, t))
	install := recipe.Quote("install", "-D", "target/release/"+t.binary, "/out/"+path.Base(program.Binary(p, "server")))
	migration := seaMigrationSteps(p)
	gathering, placing := program.FillSettings(p)
	stage.Steps = slices.Concat(stack.CopySource(p), program.GatherFiles(p), gathering, OutgrownCrates(p),
		[]plan.Step{recipe.Run(compile + " && " + install)}, migration, program.StandInEnvFiles(p), storage.LinkSteps(p, "/out"))

	final := plan.Stage{From: "debian:bookworm-slim", Packages: []string{"ca-certificates", "libssl3"}, Workdir: recipe.AppDir}
	final.Steps = append(program.PlaceFiles(p), placing...)
	for _, engine := range []plan.Need{plan.Postgres, plan.MySQL, tables.SQLite} {
		if linksClient(p, engine) {
			final.Packages = append(final.Packages, tables.DieselLibrary(engine))
		}
	}
	p.Image.Ignore = append(p.Image.Ignore, "**/target")
	p.AddStages(stage, final)
}

// linksClient reports whether the program loads a database's own C library.
func linksClient(p *project.Project, engine plan.Need) bool {
	if engine == tables.SQLite && p.Uses("rusqlite") {
		return true
	}
	name := string(engine)
	return p.Uses("diesel/"+name, "rocket_sync_db_pools/diesel_"+name+"_pool", "rocket_contrib/diesel_"+name+"_pool") ||
		p.Uses("diesel") && p.Database() == engine // a feature of the crate's own may choose it
}

// buildStage has the tools and settings that the crate needs to compile.
func buildStage(p *project.Project) plan.Stage {
	stage := plan.Stage{Name: "build", From: "rust:" + semver.Newest(p.Version, "1.70") + "-bookworm", Workdir: "/src"} // rustup fetches an older pin
	if p.Code.Mentions("CARGO_MANIFEST_DIR").OK() {
		stage.Workdir = recipe.AppDir // the program looks for its files where it was compiled
	}
	settings := p.Context().File(".cargo/config.toml", ".cargo/config")
	if linker := settings.Find(`fuse-ld=\S*?(lld|mold)`); linker.OK() {
		stage.Packages = append(stage.Packages, "clang", linker.Group(1))
	}
	if str.Is(`tonic-|prost-build`, p.File("Cargo.toml").Text) && p.Has("build.rs") {
		stage.Packages = append(stage.Packages, "protobuf-compiler", "libprotobuf-dev")
	}
	// AWS-LC, which rustls brings, lists both and needs neither.
	if lock := p.Context().File("Cargo.lock").Text; !strings.Contains(lock, `name = "aws-lc-sys"`) {
		for _, tool := range [][2]string{{"cmake", "cmake"}, {"clang-sys", "libclang-dev"}} {
			if strings.Contains(lock, `name = "`+tool[0]+`"`) {
				stage.Packages = append(stage.Packages, tool[1])
			}
		}
	}
	if toolchain(p).Text != "" {
		return stage
	}
	// A later compiler has more to warn of.
	if attribute(p, "deny", "forbid").OK() && !strings.Contains(settings.Text, "rustflags") {
		stage.Env = append(stage.Env, "RUSTFLAGS=--cap-lints=warn")
	}
	if unstable := attribute(p, "feature"); unstable.OK() {
		stage.Env = append(stage.Env, "RUSTC_BOOTSTRAP=1")
		p.Assume("version", "%s needs a nightly Rust and none is pinned, so a stable one is allowed those features; add rust-toolchain.toml.", scan.Place(unstable))
	}
	return stage
}

// attribute finds a line that gives a whole crate one of these attributes.
func attribute(p *project.Project, names ...string) scan.Match {
	for _, f := range p.Code {
		for _, name := range names {
			if strings.Contains("\n"+f.Text, "\n#!["+name+"(") {
				return f.Locate("#![" + name + "(")
			}
		}
	}
	return scan.Match{}
}

// withinRust keeps Cargo from taking releases that want a newer Rust than the image's.
const withinRust = "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback "

// cargoBuild is the command that builds a program, held to its lock file if that is up to date.
func cargoBuild(p *project.Project, t target) string {
	command, chosen := "cargo build --release", []string{"--bin", t.binary}
	if p.Image.Context != p.Path {
		chosen = slices.Insert(chosen, 0, "-p", p.Title)
	}
	added := addedFeatures(p)
	if features := slices.Concat(t.features, added); len(features) > 0 {
		chosen = append(chosen, "--features", strings.Join(features, ","))
	}
	lock := p.Context().File("Cargo.lock")
	switch {
	case !p.Context().Has("Cargo.lock"):
		command = withinRust + command
		p.Assume("install", "There is no Cargo.lock, so each build may get other versions; commit one.")
	case len(added) > 0: // whose crates the lock file lacks
		command = withinRust + command
	case strings.Contains(lock.Text, "[[package]]") && !strings.Contains(lock.Text, `name = "`+p.Title+"\"\nversion = \""+t.version):
		p.Assume("install", "Cargo.lock is behind Cargo.toml, so the build brings it up to date; run cargo check and commit it.")
	default:
		command += " --locked"
	}
	if command += " " + recipe.Quote(chosen...); !hasAged(p, lock) {
		return command
	}
	p.Assume("install", "Cargo.lock is years old. If today's Rust cannot compile its releases, the build takes the newest compatible ones; run cargo update and commit it.")
	return "(" + command + " || (" + withinRust + "cargo update && " + command + "))"
}

// hasAged reports whether a lock file that no toolchain goes with is from before 2023, going by Serde, which nearly all hold.
func hasAged(p *project.Project, lock *scan.File) bool {
	_, serde, _ := strings.Cut(lock.Text, "name = \"serde\"\nversion = \"1.0.")
	patch, err := strconv.Atoi(str.Capture(`^(\d+)`, serde))
	return err == nil && patch < 152 && toolchain(p).Text == ""
}

// OutgrownCrates updates the locked releases that today's Rust no longer compiles.
func OutgrownCrates(p *project.Project) []plan.Step {
	if toolchain(p).Text != "" && semver.Older(p.Version, "1.80") {
		return nil
	}
	var steps []plan.Step
	for _, locked := range p.Context().File("Cargo.lock").All(`name = "(time|socket2|net2|lexical-core|traitobject)"\nversion = "([\d.]+)"`) {
		crate := locked.Group(1) + "@" + locked.Group(2)
		if str.Is(`^(?:time@0\.3\.(?:2\d|3[0-4])|socket2@0\.3\.(?:\d|1[0-5])|net2@0\.2\.3[0-5]|lexical-core@0\.7\.[0-5]|traitobject@0\.1\.0)$`, crate) {
			if locked.Group(1) == "time" {
				crate += " --precise 0.3.36" // its newest may want a newer Rust than the image's
			}
			steps = append(steps, recipe.Because("Rust no longer compiles the locked release.", recipe.Run("cargo update -p "+crate)))
		}
	}
	return steps
}
