package env

import (
	"cmp"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
)

const (
	switchName  = `^(?:USE|IS|ENABLE|DISABLE|ALLOW)_|_(?:ENABLED?|DISABLED|SSL|TLS|STARTTLS|SECURE|DEBUG)$`
	mailboxName = `(?:EMAIL|MAIL_(?:FROM|SENDER|ADDRESS)|(?:FROM|SENDER)_ADDRESS|DEFAULT_SENDER|SMTP_FROM|SUPERUSER)$`
)

// standIn returns a value of the right form that leads nowhere, for a variable
// that only the person can fill. needed is set if Node's usual client
// for it refuses to be made without one.
func standIn(p *project.Project, v *project.Variable) (value string, needed bool) {
	self := ownAddress(p)
	switch name := strings.TrimPrefix(v.Key(), "NEXT_PUBLIC_"); {
	case str.Is(`ALLOW(?:ED)?_(?:METHODS|HEADERS)$`, name):
		return asList(v, "*"), false
	case ReadsAs(v, switchSign), str.Is(switchName, name) && !ReadsAs(v, listSign) && !strings.Contains(name, "ORIGIN"):
		return "false", false
	case str.Is(`(?:MAIL|SMTP)\w*_PORT$`, name):
		return "587", false
	case str.Is(`^(?:APP|API|SERVER|HTTP|WEB|SERVICE)_*PORT$`, name) && p.Port != 0:
		return strconv.Itoa(p.Port), false
	case strings.HasSuffix(name, "PORT"):
		return "8081", false
	case ReadsAs(v, `\buuid\(|IsUUID|\bUUID\d?\b`), str.HasPrefix(v.Example, "00000000-"):
		return "00000000-0000-4000-8000-000000000000", false
	case ReadsAs(v, `Duration\b`):
		return "60s", false
	case str.Is(`(?:^|_)(?:LIMIT|MAX|SIZE|COUNT|TIMEOUT|INTERVAL|WINDOW|POOL|SECONDS|MINUTES|MS)(?:_|$)`, name), ReadsAs(v, numberSign):
		return usualNumber(v), str.Is(`RATE_?LIMIT|THROTTLE|PAGINATION|PER_PAGE|PAGE_SIZE`, name)
	case str.Is(`CORS|ORIGINS?$|WHITELIST`, name):
		return asList(v, self), ReadsAs(v, `origin\s*:`)
	case str.Is(`(?:CALLBACK|REDIRECT)(?:_UR[LI])?$`, name):
		return self + "/callback", ReadsAs(v, `callbackURL`)
	case str.Is(`^(?:APP|BASE|SITE|SERVER|PUBLIC|HOST|WEB|CLIENT|FRONT_?END|BACK_?END)(?:_BASE|_APP)?_UR[LI]$`, name):
		return self, str.HasPrefix(name, "CLIENT", "FRONT")
	case str.Is(`(?:DB|DATABASE)\w*_UR[LI]`, name) && backing.IsSQL(p.Database()) && backing.Provides(cmp.Or(backing.Named(name), p.Database())):
		return "sqlite://", false
	case str.Is(`(?:UR[LI]|ENDPOINT|_NODE)$`, name), ReadsAs(v, `\bur[li]\(|(?:Http|Any)Url`):
		return "https://unset.invalid", false
	case str.Is(mailboxName, name), ReadsAs(v, `\bemail\(|EmailStr`):
		return "unset@example.com", false
	case str.Is(`^(?:(?:APP|SERVER|SITE|COOKIE)_)?(?:DOMAIN|HOST)(?:_NAME)?$|^SERVER_NAME$`, name):
		return "localhost", false
	case str.Is(`BROKERS?$|SERVERS$`, name):
		return "unset.invalid:9092", false
	case str.Is(`(?:HOST|HOSTNAME|SERVER|DOMAIN)$`, name):
		return "unset.invalid", false
	case str.Is(`REGION(?:_NAME)?$`, name):
		return "us-east-1", str.HasAny(name, "AWS", "S3")
	case str.Is(`_(?:DIR|FOLDER|DIRECTORY|PATH)$`, name):
		return "/tmp", false
	case str.Is(`^(?:APP|PROJECT|SITE|SERVICE)_(?:NAME|TITLE)$`, name):
		return cmp.Or(p.Name, "app"), false
	case strings.HasSuffix(name, "VERSION"):
		return "1.0.0", false
	case ReadsAs(v, `JSON\.parse|json\.loads|\b[dD]ict\b`):
		return "{}", true
	case p.Framework == "spring-boot" && strings.Contains(name, "CRON"):
		return "-", false // never
	case v.Setting != "":
		return standIn(p, asSetting(v))
	}
	return asList(v, "unset"), str.Is(`BUCKET(?:_NAME)?$|CLOUD_NAME$`, v.Key())
}

// ownAddress is the app's on a developer's machine. The plan changes it to the app's domain.
func ownAddress(p *project.Project) string {
	return "http://localhost:" + strconv.Itoa(cmp.Or(p.Port, 8080))
}

func usualNumber(v *project.Variable) string {
	switch {
	case str.Is(`SIZE|BYTES|UPLOAD`, v.Key()) && !str.Is(`POOL|PAGE|BATCH|MB`, v.Key()):
		return "10000000"
	case str.Is(`_MS$|MILLI`, v.Key()):
		return "60000"
	case str.Is(`POOL|CONN`, v.Key()):
		return "10"
	}
	return "60"
}

// asList spells one item as JSON for a setting that is parsed so.
func asList(v *project.Variable, item string) string {
	if ReadsAs(v, listSign) {
		return `["` + item + `"]`
	}
	return item
}
