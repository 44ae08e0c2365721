package node

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/recipe"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/storage"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/tables"
	"kickstart/packs/core/inspect/internal/trail"
)

// A small app may keep its records in a file beside its code. A volume there
// would hide the code, so the file moves to one, and a link takes its place.

const (
	// keptFolder is where such files move, in the app's folder.
	keptFolder = "kept-files"
	// dataFile matches the path of one, unless notData does.
	dataFile = `^\w[\w./-]*\.(?:json|ndjson|jsonl|csv|txt|ya?ml)$`
	notData  = `(?i)(?:^|/)(?:(?:package|tsconfig|manifest|swagger|openapi|robots)[^/]*$|(?:logs?|te?mp|cache|node_modules)/)`

	draftsModule = "aks-drafts.cjs"
	// lowdb writes a draft beside its file, and renames that over it.
	moveDrafts = `const fs = require("fs"), path = require("path");
function moved(file) {
  const name = path.resolve(file instanceof URL ? file.pathname : String(file));
  const link = links.find((link) => path.dirname(link) === path.dirname(name) && path.basename(name).includes(path.basename(link)));
  return link ? fs.readlinkSync(link) + (name === link ? "" : ".draft") : file;
}
for (const [calls, ending] of [[fs, ""], [fs, "Sync"], [fs.promises, ""]]) {
  const write = calls["writeFile" + ending], rename = calls["rename" + ending];
  calls["writeFile" + ending] = (file, ...rest) => write(moved(file), ...rest);
  calls["rename" + ending] = (from, to, ...rest) => rename(moved(from), moved(to), ...rest);
}
require("module").syncBuiltinESMExports();`
)

// keepDataFiles has the files that the app rewrites outlive its pod. They start as they are committed.
func (a *app) keepDataFiles() {
	files := a.rewrittenFiles()
	if len(files) == 0 {
		return
	}
	hadDisk, folder := a.Data != "", path.Join(a.workdir(), keptFolder)
	commands := []string{"mkdir " + keptFolder}
	var links []string
	for _, name := range str.SortedKeys(files) {
		kept := strings.ReplaceAll(name, "/", "_")
		a.Note(files[name], "rewrites %s", name)
		a.Links[name], links = path.Join(folder, kept), append(links, path.Join(a.workdir(), name))
		if hadDisk {
			a.Links[name] = path.Join(a.Data, kept)
		}
		a.lockAccountsIn(name)
		commands = append(commands, "{ [ ! -f "+name+" ] || mv "+name+" "+path.Join(keptFolder, kept)+"; }")
	}
	a.Assume("data", "The app rewrites %s, so it runs as one replica and keeps that on a volume. Later commits do not change what is there.", strings.Join(str.SortedKeys(files), ", "))
	a.lastSteps = append(a.lastSteps, recipe.Because("The files that the app rewrites start as they are committed.", a.runHere(strings.Join(commands, " && "))))
	a.Single, a.NeedsOurImage = true, project.WritesBesideCode
	a.mountKeptFolder(folder)
	if a.Uses("lowdb", "json-server") && !a.pkg.OnBun {
		a.preload(draftsModule, "The app's drafts are written on the volume, beside the files that they replace.", `const links = ["`+strings.Join(links, `", "`)+`"];`+"\n"+moveDrafts)
	}
}

// mountKeptFolder gives those files the app's disk. Beside a database or uploads, they go on the file share.
func (a *app) mountKeptFolder(folder string) {
	switch {
	case a.Data != "": // which may be in use already, and would then not be filled
		a.Image.Start = recipe.After("cp -rn "+folder+"/. "+recipe.Quote(a.Data), a.Image.Start)
		return
	case a.HasNoStore() && len(a.Image.Lasting) == 0:
		a.Data = folder
	default:
		a.Image.Lasting = append(a.Image.Lasting, folder)
	}
	a.Writable(folder)
	a.Image.Filled = append(a.Image.Filled, folder)
}

// rewrittenFiles returns where the app writes each data file that no volume holds, by its path from the app's folder.
func (a *app) rewrittenFiles() map[string]scan.Match {
	const (
		words = "writeFile|appendFile|writeJson|writeJSON|outputJson|low(|FileSync(|FileAsync(|JSONFile|erver.router(|Bun.write("
		write = `\b(?:(?:write|append)File\w*|(?:write|output)(?:Json|JSON)(?:Sync)?|low|new File(?:Sync|Async)|JSONFile\w*(?:<.*>)?|jsonServer\.router|Bun\.write)\(\s*`
	)
	files := map[string]scan.Match{}
	for _, call := range scan.AtMost(scan.MaxFollowed, a.Code.Where(a.isServed).All(words, write)) {
		for _, name := range a.filesWrittenBy(call) {
			if str.Is(dataFile, name) && !str.Is(notData, name) && !strings.Contains(name, "..") && !a.isWritable(name) && !files[name].OK() {
				files[name] = call
			}
		}
	}
	return files
}

// filesWrittenBy follows a call's first argument. Where that fails and the call writes
// JSON, it is taken for one of the committed files that its module names and does not import.
func (a *app) filesWrittenBy(call scan.Match) (names []string) {
	if file := trail.Of(a.Project, trail.FirstArgument(call), 3); !file.Cut && file.String() != "" {
		return []string{file.String()}
	}
	if !strings.Contains(call.Arguments().Group(0), "JSON.stringify") {
		return nil
	}
	for _, named := range scan.AtMost(scan.MaxFollowed, scan.Code{call.File}.All(".json", `["'\x60/]([\w.-]+\.json)["'\x60]`)) {
		committed := slices.DeleteFunc(slices.Clone(a.Tree()), func(name string) bool { return path.Base(name) != named.Group(1) })
		if len(committed) == 1 && !str.Is(`\b(?:require\(|import |from )`, named.Before()) {
			names = append(names, a.Rel(committed[0]))
		}
	}
	return names
}

// isServed is false of a script that a developer runs: one that is named so, or that neither exports nor listens.
func (a *app) isServed(f *scan.File) bool {
	const forDevelopers = `(?i)(?:^|/)(?:cli|tools?|bin|commands|deploy|public|\w*(?:migrat|generat|build)\w*)[/.]`
	return str.HasAny(f.Text, "export", ".listen(") && !IsToolConfig(f.Path) && !isDataScript(f) && !str.Is(forDevelopers, a.Rel(f.Path))
}

func (a *app) isWritable(name string) bool {
	holds := func(mount string) bool { return strings.HasPrefix(path.Join(a.workdir(), name), mount+"/") }
	return storage.IsLinked(a.Project, name) || slices.ContainsFunc(a.Image.Writable, holds)
}

// lockAccountsIn replaces the passwords in a committed list of accounts.
func (a *app) lockAccountsIn(name string) {
	const password = `("(password|passwd|pwd)(_?hash)?" *: *)("([^"\\]|\\.)+"|[0-9]+)` // Go and sed read this alike
	if list := a.File(name); list.Find(`(?is)\[\s*\{.*`+password).OK() && tables.ReachesBuild(a.Project, list.Path) {
		a.Assume("data", "The accounts that are committed in %s start locked.", name)
		lock := `random=$(cat /proc/sys/kernel/random/uuid) && sed -i -E 's/` + password + `/\1"'"$random"'"/Ig' ` + name
		a.lastSteps = append(a.lastSteps, recipe.Because("A committed file may hold accounts whose passwords others know.", a.runHere(lock)))
	}
}
