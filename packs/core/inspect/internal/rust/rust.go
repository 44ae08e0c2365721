// Package rust inspects Rust crates. Each is read with the crates that it names by path.
//
//	crate     its program and dependencies
//	features  which of its code is compiled
//	settings  the variables that it reads
//	listen    where it listens
//	commands  the arguments that it is started with
//	address   how it reaches its backing services
//	keys      the keys and passwords that it spells out
//	build     the image
//	database  SQLx's checks while compiling, and SeaORM's migrations
package rust

import (
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/stack"
	"kickstart/packs/core/inspect/internal/str"
)

// Inspect returns the program of the crate in a folder, if it has one.
func Inspect(f scan.Folder) ([]*project.Project, error) {
	if !f.Has("Cargo.toml") {
		return nil, nil
	}
	var crate map[string]any
	manifest, err := f.Decode("Cargo.toml", &crate)
	if err != nil {
		return nil, err
	}
	binary, main := programOf(f, crate)
	inBrowser := str.Is(`(?m)^(?:yew|seed|sycamore) *=`, manifest.Text) && f.Has("index.html")
	if binary == "" || inBrowser || strings.Contains(manifest.Text, "tauri") || path.Base(f.Path) == "xtask" || isSeaMigration(f) {
		return nil, nil
	}
	p := project.New(f, "rust", manifest.Top())
	p.Title = scan.Dig[string](crate, "package", "name")
	workspace, err := joinWorkspace(p)
	if err != nil {
		return nil, err
	}
	readProgram(p, main, crate, workspace)
	features := askedFeatures(p, crate, binary)
	leaveOutUncompiled(p, featuresOff(p, crate, features))
	chooseVersion(p, scan.Dig[string](crate, "package", "rust-version"))
	p.FindFramework("axum actix-web rocket warp poem salvo tide tonic hyper")
	stack.Survey(p)
	findVariables(p)
	program.UseExampleSettings(p)
	program.ChooseSettings(p)
	findListener(p)
	program.FillOwnAddress(p)
	connectRocket(p)
	program.PlaceWrites(p)
	program.CoverOtherWrites(p)
	program.ProvideHome(p)
	program.FindSessions(p)
	strengthenSigningKeys(p)
	liftWrappedPasswords(p)
	freeAddresses(p)
	keepTables(p)
	findCommands(p, f.File(main).Top())
	build(p, target{binary, scan.Dig[string](crate, "package", "version"), features})
	return []*project.Project{p}, nil
}

// chooseVersion takes the pinned toolchain. The crate's own rust-version is only a floor.
func chooseVersion(p *project.Project, floor string) {
	if pin := toolchain(p).Find(`(?m)(?:^|channel\s*=\s*")(1\.\d+(?:\.\d+)?)`); pin.OK() {
		p.SetVersion(pin.Group(1), pin, "")
	} else {
		p.Version = semver.Newest(semver.Line(floor, 2), recipe.UsualRust)
	}
}

func toolchain(p *project.Project) *scan.File {
	return p.Context().File("rust-toolchain.toml", "rust-toolchain")
}
