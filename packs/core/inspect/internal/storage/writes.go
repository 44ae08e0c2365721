package storage

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/keys"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
	"kickstart/packs/core/inspect/internal/trail"
)

// The calls and settings whose first argument is a folder, or a file, that the app writes to.
const (
	folderWords = "mkdir|Mkdir|makedirs|create_dir|ensureDir|dest|dirname:|" +
		"cb(null|callback(null|rolling::|tempFileDir|uploadDir|UPLOAD|MEDIA_ROOT|SESSION_FILE_DIR|CACHE_DIR|new PouchDB(|new Level("
	folderSink = `\b(?:mkdirp?(?:Sync|\.sync)?|Mkdir(?:All)?|makedirs|create_dir(?:_all)?|ensureDir(?:Sync)?|rolling::\w+|new PouchDB|` +
		`new Level)\(|\b(?:dest|destination|dirname|tempFileDir|uploadDir): *|\b(?:cb|callback)\(null, *` +
		`|\b(?:UPLOAD\w*_(?:FOLDER|DIR|DEST|PATH)|MEDIA_ROOT|SESSION_FILE_DIR|CACHE_DIR)["']?\]? *= *`
	fileWords = "FileHandler(|ilename|createWriteStream(|os.OpenFile(|os.Create(|File::create(|logger.add(|logs.New(|FileSync(|JSONFile"
	fileSink  = `(?:FileHandler|createWriteStream|os\.OpenFile|os\.Create|File::create|logger\.add|logs\.New|\b(?:write|append)FileSync|` +
		`new FileSync|JSONFile\w*)\(\s*(?:filename *= *)?|\b[fF]ilename["']? *[:=] *`
	// built matches a folder that holds what a build makes, or the system's own.
	built = `(?:^|/)(?:dist|build|out|bin|lib|src|public|static|staticfiles|assets|migrations|generated|templates|views|config)$|` +
		`^/(?:tmp|dev|etc|usr|proc|sys|home|root|Users)(?:/|$)|^/(?:var|opt|mnt)?$|[-_]$|` + str.Test
	// scratch matches a folder that is for writing even though it lies in what a build makes.
	scratch = `(?i)(?:^|/)(?:logs?|uploads?|te?mp|cache|data|files|storage|avatars|attachments|downloads|exports)(?:/|$)`
	// disposable matches, in capitals, a folder whose files may go with their pod. Logos and templates may not.
	disposable = `(?:^|[/_])(?:LOGS?|LOGGING|TE?MP|CACHED?)(?:$|[/_]|FILE|DIR)`
	// ownFolder matches the name of a variable that holds a folder to write to.
	ownFolder = `(?:LOG|UPLOAD|CACHE|TE?MP|STORAGE)\w*_(?:DIR|DIRECTORY|FOLDER|PATH|DIRNAME)$`
)

// FindWrites finds what the app writes beside its code, which a read-only file
// system would refuse. workdir is where it runs in the image.
func FindWrites(p *project.Project, workdir string) {
	findDatabaseFile(p)
	findEmbeddedStore(p)
	findDataVariables(p)
	if !p.OnJVM() { // its keys are on the class path
		keys.Find(p) // first, as a volume would hide the links to them
	}
	// Nest writes its GraphQL schema each time it starts.
	for m := range p.Code.All("autoSchemaFile", `["']([\w./-]+\.(?:gql|graphql))["']`) {
		for _, name := range trail.Resolve(p, m) {
			p.Links[name], p.NeedsOurImage = "/tmp/schema.graphql", project.WritesBesideCode
		}
	}
	// Tools that scaffold or migrate run on a developer's machine.
	served := p.Code.Where(func(f *scan.File) bool {
		return !str.Is(`(?i)(?:^|/)(?:cli|tools?|bin|\w*(?:gulp|webpack|vite|rollup|seed|migrat|generat)\w*)[/.]`, p.Rel(f.Path))
	})
	unfollowed := map[*scan.File]bool{}
	for _, m := range scan.AtMost(scan.MaxFollowed, served.All(folderWords, folderSink)) {
		argument := trail.FirstArgument(m)
		if receiver := str.Capture(`([\w.]+|\(.*\)|Path\(.*\))\.$`, m.Before()); p.Language == "python" && receiver != "" && receiver != "os" {
			argument = scan.Match{File: m.File, Start: m.Start - 1 - len(receiver), End: m.Start - 1, Groups: []string{receiver}}
		}
		if !str.HasPrefix(m.Group(0), "cb", "callback", "dest") || str.HasAny(m.File.Text, "multer", "Multer") {
			dir := trail.Of(p, argument, 3).String()
			if WritesIn(p, workdir, dir, m); dir == "" && str.HasPrefix(m.Group(0), "mkdir", "makedirs", "ensureDir") {
				unfollowed[m.File] = true
			}
		}
	}
	findNamedFolders(p, workdir, served.Where(func(f *scan.File) bool { return unfollowed[f] }))
	for _, m := range scan.AtMost(scan.MaxFollowed, served.All(fileWords, fileSink)) {
		if !str.Is(`(?i)^filename`, m.Group(0)) || str.Is(`winston|lumberjack|logging|log4js|pino`, m.File.Text) {
			writesFile(p, workdir, m)
		}
	}
	findUsualWrites(p, workdir, served)
	findReservedFolders(p, workdir, served)
}

