package jvm

import (
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

const usualJava = "21"

// statedJava matches the ways in which a build's script names its Java. The release is group 1.
const statedJava = `(?:<(?:java[.-]version|maven\.compiler\.(?:release|target|source)|release|target|source|jdk\.version)>\s*` +
	`|JavaLanguageVersion\.of\(|jvmToolchain\(|jvmTarget\W+(?:set\()?(?:JvmTarget\.JVM_)?` +
	`|(?:source|target)Compatibility\W+(?:JavaVersion\.(?:VERSION_|toVersion\(.))?)(?:1[._])?(\d+)`

func (a *app) chooseJava() {
	at := scan.Either(
		a.scripts.Find("oolchain|JavaLanguageVersion", statedJava),
		a.scripts.Find("ersion|ompatibility|release|arget|source", statedJava),
		a.catalogue().Find(`(?m)^(?:java|jdk|jvm)(?:-?[vV]ersion)? *= *"(\d+)`),
		a.File("system.properties").Find(`java\.runtime\.version\s*=\s*(?:1\.)?(\d+)`),
		a.Pinned("java", ".java-version"),
		a.OwnBase(`(?:jdk|jre|temurin|corretto)[:-]?(\d+)`))
	// Releases with long-term support are preferred, but a Gradle toolchain and preview features take only their own.
	lines, exact := "8 11 17 21 25", str.HasAny(at.Group(0), "JavaLanguageVersion", "jvmToolchain")
	switch {
	case exact || a.scripts.Mentions("--enable-preview").OK():
		lines = "8 11 16 17 18 19 20 21 22 23 24 25 26"
	case a.boot.OK() && !a.bootBefore("3") || a.gradleVersion() != "" && !semver.Older(a.gradleVersion(), "9"):
		lines = "17 21 22 23 24 25 26"
	}
	a.SetVersion(semver.Choose(">="+semver.Line(at.Group(1), 1), strings.Fields(lines)...), at, a.javaOfItsDay())
	if least, sign := a.leastJava(); semver.Older(a.Version, least) && !exact {
		a.Version = least
		a.Assumptions = slices.DeleteFunc(a.Assumptions, func(made plan.Assumption) bool { return made.About == "version" })
		a.Assume("version", "%s needs a newer Java than the build names, so the image uses %s.", scan.Place(sign), least)
	}
}

// leastJava is the release that the code's calls and its libraries need, or "". A build often
// names only the language's level, and its author compiles with whatever JDK is installed.
func (a *app) leastJava() (release string, sign scan.Match) {
	if !semver.Older(a.Version, "17") {
		return "", scan.Match{}
	}
	// Without Spring Boot's parent POM, Maven's plugins may want the JDK that the app's own Dockerfile builds with.
	if builder := a.OwnBase(`(?:jdk|temurin|corretto)[:-]?(17|21|25)\b`); builder.OK() && !a.boot.OK() && strings.Contains(a.Own.Build(), "mvn") {
		return builder.Group(1), builder
	}
	java := a.Code.Where(func(f *scan.File) bool { return strings.HasSuffix(f.Path, ".java") })
	sign = java.Holding("stream()").Find(".toList()", `(?:\)|^\s*)\.toList\(\)`)
	if sign = scan.Either(sign, a.firstFrom("spring-core=6 spring-context=6 spring-webmvc=6 flyway-core=10 jooq=3.17")); sign.OK() && !a.bootBefore("2.3") {
		return "17", sign
	}
	const since9 = `\b(?:List|Set|Map|Path)\.of\(|\.(?:isBlank|strip|orElseThrow|readAllBytes)\(\)|Files\.(?:read|write)String` +
		`|\.ifPresentOrElse\(|java\.net\.http|^import jakarta\.servlet`
	sign = java.Find(".of(|.isBlank()|.strip()|.orElseThrow()|.readAllBytes()|Files.|.ifPresentOrElse(|java.net.http|jakarta.servlet", since9)
	if sign = scan.Either(sign, a.firstFrom("logback-classic=1.4 HikariCP=5 hibernate-core=6 javalin=5 h2=2.3 dropwizard-core=3")); sign.OK() && !a.bootBefore("2.1") {
		return "11", sign
	}
	return "", scan.Match{}
}

// firstFrom finds a dependency that has reached a release. Each entry is "artifact=release".
func (a *app) firstFrom(entries string) scan.Match {
	for entry := range strings.FieldsSeq(entries) {
		artifact, release, _ := strings.Cut(entry, "=")
		if version := a.versionOf(artifact); str.Is(`^\d`, version) && !semver.Older(version, release) {
			return a.Dep(artifact)
		}
	}
	return scan.Match{}
}

// javaOfItsDay is for a build that names none. Spring Boot 2's parent POM compiles for Java 8,
// and libraries of that time count on the XML classes that Java 11 dropped.
func (a *app) javaOfItsDay() string {
	switch wrapper := a.gradleVersion(); {
	case semver.Older(wrapper, "5") || a.bootBefore("2.1") || !a.gradle && a.bootBefore("2.5"):
		return "8"
	case semver.Older(wrapper, "7.3") || a.bootBefore("2.5"):
		return "11"
	case semver.Older(wrapper, "8.5") || a.bootBefore("3"):
		return "17"
	}
	return usualJava
}

func (a *app) tuneJVM() {
	options := "-XX:MaxRAMPercentage=75.0" // Java 8 insists on the decimal point
	if a.Code.Mentions("user.home").OK() {
		options += " -Duser.home=/tmp"
	}
	if a.Database() == plan.Postgres && a.inMemory() {
		options += " -Dhibernate.auto_quote_keyword=true" // H2 lets a table be called user, and Postgres does not
	}
	if a.Database() == plan.Postgres && a.namesSchema() {
		options += " -Dhibernate.hbm2ddl.create_namespaces=true" // its author made the schema by hand
	}
	a.Bake("JAVA_TOOL_OPTIONS", options)
}
