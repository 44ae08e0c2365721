package env

import (
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/plan"
)

const (
	// OwnPurpose matches a word for something that an app does with a key of its own.
	OwnPurpose = `APP|APPLICATION|DJANGO|FLASK|API|AUTH|NEXTAUTH|BETTER|PAYLOAD|ADMIN|NUXT|CSRF|XSRF|COOKIES?|SESSIONS?|SESS|JWT|PASETO|JSON|` +
		`WEB|TOKENS?|ACCESS|REFRESH|` +
		`TRANSFER|CONFIRM\w*|EMAIL|FORGOT|RESET|PASSWORD|VERIF\w+|ACTIVATION|SECURITY|HTTP|SERVER|SIGNING|SIGN|HASH\w*|ENCRYPT\w*|` +
		`CRYPTO?|HMAC|AES|FERNET|OTP|USER|AT|RT|PASSPORT|EXPRESS|WTF|FIELD|MASTER|SECRET|PROD`
	// vendor matches the name of a secret that someone else issues.
	vendor = `AWS|AZURE|GOOGLE|GCP|GCS|GITHUB|GITLAB|FACEBOOK|TWITTER|LINKEDIN|DISCORD|SLACK|APPLE|STRIPE|PAYPAL|BRAINTREE|RAZORPAY|` +
		`PAYSTACK|SUPABASE|CLERK|AUTH0|OKTA|KEYCLOAK|OIDC|OAUTH|` +
		`FIREBASE|CLOUD|IMAGEKIT|PUSHER|TWILIO|CAPTCHA|VAPID|MINIO|S3|CLIENT|CONSUMER|WEBHOOK|MAIL(?:GUN|JET|CHIMP)|SENDGRID`
	// PrivateKeyName matches the words for the private half of a pair.
	PrivateKeyName = `PRIV(?:ATE)?_?KEY`
)

// Signs reports whether a secret is, by its name, the app's own and shared with no one else.
func Signs(name string) bool {
	const key = `(?:SECRET(?:_?KEY)?(?:_BASE)?|SALT|PEPPER|(?:SIGNING|SYMMETRIC|HMAC|ENCRYPTION|FERNET|AES|HASH|CRYPTO)_KEY)`
	name = strings.ToUpper(name)
	const (
		ownKey     = `^(?:(?:` + OwnPurpose + `)_+)*` + key + `(?:_(?:` + OwnPurpose + `))*$|_SALT$|^APP_KEYS?$|^(?:TOKEN|AUTH)_KEY$|^TOKEN_PASSWORD$`
		sessionKey = `(?:JWT|SESSION|COOKIE|CSRF)_?(?:(?:` + OwnPurpose + `|PRIVATE)_)*(?:` + key + `|KEYS?|SECRETS)$|SYMMETRIC_KEY$`
	)
	return !str.Is(vendor+`|^API_SECRET`, name) && str.Is(ownKey+`|`+sessionKey, name)
}

// isOwnKey is signs, and also true of a key whose default anyone can read.
func isOwnKey(p *project.Project, v *project.Variable) bool {
	stem := str.Capture(`^(\w+)_SECRET(?:_KEY)?$`, v.Name)
	issued := str.Is(vendor, v.Key()) || p.Vars[stem+"_ID"] != nil || p.Vars[stem+"_KEY"] != nil
	return Signs(v.Key()) || stem != "" && v.Fallback != "" && !issued
}

// ShapeSecrets says what form of value each secret must have for the app to accept it.
func ShapeSecrets(p *project.Project) {
	for _, name := range str.SortedKeys(p.Vars) {
		switch v := p.Vars[name]; {
		case !v.Secret || v.Need != "" || v.Form != "":
		case isOwnKeyPair(p, name):
			KeyPair(p, name, PublicHalf(p, name))
		case v.Random:
			v.Form = keyForm(p, v)
		case v.Required:
			v.Form = standInForm(v)
		}
	}
}

