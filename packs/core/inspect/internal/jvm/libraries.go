package jvm

import (
	"cmp"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/plan"
)

// raiseLibraries replaces the releases that today's compilers, databases and repositories no longer take.
func (a *app) raiseLibraries() {
	if stated := a.boot.Group(1); strings.HasSuffix(stated, "SNAPSHOT") {
		release := semver.Line(stated, 3)
		if a.bootBefore("2.4") {
			release += ".RELEASE"
		}
		a.raised(a.boot, "Spring Boot", release, "Spring's repository keeps no old snapshots.", "s/"+stated+"/"+release+"/")
	}
	a.replaceClosedRepositories()
	a.raiseDrivers()
	// For each Java: the first Lombok that compiles on it, the first Spring Boot that brings that one, and the Lombok to ask for.
	for _, first := range [][4]string{
		{"11", "1.18.4", "2.1", "1.18.4"}, {"17", "1.18.22", "2.5.6", "1.18.22"}, {"21", "1.18.30", "3.1.4", "1.18.30"},
		{"22", "1.18.32", "3.2.4", "1.18.40"}, {"23", "1.18.36", "3.3.6", "1.18.40"}, {"24", "1.18.38", "3.4.5", "1.18.40"}, {"25", "1.18.40", "3.5.6", "1.18.40"},
	} {
		if a.Version == first[0] && a.isBefore("lombok", first[1], first[2]) {
			a.raise("lombok", first[3], "Older releases of Lombok do not compile on this Java.")
		}
	}
}

// isBefore reports whether a dependency is older than a release or, if it states none, Spring Boot older than the one that brings that.
func (a *app) isBefore(artifact, release, boot string) bool {
	version := a.versionOf(artifact)
	return semver.Older(version, release) || version == "" && a.bootBefore(boot)
}

func (a *app) replaceClosedRepositories() {
	// For Go and for sed: Spring's that now ask for a login, Bintray, and Maven Central without TLS.
	const (
		address = `(https?://(\w+\.)?(spring(source)?\.\w+/((libs|plugins)-|release)|bintray\.\w+)|http://\w+\.maven\.(apache\.)?\w+/maven2)`
		closed  = `maven\s*\{[^{}]*` + address + `[^{}]*\}|maven\([^()]*` + address + `[^()]*\)`
	)
	for _, script := range a.scripts {
		if script.Find(`\bjcenter\(\)`).OK() {
			a.Patch(script, "JCenter has closed; Maven Central holds what it did.", "s/jcenter()/mavenCentral()/")
		}
		if a.gradle && script.Find(closed).OK() { // Maven passes over a repository that refuses it
			a.Rewrite(script, "These repositories have closed; Maven Central holds what they did.", "s#"+closed+"#mavenCentral()#g")
		}
	}
}

const oldMySQLDriver = "mysql-connector-java"

func (a *app) raiseDrivers() {
	const why = "Older drivers cannot sign in to MySQL 8 over TLS."
	switch version := a.versionOf(oldMySQLDriver); {
	case !a.Requires(plan.MySQL):
	case semver.Line(version, 1) == "6":
		a.raise(oldMySQLDriver, "8.0.28", why)
	case a.isBefore(oldMySQLDriver, "5.1.49", "2.1"):
		a.raise(oldMySQLDriver, "5.1.49", why)
	case version == "" && a.boot.OK() && !a.bootBefore("2.7.8"):
		a.raise(oldMySQLDriver, "8.0.33", "Spring Boot no longer gives this driver a version.")
	}
	if a.Requires(plan.Postgres) && a.isBefore("postgresql", "42.2", "2") {
		a.raise("postgresql", "42.2.29", "Older drivers cannot sign in to today's Postgres.")
	}
}

// raise has the image's copy of the build script ask for a dependency at a version.
func (a *app) raise(artifact, version, why string) {
	at := a.Dep(artifact)
	if !at.OK() {
		return
	}
	script := `s#(:` + artifact + `)(:[^"\x27]*)?(["\x27])#\1:` + version + `\3#g; s#(` + artifact + `., *version: *.)[^"\x27]*#\1` + version + `#g`
	if !a.gradle {
		// An <exclude> takes no version, so the artifact must be in a <dependency> or a processor's <path>.
		const other = `(\s*<(groupId|scope|optional)>[^<]*</\w+>)*`
		named := `<(dependency|path)>` + other + `\s*<artifactId>` + artifact + `</artifactId>` + other
		script = `s#(` + named + `)(\s*<version>[^<]*</version>)?#\1<version>` + version + `</version>#g`
		if artifact == "postgresql" {
			script += `; s#<groupId>postgresql<#<groupId>org.postgresql<#`
		}
	}
	a.raised(at, artifact, version, why, script)
}

func (a *app) raised(at scan.Match, what, version, why, script string) {
	a.NeedsOurImage = cmp.Or(a.NeedsOurImage, "builds with an outdated "+what)
	a.Rewrite(at.File, why, script)
	a.Assume("install", "%s The Dockerfile asks for %s %s; better, change it in %s.", why, what, version, at.File.Path)
}
