package python

import (
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/listen"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

func (a *app) asStreamlit() bool {
	pages := a.Code.Where(func(f *scan.File) bool {
		return strings.Contains(f.Text, "import streamlit") && !strings.Contains(f.Path, "pages/")
	})
	if len(pages) == 0 {
		return false
	}
	page := pages.Favouring(a.Join("Home.py")).Favouring(a.Join("streamlit_app.py"))[0]
	listen.Serve(a.Project, 8501, page.Top())
	a.StartWith(page.Top(), recipe.Quote("streamlit", "run", a.Rel(page.Path), "--server.port", "8501", "--server.address", "0.0.0.0", "--server.headless", "true"))
	a.Healthy("/_stcore/health", page.Top())
	return true
}

// asScript covers a program that starts its own server, or is a worker.
func (a *app) asScript() bool {
	var script *scan.File
	line := scan.Either(a.Process("web"), a.Process("worker"))
	named := a.First(str.Capture(`(\S+\.py)\b`, line.Group(1)), "main.py", "app.py", "server.py", "bot.py", "worker.py", "run.py", "src/main.py", "app/main.py")
	mains := a.Code.Where(func(f *scan.File) bool {
		return strings.HasSuffix(f.Path, "__main__.py") || strings.Contains(f.Text, "__main__") && !str.Is(`setup\.py|manage\.py|noxfile`, f.Path)
	})
	switch {
	case named != "":
		script = a.File(named)
	case len(a.Code) == 1 && !str.HasSuffix(a.Code[0].Path, "setup.py", "manage.py") && path.Dir(a.Code[0].Path) == a.Path:
		script = a.Code[0]
	case len(mains) > 0:
		script = mains[0]
	case !line.OK() && a.asConsoleScript():
		return true
	case !line.OK():
		return false
	}
	a.Deliberate = line.OK() || len(a.Needs) > 0
	switch {
	case line.OK():
		a.StartWith(line, line.Group(1))
	case path.Dir(a.Rel(script.Path)) == ".":
		a.StartWith(script.Top(), recipe.Quote("python", a.Rel(script.Path)))
	default:
		module, root := a.module(script)
		a.importFrom(root)
		a.StartWith(script.Top(), recipe.Quote("python", "-m", strings.TrimSuffix(module, ".__main__")))
	}
	if script != nil {
		a.Code, a.entry = a.Code.Favouring(script.Path), script
	}
	call := a.Code.Find("Server(|run_app(|.listen(|.run(|_port(|serve(|make_server(|.launch(|TCPSite(",
		`(?:HTTPServer|TCPServer|run_app|(?:app\w*|server)\.listen|(?:app|uvicorn)\.run|add_insecure_port|\bserve|make_server|\.launch|TCPSite)\(`)
	switch {
	case a.Framework == "gradio":
		listen.Serve(a.Project, 7860, call)
		a.Bake("GRADIO_SERVER_NAME", "0.0.0.0")
		a.Bake("GRADIO_SERVER_PORT", "7860")
	case a.Framework == "fasthtml":
		listen.Serve(a.Project, 5001, call)
	case call.OK() && !strings.HasPrefix(strings.TrimSpace(call.Line()), "def ") || a.Process("web").OK():
		if listen.At(a.Project, call, 8080); strings.Contains(call.Group(0), "insecure_port") {
			listen.SpeakGRPC(a.Project, call)
		} else if route := a.Code.Find(project.HealthWords, `path == `+project.HealthRoute); route.OK() {
			a.Healthy(route.Group(1), route)
		}
	}
	return true
}

// asConsoleScript starts the first command that pyproject.toml declares.
func (a *app) asConsoleScript() bool {
	at := a.File("pyproject.toml").Find(`(?m)^\[(?:project|tool\.poetry)\.scripts\]\s+\S+\s*=\s*"([\w.]+):(\w+)"`)
	if at.OK() {
		if a.HasDir("src") {
			a.importFrom("src")
		}
		a.StartWith(at, `python -c "import `+at.Group(1)+` as m; m.`+at.Group(2)+`()"`)
	}
	return at.OK()
}
