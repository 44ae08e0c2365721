package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/env"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// DjangoOverlay is the settings module that the image adds when the
// repository's own are fixed for a developer's machine.
const DjangoOverlay = "container_settings"

// useSettings runs the app with its own settings module, beneath one of ours if they would not work in a cluster.
func (d *djangoApp) useSettings(module string) {
	essential := slices.Concat(d.hostLines(), d.databaseLines(), d.keyLines(), d.logLines(), d.plainHTTPLines())
	d.findMail()
	lines, debug := slices.Concat(essential, d.staticLines(), d.uploadLines()), d.setting("DEBUG")
	if !debug.isOffInProduction() || len(lines) > 0 && debug.text != "False" {
		lines = append(lines, "DEBUG = False")
	}
	if len(lines) == 0 {
		d.insistOn(module)
		return
	}
	if !d.settings.Mentions("SECURE_PROXY_SSL_HEADER").OK() {
		lines = append(lines, `SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")`)
	}
	if !d.settings.Mentions("LOGGING").OK() {
		lines = append(lines, `LOGGING = {"version": 1, "disable_existing_loggers": False, "handlers": {"console": {"class": "logging.StreamHandler"}}, "root": {"handlers": ["console"]}}`)
	}
	if len(essential) > 0 || !debug.isOffInProduction() {
		d.NeedsOurImage = "leaves the app's settings fixed for a developer's machine"
	}
	head := []string{"import os", "from " + module + " import *"}
	if class := d.settings[0].Find(`(?m)^class (Prod\w*)\(`); class.OK() && d.Uses("django-configurations") {
		d.Bake("DJANGO_CONFIGURATION", "Container")
		head = append(head, "class Container("+class.Group(1)+"):")
		inherited := strings.NewReplacer("*MIDDLEWARE", "*"+class.Group(1)+".MIDDLEWARE", "dir(): ", "dir("+class.Group(1)+"): "+class.Group(1)+".")
		for i, line := range lines {
			lines[i] = "    " + inherited.Replace(line)
		}
	}
	d.addModule(path.Join(d.Rel(d.root.Path), DjangoOverlay), "The app's settings, with what is fixed for a developer's machine made fit for a cluster.", append(head, lines...)...)
	d.Assume("settings", "%s suits a developer's machine, so the Dockerfile adds %s.py on top of it; better, move those lines into your settings.", module, DjangoOverlay)
	d.insistOn(DjangoOverlay)
}

// A djangoSetting is the last value that the settings give a name.
type djangoSetting struct {
	given bool
	// text spells the value, and variables lists those that it is read from. Both are empty if it is given under a condition.
	text      string
	variables []string
}

func (d *djangoApp) setting(name string) djangoSetting {
	var all []scan.Match
	for _, f := range d.settings {
		if all = slices.Collect(scan.Code{f}.All(name, `^\s*`+name+`(?:\[["']default["']\]|: [^=]+)?\s*=\s*`)); len(all) > 0 {
			break
		}
	}
	if len(all) == 0 {
		return djangoSetting{}
	}
	last := all[len(all)-1]
	isOneOfSeveral := last.File != d.settings[0] && len(d.settings[0].All(`(?m)^[ \t]+from \S+ import \*`)) > 1
	isInBranch := isIndented(last) && !strings.HasPrefix(statement(last), "class ")
	if isOneOfSeveral || isInBranch {
		return djangoSetting{given: true}
	}
	value := assigned(last)
	found := djangoSetting{given: true, text: strings.TrimSpace(value.Group(0))}
	reads := value.Within(env.ReadPattern)
	// The value may pass through a local name, as in ALLOWED_HOSTS = allowed_hosts.split(",").
	if lower := strings.ToLower(name); strings.Contains(found.text, lower+".split(") {
		reads = append(reads, last.File.Find(`(?m)^`+lower+` = .*`).Within(env.ReadPattern)...)
	}
	for _, read := range reads {
		found.variables = append(found.variables, env.ReadName(read))
	}
	return found
}

// isOffInProduction is true of a switch that is off, or that parses a variable which production turns off.
func (s djangoSetting) isOffInProduction() bool {
	const parsed = `^env\.bool\(|cast=bool\)$|strtobool\(|== *["'](?i:true|1)["']$|^(?:bool\()?int\(`
	if len(s.variables) == 1 && str.Is(`^(?:DJANGO_)?DEBUG$`, s.variables[0]) {
		return str.Is(parsed, s.text) && !strings.Contains(s.text, "not ")
	}
	return !s.given || str.Is(`^False\b\W*(?:#.*)?$`, s.text)
}