func writesFile(p *project.Project, workdir string, sink scan.Match) {
	argument := trail.FirstArgument(sink)
	file := trail.Of(p, argument, 3)
	switch name := file.String(); {
	case str.Is(`^["'][\w.-]*%DATE%[\w.-]*["']\s*$`, argument.Group(0)) && !strings.Contains(sink.File.Text, "dirname:"):
		p.Patch(sink.File, "The file system is read-only, so logs go beneath /tmp.", `s#\(filename: *["\x27]\)\([^/"\x27]*%DATE%\)#\1/tmp/\2#`)
	case file.Cut && !str.HasSuffix(name, "-", "_"):
		WritesIn(p, workdir, name, sink)
	case strings.HasSuffix(name, ".log"):
		WritesLog(p, workdir, name, sink)
	default:
		WritesIn(p, workdir, path.Dir(name), sink)
	}
}

// WritesLog gives a log's folder a volume or, if that holds more, sends the file to /tmp.
func WritesLog(p *project.Project, workdir, name string, at scan.Match) {
	if name = path.Clean(name); WritesIn(p, workdir, path.Dir(name), at) || !str.Is(`^\w[\w./-]*$`, name) || IsLinked(p, name) {
		return
	}
	// A bare name that is not opened on the spot is likely joined to the folder for logs.
	hasFolder := slices.ContainsFunc(p.Image.Writable, func(dir string) bool { return str.HasSuffix(dir, "log", "logs") })
	if path.Dir(name) != "." || !hasFolder || str.Is(`(?i)filename|Handler\(|Create\(|OpenFile\(|Stream\(`, at.Line()) {
		p.Links[name] = path.Join("/tmp", path.Base(name))
	}
}

// WritesIn gives a folder a volume, and reports whether it now has one. It gets
// none if that would hide files which the app needs.
func WritesIn(p *project.Project, workdir, dir string, at scan.Match) bool {
	dir = path.Clean(dir)
	mount := path.Join(workdir, dir)
	if path.IsAbs(dir) {
		mount, dir = dir, strings.TrimPrefix(dir, workdir+"/")
	}
	logs := str.Is(`(?:^|/)logs?$`, dir) && !slices.ContainsFunc(p.Code, func(f *scan.File) bool { return p.Sub(dir).Contains(f.Path) })
	switch {
	case !str.Is(`^[\w./-]+$`, dir), str.Is(built+`|\.(?:py|[jt]s)(?:/|$)`, dir), p.Has(dir):
		return false
	case str.Is(`(?:^|/)(?:dist|build|node_modules|\.next)(?:/|$)`, dir) && (!str.Is(scratch, dir) || holdsCompiledCode(p, dir)):
		return false
	case strings.HasPrefix(workdir+"/", mount+"/"), mount == "/", IsLinked(p, dir), p.Data != "" && strings.HasPrefix(mount, p.Data+"/"):
		return false
	case !logs && !mayMount(p, dir):
		return false
	}
	if p.Note(at, "writes to %s", dir); str.Is(`(?:^|/)\.?(?:data|db|database|storage)$`, dir) && p.HasNoStore() {
		KeepsFiles(p, workdir, dir)
		return true
	}
	if !logs && !HoldsNothing(p, dir) {
		WritesInto(p, workdir, dir)
	} else {
		p.Writable(mount)
		for _, kept := range p.Sub(dir).Tree() { // folders that only a .gitkeep holds in place
			p.Writable(path.Join(workdir, path.Dir(p.Rel(kept))))
		}
	}
	switch {
	case str.Is(disposable, str.Capitals(dir)):
	case p.Data == "" && str.HasPrefix(at.Group(0), "new Level", "new PouchDB"): // its lock would keep a second replica off a share
		p.Valued = append(p.Valued, dir)
	default:
		markLasting(p, mount, dir)
	}
	return true
}

// holdsCompiledCode is true of a folder of a compiler's output whose namesake in the source has code.
func holdsCompiledCode(p *project.Project, dir string) bool {
	_, rest, _ := strings.Cut(dir, "/")
	return !mayMount(p, rest) || !mayMount(p, path.Join("src", rest))
}

// IsLinked reports whether a path is, holds or lies beneath a link.
func IsLinked(p *project.Project, name string) bool {
	return slices.ContainsFunc(str.SortedKeys(p.Links), func(link string) bool {
		return strings.HasPrefix(link, name+"/") || strings.HasPrefix(name+"/", link+"/")
	})
}
