package python

import (
	"slices"

	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/stack"
	"kickstart/packs/core/inspect/internal/str"
)

const compressesOffline = "COMPRESS_OFFLINE = True"

// notCollected is the file that a failure leaves, since STATIC_ROOT may be there with only some of its files.
const notCollected = recipe.AppDir + "/static-not-collected"

func (d *djangoApp) collectStatic(admin string) {
	if !d.servesStatic() {
		return
	}
	collect := admin + " collectstatic --noinput"
	if d.findsStatic {
		collect += ` || echo "Static files were not collected, so WhiteNoise will find them as the app starts." | tee ` + notCollected
	}
	commands := []string{collect}
	if d.settings.Mentions(compressesOffline).OK() {
		commands = append(commands, admin+" compress --force")
	}
	if d.Uses("django-sass-processor") {
		commands = slices.Insert(commands, 0, admin+" compilescss")
	}
	for _, command := range commands {
		d.prepare = append(d.prepare, recipe.Run(stack.WithPlaceholders(d.Project, command)))
	}
}

func (d *djangoApp) servesStatic() bool {
	return d.settings.Mentions("django.contrib.staticfiles").OK()
}

// staticLines have the image serve the files that it was built with. A cloud's storage would
// lack them, since no step of a release has the keys to put them there.
func (d *djangoApp) staticLines() []string {
	if !d.servesStatic() {
		return nil
	}
	lines := slices.Concat(d.placeLines(), d.whiteNoiseLines(), d.storageLines())
	if d.settings.Find("STATICFILES_DIRS", `^STATICFILES_DIRS =`).OK() && (len(lines) > 0 || meets(d.pins, "django<4")) { // which stops at a missing folder
		lines = append(lines, `STATICFILES_DIRS = [d for d in STATICFILES_DIRS if isinstance(d, (list, tuple)) or `+
			`os.path.isdir(d) and os.path.abspath(d) != os.path.abspath(STATIC_ROOT)]`)
	}
	if d.findsStatic = len(lines) > 0 && !d.Uses("django-configurations"); d.findsStatic {
		lines = append(lines, `WHITENOISE_USE_FINDERS = os.path.exists("`+notCollected+`")`)
	}
	if d.Uses("django-compressor") && !d.settings.Mentions(compressesOffline).OK() {
		d.Writable("/opt/static/CACHE") // the compressor writes as pages are asked for
		lines = append(lines, `STATIC_ROOT = COMPRESS_ROOT = "/opt/static"`, "WHITENOISE_AUTOREFRESH = True")
	}
	return lines
}

// placeLines say where static files are kept and served, if the settings leave that in doubt.
func (d *djangoApp) placeLines() (lines []string) {
	if !str.Is(`^["']/?\w[\w/-]*["']\s*(?:#.*)?$`, d.setting("STATIC_URL").text) && !d.Uses("django-configurations") {
		lines = append(lines, `if "//" in (globals().get("STATIC_URL") or "//"): STATIC_URL = "/static/"`)
	}
	if !d.setting("MEDIA_URL").given && d.Code.Mentions("static(settings.MEDIA_URL").OK() { // which refuses an empty one
		lines = append(lines, `MEDIA_URL = globals().get("MEDIA_URL") or "/media/"`)
	}
	if root := d.setting("STATIC_ROOT"); str.Is(`^(?:None)?$|^""|^''`, root.text) || len(root.variables) > 0 {
		lines = append(lines, `STATIC_ROOT = "/opt/static"`)
	}
	return lines
}

func (d *djangoApp) whiteNoiseLines() []string {
	if d.settings.Find("hite|heroku", `WhiteNoise|heroku\.settings`).OK() || !d.settings.Find("MIDDLEWARE", `^\s*MIDDLEWARE(?:: [^=]+)? =`).OK() {
		return nil
	}
	if d.require("whitenoise"); meets(d.pins, "django<2.2") && !d.Uses("whitenoise") {
		d.extra[len(d.extra)-1] += "<6"
	}
	return []string{`MIDDLEWARE = ["whitenoise.middleware.WhiteNoiseMiddleware", *MIDDLEWARE]`}
}

// storageLines choose the plain storage. With a manifest, one missing file stops the build or fails a page, and neither shows while DEBUG is on.
func (d *djangoApp) storageLines() []string {
	const plain = `"django.contrib.staticfiles.storage.StaticFilesStorage"`
	chosen := d.settings.Find("STORAGE|heroku", `STATICFILES_STORAGE|\bSTORAGES\b|heroku\.settings`)
	if !chosen.OK() || d.Uses("django-pipeline") && !d.settings.Mentions("Manifest").OK() {
		return nil
	}
	lines := []string{`if "STORAGES" in dir(): STORAGES["staticfiles"] = {"BACKEND": ` + plain + "}", "else: STATICFILES_STORAGE = " + plain}
	if d.settings.Find("collectfast|cloudinary_storage", `\w`).OK() && !d.Uses("django-configurations") { // whose collectstatic would outrank Django's
		lines = append(lines, `INSTALLED_APPS = sorted(INSTALLED_APPS, key=lambda app: app != "django.contrib.staticfiles")`)
	}
	return lines
}