func (d *djangoApp) hostLines() []string {
	hosts := d.setting("ALLOWED_HOSTS")
	switch {
	case len(hosts.variables) == 1 && strings.Contains(hosts.variables[0], "HOST") && !str.HasAny(hosts.text, "json", "eval", " if "):
		d.Bake(hosts.variables[0], "*")
	case !str.Is(`^\[\s*["']\*["'][^\]]*\]\s*(?:#.*)?$`, hosts.text):
		return []string{`ALLOWED_HOSTS = ["*"]  # probes address the pod by its IP`}
	}
	return nil
}

func (d *djangoApp) keyLines() []string {
	if key := d.setting("SECRET_KEY"); len(key.variables) > 0 {
		d.Generated(key.variables[0])
		return d.tokenKeyLines(spelledText)
	}
	d.Generated("SECRET_KEY")
	return append([]string{`SECRET_KEY = os.environ["SECRET_KEY"]`}, d.tokenKeyLines(spelledText+`|(?:settings\.)?SECRET_KEY`)...)
}

// tokenKeyLines give Django's key to the settings that sign tokens with a known value, such as a copy of the key that was replaced.
func (d *djangoApp) tokenKeyLines(known string) (lines []string) {
	const name = `(SIGNING_KEY|(?:JWT|TOKEN)_(?:ACCESS_|REFRESH_|AUTH_)?SECRET(?:_KEY)?)`
	for m := range d.settings.All("SIGNING_KEY|_SECRET", `(?:^`+name+` *=|["']`+name+`["']:) *(?:`+known+`)\s*(?:[,}#]|$)`) {
		switch table := str.Capture(`^(\w*JWT\w*) = \{`, statement(m)); {
		case strings.Contains(m.Group(0), "-----"): // one half of a pair
		case m.Group(1) != "":
			lines = appendNew(lines, m.Group(1)+" = SECRET_KEY")
		case table != "":
			lines = appendNew(lines, table+`["`+m.Group(2)+`"] = SECRET_KEY`)
		}
	}
	return lines
}

// plainHTTPLines let the app work until it has a domain, and so a certificate. Before that it would send its visitors
// to an address that does not answer, and their browsers would drop its cookies. The plan turns the variable on with the domain.
func (d *djangoApp) plainHTTPLines() []string {
	insists := d.settings.Find("SECURE_SSL_REDIRECT|_COOKIE_SECURE", `(?:SSL_REDIRECT|(?:SESSION|CSRF)_COOKIE_SECURE) *= *(?:.*True|.*\bnot |[\w.]+\($)`)
	if !insists.OK() {
		return nil
	}
	d.SetVar("SECURE_COOKIES", "false")
	d.Assume("tls", "%s insists on HTTPS, which needs a domain. It does so once you generate with one, or set SECURE_COOKIES to true.", scan.Place(insists))
	lines := []string{
		`if os.getenv("SECURE_COOKIES") == "false":  # there is no domain yet`,
		"    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = False",
	}
	if d.settings.Find("_COOKIE_NAME", `["']__(?:Secure|Host)-`).OK() {
		lines = append(lines, `    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "sessionid", "csrftoken"`)
	}
	return lines
}

// findMail notes mail for which the settings name no server.
func (d *djangoApp) findMail() {
	if !str.Is(`^["'][\w-]+\.[a-z]`, d.setting("EMAIL_HOST").text) {
		d.SendsMail(d.Code.Find("send_mail(|EmailMessage(|EmailMultiAlternatives(|email_user(|allauth.account|djoser", `\w`))
	}
}

// uploadLines keep Django from setting the mode of each upload, which a file share refuses.
func (d *djangoApp) uploadLines() []string {
	if d.Data != "" || !d.settings.Mentions("MEDIA_ROOT").OK() || d.setting("FILE_UPLOAD_PERMISSIONS").text == "None" {
		return nil
	}
	if d.Code.Find("FileField|ImageField|.FILES|default_storage|FileSystemStorage", `\w`).OK() {
		d.NeedsOurImage = cmp.Or(d.NeedsOurImage, "leaves uploads to fail on a file share, which refuses chmod")
	}
	return []string{"FILE_UPLOAD_PERMISSIONS = None  # the file share refuses chmod"}
}

// logLines send to the console what the settings write to files.
func (d *djangoApp) logLines() []string {
	if !d.Code.Find("filename", `["']filename["']:`).OK() || !d.settings.Find("LOGGING", `^LOGGING\b.*=|^from .*\bLOGGING\b`).OK() {
		return nil
	}
	return []string{
		`for handler in LOGGING.get("handlers", {}).values():`,
		`    if "filename" in handler:`,
		`        kept = {key: handler[key] for key in ("level", "formatter", "filters") if key in handler}`,
		`        handler.clear()`,
		`        handler.update(kept, **{"class": "logging.StreamHandler"})`,
	}
}
