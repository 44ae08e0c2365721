package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/stack"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

// readGradle takes in a script's dependencies, however they are spelled.
func (a *app) readGradle(script *scan.File) {
	const (
		declaration = `(?m)^[ \t]*(?:dependencies *\{ *)?"?(?:implementation|api|compile|compileOnly|runtime|runtimeOnly|providedRuntime)\b(?:.*[,(][ \t]*\n)*.*`
		coordinates = `["'][\w.-]+:([\w.-]+)(?::([^"']+))?|name *[:=] *["']([\w.-]+)(?:["'], *version *[:=] *["']([^"']+))?` +
			`|project\(.*:([\w-]+)|\bprojects\.(?:\w+\.)*(\w+)`
	)
	for _, declared := range script.All(declaration) {
		for _, m := range declared.Within(coordinates) {
			name := m.Group(1) + m.Group(3) + m.Group(5) + m.Group(6)
			a.Deps[name], a.versions[name] = m, m.Group(2)+m.Group(4)
		}
		if named := scan.FirstOf(declared.Within(`[( ](?:[A-Za-z]\w*\.)*(\w+)\)?\s*$`)); a.constants[named.Group(1)] != "" {
			a.Deps[a.constants[named.Group(1)]] = named
		}
		for _, m := range declared.Within(`\blibs\.([\w.]+)`) {
			for _, name := range a.catalogued(m.Group(1)) {
				a.Deps[name] = m
			}
		}
	}
}

