package storage

import (
	"path"

	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
)

// findEmbeddedStore gives a disk to the folder in which a Go program's Badger, LevelDB or Pebble keeps its data.
// Their examples put it beneath /tmp, where it would end with the pod.
func findEmbeddedStore(p *project.Project) {
	if p.Data != "" || !p.Uses("github.com/dgraph-io/badger*", "github.com/syndtr/goleveldb", "github.com/cockroachdb/pebble*") {
		return
	}
	opened := p.Code.Find("DefaultOptions(|leveldb.OpenFile(|pebble.Open(", `(?:\.DefaultOptions|leveldb\.OpenFile|pebble\.Open)\("([\w./-]*\w)/?"`)
	dir := opened.Group(1)
	switch {
	case !opened.OK():
		return
	case path.IsAbs(dir):
		p.Data = path.Clean(dir)
	case HoldsNothing(p, path.Clean(dir)) && !str.HasPrefix(dir, ".."):
		p.Data, p.Links[path.Clean(dir)] = project.DataDir, project.DataDir
	default:
		return
	}
	p.Writable(p.Data)
	p.Note(opened, "keeps its data in %s", dir)
	p.Assume("data", "The app keeps its data in %s, so it runs as one replica with a volume there.", dir)
}
