package env

import (
	"strings"

	"kickstart/packs/core/inspect/internal/backing"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
)

const (
	// Hazard matches the name of a switch that an example may turn on and production must not.
	Hazard = `(?:^|_)(?:DROP|RESET|SEED\w*|MOCKS?|FAKE|DEBUG|INSECURE|UNSAFE|RELOAD|PLAYGROUND|BYPASS|CLEAR|CLEAN|DESTROY|WIPE|RECREATE|` +
		`TRUNCATE|PURGE|FRESH|ROLLBACK)(?:_|$)` +
		`|FORCE_(?:SYNC|DB)|(?:SYNC|DB)_FORCE|(?:SKIP|DISABLE|NO)_(?:AUTH|CSRF|VERIF|SSL_VERIF|TLS_VERIF)|(?:AUTH|CSRF)\w*_DISABLED?$`
	// Guard matches the name of a switch that an example may turn off and production must not.
	Guard = `(?:VERIFY|VALIDATE)_(?:SSL|TLS|CERT)|(?:SSL|TLS)_VERIFY$|REJECT_UNAUTH|STARTTLS$|HTTP_?ONLY$` +
		`|^(?:APP_|API_)?(?:` + protection + `_(?:ENABLED?|REQUIRED)|(?:REQUIRE|ENABLE|USE)_` + protection + `)$`
	// protection matches the word for what keeps an app from being abused.
	protection = `(?:AUTH|AUTHENTICATION|AUTHORIZATION|SECURITY|CSRF|RBAC|RATE_?LIMIT(?:ING|ER)?)`
	// Yes matches the spellings of a switch that is on.
	Yes = `(?i)^(?:true|1|on|yes)$`
	no  = `(?i)^(?:false|0|off|no)$`
)

// isSwitch is true of a variable that holds yes or no, as far as the repository shows.
func isSwitch(v *project.Variable) bool {
	const notSwitch = `_(?:UR[LI]|EXPIR\w*|TIME\w*|EMAIL|PORT|TEMPLATE\w*)(?:_|$)`
	if str.Is(`_(?:LENGTH|TTL|SECONDS|MINUTES|MINS|HOURS|DAYS)$`, v.Key()) { // an amount, even if it is 1
		return false
	}
	byName := v.Hint() == "" && str.Is(Hazard+"|"+Guard, v.Key()) && !str.Is(notSwitch, v.Key())
	return byName || str.Is(Yes+"|"+no, v.Hint()) || ReadsAs(v, switchSign)
}

// settleSwitch keeps a switch on its safe side, which is off for a server that there will not be, and reports whether v is one.
func settleSwitch(v *project.Variable) bool {
	switch {
	case !isSwitch(v):
		return false
	case str.Is(Hazard, v.Key()), str.Is(`ENABLE|^USE_`, v.Key()) && backing.Named(v.Name) != "" && !backing.Provides(backing.Named(v.Name)):
		// To code that only asks whether it is set, "false" is yes.
		compared := ReadsAs(v, switchSign+`|[=!]==?|\.lower\(|\(\s*["']\w+["']\s*\)\)`)
		if v.Strict || str.Is(Yes, v.Fallback) || v.Required && (compared || str.Is(no, v.Example)) {
			v.Value = Off(v)
		}
	case str.Is(Guard, v.Key()):
		if !strings.HasPrefix(v.Name, "NODE_TLS_") && v.Required {
			v.Value = On(v)
			if str.Is(Yes, v.Example) {
				v.Value = v.Example
			}
		}
	default:
		return false
	}
	v.Required = v.Value != ""
	return true
}

// On spells yes in the way that Off spells no.
func On(v *project.Variable) string {
	return strings.NewReplacer("0", "1", "false", "true", "False", "True").Replace(Off(v))
}

// hasUnsafeExample is true where an example drops data or takes a protection away, under a name that is neither a Hazard nor a Guard.
func hasUnsafeExample(v *project.Variable) bool {
	const (
		disabling = `(?:DISABLE|SKIP)_` + protection + `|` + protection + `_+DISABLED?$|ALLOW_(?:ANONYMOUS|UNAUTH)`
		choosing  = `(?:^|_)` + protection + `(?:_+(?:MODE|TYPE|METHOD|PROVIDER|STRATEGY|DRIVER|BACKEND|ENABLED?|REQUIRED))?$`
		sham      = `(?i)^(?:none|disabled?|mock|fake|dummy|stub|noop|bypass|insecure|dev|development|test)$`
		dropping  = `(?i)^(?:force|drop\S*|create.drop|recreate|reset|fresh)$`
	)
	switch name := v.Key(); {
	case v.Example == "" || str.Is(Hazard+"|"+Guard, name) && isSwitch(v):
		return false
	case str.Is(dropping, v.Example):
		return str.Is(`DB|DATABASE|SCHEMA|SYNC|DDL|MIGRAT|MODE`, name)
	case str.Is(vendor+`|MAIL|SMTP|LDAP`, name) || backing.Named(name) != "": // how the app signs in elsewhere
		return false
	case str.Is(disabling, name):
		return str.Is(Yes, v.Example)
	default:
		return str.Is(choosing, name) && str.Is(no+"|"+sham, v.Example)
	}
}

// Off spells "no" as the app does.
func Off(v *project.Variable) string {
	switch {
	case str.Is(`^\d$`, v.Hint()) || v.At.OK() && strings.Contains(v.At.Line(), "int("):
		return "0"
	case str.Is(`^[A-Z]`, v.Hint()) || v.At.OK() && strings.HasSuffix(v.At.File.Path, ".py") && v.Hint() == "":
		return "False"
	}
	return "false"
}
