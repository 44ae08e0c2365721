package python

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"kickstart/packs/core/inspect/internal/listen"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// forOwnMachine matches a setting of Gunicorn's that does not suit a container.
const forOwnMachine = `(?m)^\s*(?:(?:daemon|reload) *= *True|(?:user|group|pidfile|chdir|certfile) *= *["'f]|(?:access|error)log *= *(?:f?["'][./\w]|[a-zA-MO-Z]))`

// A target is the app that a server loads. Its object is a name, or a call of a factory.
type target struct{ module, object string }

func (t target) OK() bool       { return t.module != "" }
func (t target) String() string { return t.module + ":" + t.object }

// serveWith starts a WSGI or ASGI app.
func (a *app) serveWith(at scan.Match, served target, async bool, port int) {
	listen.Serve(a.Project, port, at)
	a.target = served
	if !async {
		a.require("gunicorn")
		words := []string{"gunicorn", "--bind", "0.0.0.0:" + strconv.Itoa(port), "--threads", "8", served.String()}
		if a.File("gunicorn.conf.py").Find(forOwnMachine).OK() { // Gunicorn would read it unasked
			words = slices.Insert(words, 1, "--config", "/dev/null")
		}
		a.StartWith(at, recipe.Quote(words...))
		return
	}
	if !a.Uses("fastapi/standard", "fastapi/all") {
		a.require("uvicorn")
	}
	name, factory := strings.CutSuffix(served.String(), "()")
	words := []string{"uvicorn", name, "--host", "0.0.0.0", "--port", strconv.Itoa(port)}
	if factory {
		words = append(words, "--factory")
	}
	a.Bake("FORWARDED_ALLOW_IPS", "*")
	a.StartWith(at, recipe.Quote(words...))
}

// startIn moves the start command to the folder that the app's relative paths begin at.
func (a *app) startIn(root string) {
	relative := `(?:directory=|Jinja2Templates\(|DIRS["']: \[|open\()\s*["'](?:\./)?(\w[\w.-]*)`
	for m := range a.Code.All("directory=|Jinja2Templates(|DIRS|open(", relative) {
		if name := m.Group(1); root != "." && !a.Has(name) && !a.HasDir(name) && (a.Sub(root).Has(name) || a.Sub(root).HasDir(name)) {
			a.Image.Start = recipe.Argv(recipe.InDir(root, "exec "+recipe.Quote(a.Image.Start...)))
			return
		}
	}
}

// servedTarget matches the app that a command gives a server, as module:name.
const servedTarget = `[\s"']([A-Za-z_][\w.]*:[A-Za-z_][\w.]*(?:\([^)]*\))?)`

// fromProcfile starts the app as its Procfile does, if that names a production server and a module that exists.
func (a *app) fromProcfile() bool {
	const beside = `^.*(?:&&|;)\s*(?:exec )?|^(?:newrelic-admin run-program|(?:poetry|pipenv|uv) run) |\s--reload`
	web := a.Process("web")
	command := str.Re(beside).ReplaceAllString(web.Group(1), "")
	server := str.Capture(`^(?:python3? -m )?(gunicorn|uvicorn|daphne|hypercorn|waitress)\b`, command)
	module, object, _ := strings.Cut(str.Capture(servedTarget, command), ":")
	entry := a.filesOf(module)
	if isMissing := module != "" && len(entry) == 0 && len(a.Code) > 1; server == "" || isMissing || str.Is(`\bcd `, web.Group(1)) {
		return false
	}
	a.require(server)
	for _, class := range []string{"uvicorn", "gevent", "eventlet"} {
		if strings.Contains(command, class) {
			a.require(class)
		}
	}
	if len(entry) > 0 {
		a.entry, a.target = entry[0], target{module, object}
		if a.Framework != "django" {
			a.importFrom(path.Clean(strings.TrimSuffix(modulePath(a.Rel(a.entry.Path)), strings.ReplaceAll(module, ".", "/"))))
		}
	}
	port := cmp.Or(listen.PortIn(str.Capture(`(?:--port[= ]|-p |:-?)(\d{4,5})\b`, command)), 8000)
	listen.Serve(a.Project, port, web)
	a.StartWith(web, openedUp(server, command, strconv.Itoa(port)))
	return true
}

// openedUp has a server's command listen on all addresses, at a fixed port.
func openedUp(server, command, port string) string {
	command = str.Re(`"?\$\{?PORT(?::-\d+)?\}?"?`).ReplaceAllString(command, port)
	command = str.Re(`127\.0\.0\.1|localhost`).ReplaceAllString(command, "0.0.0.0")
	switch {
	case server == "uvicorn" && !strings.Contains(command, "--host"):
		return command + " --host 0.0.0.0"
	case server == "uvicorn", server == "waitress", str.Is(`\s(?:-b|--bind)`, command):
		return command
	case server == "daphne":
		return command + " --bind 0.0.0.0"
	}
	return command + " --bind 0.0.0.0:" + port
}

func (a *app) asWebApp() bool {
	switch a.Framework {
	case "streamlit":
		return a.asStreamlit()
	case "", "grpc", "gradio", "sanic", "aiohttp", "tornado", "fasthtml":
		return a.fromProcfile()
	}
	if !a.fromProcfile() && !a.serveAppObject() {
		return false
	}
	a.runMainBlock()
	if !a.Code.Find("TrustedHost|HTTPSRedirect|Talisman|SSLify|SERVER_NAME", `\w`).OK() {
		a.FindHealth(`@(\w+)\.(?:get|route)\(`, appClasses)
	}
	return true
}

func (a *app) serveAppObject() bool {
	made, object := a.findAppObject()
	if !made.OK() {
		return false
	}
	if a.Framework == "dash" && !strings.HasSuffix(object, ")") {
		object += ".server"
	}
	module, root := a.module(made.File)
	a.importFrom(root)
	a.entry = made.File
	port := cmp.Or(listen.PortIn(a.Code.Find(".run(", `\.run\(.*port\s*=\D*(\d{4,5})\b`).Group(1)), 8000)
	a.serveWith(made, target{module, object}, slices.Contains([]string{"fastapi", "starlette", "litestar", "quart"}, a.Framework), port)
	a.startIn(root)
	return true
}
