package node

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// This file mends what works only on the machine where an app was written.

// mendBuild puts before the build the commands without which it would stop.
func (a *app) mendBuild() {
	var first []string
	if missing := slices.Concat(a.pkg.missingLinuxBinaries(len(a.Build) > 0 || a.keepDev), a.borrowed); len(missing) > 0 {
		a.Assume("build", "The app needs packages that installing %s does not bring, so the Dockerfile adds them: %s.", a.pkg.JSON.Path, strings.Join(missing, ", "))
		first = append(first, a.pkg.addCommand(missing...))
	}
	if a.pkg.bringsOlder("@babel/compat-data", "7.9") || a.pkg.bringsOlder("@babel/helper-compilation-targets", "7.8.6") {
		a.Assume("build", "This release of Babel lists its files in a way that Node has since refused, so the image's copy goes without that list.")
		first = append(first, `find node_modules -regex '.*/@babel/\(compat-data\|helper-compilation-targets\)/package.json' -exec sed -i 's/"exports":/"unused":/' {} +`)
	}
	if len(a.Build) == 0 {
		a.Build = first
		return
	}
	// With peer conflicts set aside, npm leaves Create React App 5 the ajv of another package.
	if a.pkg.Depends("react-scripts") && !a.pkg.bringsOlder("react-scripts", "5") && a.pkg.Manager == "npm" && !a.pkg.IsLocked() {
		first = append(first, "[ -f node_modules/ajv/dist/ajv.js ] || [ -d node_modules/ajv-keywords/keywords ] || npm add ajv@8 --legacy-peer-deps")
	}
	// Gulp 3 brings a graceful-fs that stops on Node 12 and later. It works with the next.
	if a.pkg.bringsOlder("gulp", "4") && a.buildsWith(`^gulp\b`) {
		first = append(first, a.pkg.addCommand("graceful-fs@4"), "rm -rf node_modules/vinyl-fs/node_modules/graceful-fs")
	}
	if a.File("angular.json").Find(`"maximumError"`).OK() {
		a.Assume("build", "The size budgets in angular.json only warn while the image is built.")
		first = append(first, `sed -i 's/"maximumError": *"[^"]*"/"maximumError": "100mb"/' angular.json`)
	}
	a.Build = append(first, a.Build...)
}

// missingLinuxBinaries lists what npm leaves out of a lock file that was last written on
// Windows or macOS: what servers load and, if forTools, what build tools do.
func (pkg *Package) missingLinuxBinaries(forTools bool) (missing []string) {
	if pkg.Lock != "package-lock.json" {
		return nil
	}
	lock := pkg.Root.File(pkg.Lock)
	for m := range (scan.Code{lock}).All("linux-x64", `"([@\w/.-]+linux-x64(?:-gnu|-glibc)?)": "(\d[\d.]*)"`) {
		name := m.Group(1)
		if !forTools && !str.Is(`sharp|@node-rs/|libsql|@napi-rs/`, name) {
			continue
		}
		isListed := func(known string) bool { return strings.HasPrefix(known, name+"@") }
		if !strings.Contains(lock.Text, `node_modules/`+name+`"`) && !strings.Contains(lock.Text, `"`+name+`": {`) && !slices.ContainsFunc(missing, isListed) {
			missing = append(missing, name+"@"+m.Group(2))
		}
	}
	return missing
}

// needsOtherSystem is true of a package that insists on a binary for Windows or macOS, which npm would refuse on Linux.
func (pkg *Package) needsOtherSystem() bool {
	const forOthers = `^fsevents$|-(?:win32|darwin)-`
	return slices.ContainsFunc(pkg.dependencyNames(), func(name string) bool { return str.Is(forOthers, name) })
}

// fromWindows returns what the shell has for one of cmd.exe's commands. Any other is returned as it is.
func fromWindows(command string) string {
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(command, `\`, "/")), func(word string) bool { return str.Is(`^/\w$`, word) })
	if len(words) < 2 {
		return command
	}
	arguments := strings.Join(words[1:], " ")
	switch program := strings.ToLower(words[0]); {
	case program == "set" && str.Is(`^"?\w+=[^ ]*$`, arguments):
		return "export " + arguments
	case (program == "rmdir" || program == "rd" || program == "del") && str.Is(` /\w\b`, command):
		return "rm -rf " + arguments
	case program == "copy" && len(words) == 3:
		return "cp " + arguments
	case (program == "xcopy" || program == "robocopy") && len(words) == 3 && !str.HasAny(arguments, "*", `"`):
		return "mkdir -p " + words[2] + " && cp -r " + words[1] + "/. " + words[2]
	}
	return command
}
