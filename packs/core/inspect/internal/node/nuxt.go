package node

import (
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/wire"
)

// isOnNitro is true of the frameworks whose server Nitro builds.
func (pkg *Package) isOnNitro() bool {
	return pkg.Depends("nitropack", "nitro", "@solidjs/start", "@tanstack/nitro-v2-vite-plugin") ||
		pkg.Depends("nuxt", "nuxt3") && !semver.Older(pkg.VersionOf("nuxt"), "3")
}

// nitroServer runs the folder that Nitro builds. The image holds no more, unless the server's code opens files.
func (a *app) nitroServer() string {
	if !a.Code.Find("readFile|readdir|migrationsFolder|process.cwd", `\w`).OK() {
		a.output = ".output"
	}
	if a.pkg.Depends("@nuxt/content") && !a.pkg.predates("@nuxt/content", "3") {
		a.Bake("NUXT_CONTENT_DATABASE_FILENAME", "/tmp/contents.sqlite") // which it fills anew at each start
	}
	if store := a.pkg.Config("nuxt").Find(`\b(?:db|database): *(?:true|["']sqlite)`); store.OK() { // NuxtHub's build makes the file and its tables
		a.output, a.Data = "", path.Join(a.workdir(), ".data")
		a.Writable(a.Data)
		a.Image.Filled = append(a.Image.Filled, a.Data)
		a.Note(store, "keeps its data in SQLite")
		a.Assume("data", "The app keeps its data in .data, so it runs as one replica with a volume there, which starts as the first build leaves it.")
	}
	return "node .output/server/index.mjs"
}

func (a *app) nuxt2Server() string {
	program := "nuxt"
	if a.keepDev = true; a.pkg.Depends("@nuxt/typescript-runtime") {
		program = "nuxt-ts"
	}
	if a.pkg.Config("nuxt").Find(`target:\s*["']static`).OK() {
		a.Build = []string{program + " build --target server"}
		return program + " start --target server"
	}
	return program + " start"
}

// A runtimeSetting is a key of Nuxt's runtimeConfig.
type runtimeSetting struct {
	// name is the variable that overrides it as the app starts.
	name string
	// value matches what the build gives it: group 1 is a variable's name, and group 2 a literal.
	value scan.Match
}

func (pkg *Package) runtimeSettings() (settings []runtimeSetting) {
	opening := pkg.Config("nuxt").Find(`\bruntimeConfig:\s*\{`)
	if !opening.OK() || !pkg.isOnNitro() {
		return nil
	}
	keys := []string{"NUXT"}
	const token = `(?:\w+:\s*(?:\{|process\.env\.(\w+)|["']([^"'\n]*)["']))|\{|\}`
	for _, m := range opening.Next(len(opening.Following(scan.LargestHandmade))).Within(token) {
		key := str.Capitals(str.Capture(`^(\w+)`, m.Group(0)))
		switch {
		case strings.HasSuffix(m.Group(0), "{"):
			keys = append(keys, key)
		case m.Group(0) == "}":
			keys = keys[:len(keys)-1]
		default:
			settings = append(settings, runtimeSetting{strings.Join(keys, "_") + "_" + key, m})
		}
		if len(keys) == 0 {
			break
		}
	}
	return settings
}

// readRuntimeConfig notes the variables that fill the keys which the app leaves empty, or gives a secret that anyone can read.
func (a *app) readRuntimeConfig() {
	for _, setting := range a.pkg.runtimeSettings() {
		switch literal := setting.value.Group(2); {
		case setting.value.Group(1) != "":
		case literal == "", str.HasSuffix(setting.name, "SECRET", "PASSWORD") && !strings.HasPrefix(setting.name, "NUXT_PUBLIC_"):
			env.NoteValue(a.Project, setting.name, setting.value, "", false, false)
		}
	}
}

// withRuntimeConfig passes variables on under the names by which Nuxt overrides
// its runtimeConfig, which would otherwise keep the values that they had in the build.
func (a *app) withRuntimeConfig(command string) string {
	var pairs []string
	for _, setting := range a.pkg.runtimeSettings() {
		wire.All(a.Project)
		if v := a.Vars[setting.value.Group(1)]; v != nil && (v.Required || v.Value != "") && v.Name != setting.name {
			pairs = append(pairs, setting.name+`="$`+v.Name+`"`)
		}
	}
	if len(pairs) == 0 {
		return command
	}
	return strings.Join(pairs, " ") + " exec " + command
}