// keyForm is long enough for any signature, unless a cipher needs an exact length.
func keyForm(p *project.Project, v *project.Variable) plan.Form {
	cipher := str.Is(`ENCRYPT|CRYPT|AES|CIPHER|SYMMETRIC|^APP_KEYS?$|COOKIE_KEY$|SALT$`, v.Key()) || p.Uses("github.com/o1egl/paseto*")
	least, _ := strconv.Atoi(str.Capture(`(?i)(?:\bmin|length)\w*\W{1,3}(\d+)`, v.Rule))
	switch hint := v.Hint(); {
	case strings.HasSuffix(v.Name, "PASSWORD"): // which a person types, and forms limit
		return ""
	case least > 64:
		return plan.Hex128
	case least > 44:
		return plan.Hex64
	case least == 32 && !strings.Contains(strings.ToLower(v.Rule), "min"):
		return ""
	case strings.Contains(v.Key(), "FERNET"), str.Is(`^[\w+/-]{43}=$`, hint) && !p.OnJVM(),
		cipher && p.Language == "python" && p.Code.Mentions("Fernet(").OK():
		return plan.Base64
	case str.Is(`^[\da-f]{64}$`, hint) && !p.OnJVM(), cipher && ReadsAs(v, `(?i)hex\b|fromhex|hex\.Decode`):
		return plan.Hex64
	case cipher && ReadsAs(v, `(?i)base64|b64`):
		return plan.Base64
	case cipher, len(hint) == 32 && p.Language == "go":
		return ""
	case p.OnJVM() || p.Language == "dotnet": // HS512, from a key that may be read as base64
		return plan.Hex128
	}
	return plan.Hex64
}

func standInForm(v *project.Variable) plan.Form {
	switch {
	case v.Name == "CLOUDINARY_URL":
		return plan.CloudinaryURL
	case str.Is(`^TWILIO\w*_SID$`, v.Key()):
		return plan.TwilioAccount
	case strings.Contains(v.Key(), "MAPBOX"):
		return plan.MapboxToken
	case str.Is(`VAPID|WEB_?PUSH`, v.Key()) && strings.Contains(v.Key(), "PUBLIC"):
		return plan.PushPublicKey
	case str.Is(`VAPID|WEB_?PUSH`, v.Key()):
		return plan.PushPrivateKey
	case ReadsAs(v, `JSON\.parse|json\.loads`) && str.Is(`FIREBASE|GOOGLE|GCP|SERVICE_ACCOUNT`, v.Key()):
		return plan.GoogleAccount
	case ReadsAs(v, `JSON\.parse|json\.loads`):
		return plan.EmptyJSON
	case str.Is(`(?:DSN|UR[LI]|HOOK)$`, v.Key()), ReadsAs(v, `\bur[li]\(|IsUrl`):
		return plan.WebAddress
	case str.Is(`(?:FIREBASE|GOOGLE|GCP|GITHUB)\w*_PRIVATE_KEY$`, v.Key()):
		return plan.PrivateKey
	case str.Is(`(?i)\bmin\w*\W{1,3}(?:3[3-9]|[4-6]\d)\b`, v.Rule):
		return plan.Hex64
	}
	return ""
}

// PublicHalf names the variable beside a private key's that holds its public key, or is "".
func PublicHalf(p *project.Project, private string) string {
	for _, word := range []string{"PUBLIC", "PUB"} {
		if name := str.Re(`PRIV(?:ATE)?`).ReplaceAllString(private, word); name != private && p.Vars[name] != nil {
			return name
		}
	}
	return ""
}

func isOwnKeyPair(p *project.Project, name string) bool {
	return str.Is(`^(?:(?:`+OwnPurpose+`|RSA)_+)*`+PrivateKeyName+`(?:_B(?:ASE)?64|_PEM)?$`, name) &&
		(PublicHalf(p, name) != "" || p.Code.Mentions("RS256").OK())
}

func signsWithKeyPair(p *project.Project) bool {
	return slices.ContainsFunc(str.SortedKeys(p.Vars), func(name string) bool { return isOwnKeyPair(p, name) })
}

// KeyPair asks for a new private key and, unless public is "", the public key that goes with it.
func KeyPair(p *project.Project, private, public string) {
	form := plan.PrivateKey
	if p.Code.Mentions("ES256").OK() && !p.Code.Mentions("RS256").OK() {
		form = plan.CurveKey
	}
	encoded := p.Vars[private] != nil && wantsBase64(p, p.Vars[private])
	p.Generated(private)
	p.Vars[private].Form, p.Vars[private].Encoded = form, encoded
	if public != "" {
		p.Generated(public)
		p.Vars[public].Form, p.Vars[public].Encoded, p.Vars[public].Pair = plan.PublicKey, encoded, private
	}
}

func wantsBase64(p *project.Project, key *project.Variable) bool {
	const armour, encodedArmour = "-----", "LS0t"
	if str.HasPrefix(key.Example, armour, encodedArmour) {
		return strings.HasPrefix(key.Example, encodedArmour)
	}
	signers := p.Code.Holding("rivateKey", "PRIVATE_KEY", "private_key")
	const decoding = `["']base64["']\s*\)\s*\.toString|["']base64["'],?\s*$|b64decode\(|base64\.\w+\.DecodeString`
	return strings.HasSuffix(key.Name, "64") || signers.Find("base64|b64decode", decoding).OK()
}