// readBuildCode takes in the build's own script plugins that the module applies, and the artifacts that its constants name.
func (a *app) readBuildCode() {
	a.constants = map[string]string{}
	names := slices.Concat(a.Context().Sub("buildSrc/src").Tree(), a.Context().Sub("build-logic").Tree())
	for _, included := range scan.AtMost(scan.MaxFollowed, slices.Values(a.gradleSettings().All(`includeBuild\W+(\w[\w./-]*)`))) {
		if dir := included.Group(1); dir != "build-logic" {
			names = append(names, a.Context().Sub(dir).Tree()...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !str.HasSuffix(name, ".gradle", ".kts", ".kt", ".groovy", ".java") })
	for _, name := range names[:min(len(names), scan.MaxFollowed)] {
		f := a.Repo.Read(name)
		if id, _, isScript := strings.Cut(path.Base(name), ".gradle"); isScript && id != "build" && strings.Contains(a.script.Text, id) {
			a.scripts = append(a.scripts, f)
		}
		for _, m := range f.All(`(\w+) *= *["'][\w.-]+:([\w.-]+)`) {
			a.constants[m.Group(1)] = m.Group(2)
		}
	}
}

func (a *app) gradleSettings() *scan.File {
	return a.Context().File("settings.gradle.kts", "settings.gradle")
}

func (a *app) catalogue() *scan.File { return a.Context().File("gradle/libs.versions.toml") }

// catalogued returns the artifacts that an alias in Gradle's version catalogue stands for.
func (a *app) catalogued(alias string) []string {
	if a.aliases == nil {
		a.aliases = map[string][]string{}
		dotted := strings.NewReplacer("-", ".", "_", ".").Replace
		var tables struct {
			Libraries map[string]any
			Bundles   map[string][]string
		}
		_, _ = a.Context().Decode("gradle/libs.versions.toml", &tables) // without one, an alias is taken at its word
		for name, entry := range tables.Libraries {
			artifact := str.Capture(`:([\w.-]+)`, scan.Dig[string](entry)+scan.Dig[string](entry, "module"))
			a.aliases[dotted(name)] = []string{cmp.Or(artifact, scan.Dig[string](entry, "name"))}
		}
		for name, members := range tables.Bundles {
			for _, member := range members {
				a.aliases["bundles."+dotted(name)] = append(a.aliases["bundles."+dotted(name)], a.aliases[dotted(member)]...)
			}
		}
	}
	if artifacts, known := a.aliases[alias]; known {
		return artifacts
	}
	// A catalogue that is generated from a bill of materials spells an alias as group.artifactName.
	artifact := strings.ToLower(str.Re(`[A-Z]`).ReplaceAllString(alias[strings.LastIndex(alias, ".")+1:], "-$0"))
	return []string{strings.ReplaceAll(alias, ".", "-"), artifact}
}

func (a *app) gradleVersion() string {
	if !a.gradle {
		return ""
	}
	return a.Context().File("gradle/wrapper/gradle-wrapper.properties").Find(`gradle-(\d[\d.]*)-`).Group(1)
}

func (a *app) gradleSteps(stage *plan.Stage, here, task string) {
	// For each Java, the first Gradle that runs on it.
	command, least := "gradle", map[string]string{"17": "7.2", "21": "8.3", "25": "9.0"}[a.Version]
	switch wrapper := a.gradleVersion(); {
	case semver.Older(wrapper, least):
		stage.From = "gradle:" + semver.Line(least, 1) + "-jdk" + a.Version
		a.Assume("version", "Gradle %s does not run on Java %s, so the image is built with the last release of Gradle %s.", wrapper, a.Version, semver.Line(least, 1))
	case a.Context().Has("gradlew") && a.Context().Has("gradle/wrapper/gradle-wrapper.jar"):
		// The script may have come from Windows, with no execute bit and the wrong line ends.
		stage.From, command = "eclipse-temurin:"+a.Version+"-jdk", `sed -i 's/\r$//' gradlew && bash gradlew`
	case a.Version == "25":
		stage.From = "gradle:9-jdk25"
	default:
		stage.From = "gradle:" + cmp.Or(semver.Line(wrapper, 1), a.gradleOfItsDay()) + "-jdk" + a.Version
	}
	if here != "." {
		task = a.gradlePath(here) + ":" + task
	}
	// The build has no database for the tests, no record of them to document, and no Git history. JHipster has a profile.
	for _, option := range [][2]string{
		{`dependsOn\W+(?:tasks\W+)?test`, " -x test"}, {`org\.asciidoctor`, " -x asciidoctor"},
		{`apply from: .gradle/profile_prod`, " -Pprod"}, {`gradle-git-properties['"]`, " -x generateGitProperties"},
	} {
		if a.script.Find(option[0]).OK() {
			command += option[1]
		}
	}
	if properties := a.Context().File("gradle.properties"); properties.Find(`(?m)^org\.gradle\.java\.home`).OK() {
		a.Patch(properties, "This names a JDK on a developer's machine.", `/^org\.gradle\.java\.home/d`)
	}
	stage.Steps = append(stack.CopySource(a.Project), recipe.Run(command+" --no-daemon "+recipe.Quote(task)))
}

// gradleOfItsDay is for a build with no wrapper. Gradle 7 dropped the compile configuration, and 8 what older plugins of Spring Boot call.
func (a *app) gradleOfItsDay() string {
	switch {
	case a.bootBefore("2") && a.Version == "8":
		return "4"
	case semver.Older(a.Version, "16") && (a.bootBefore("2.4") || a.script.Find(`(?m)^\s*(?:compile|runtime|testCompile)[ (]`).OK()):
		return "6"
	case semver.Older(a.Version, "21") && a.bootBefore("2.7"):
		return "7"
	}
	return "8"
}

// gradlePath names the project in a folder, which the settings may call something else.
func (a *app) gradlePath(dir string) string {
	for _, m := range a.gradleSettings().All(`project\(["'](:[\w:.-]+)["']\)\.projectDir *=.*?["'](?:\$\{?\w+\}?/)?([\w./-]+)["']`) {
		if path.Clean(m.Group(2)) == dir {
			return m.Group(1)
		}
	}
	return ":" + strings.ReplaceAll(dir, "/", ":")
}
