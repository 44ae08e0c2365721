package golang

import (
	"strings"

	"kickstart/packs/core/inspect/internal/program"
	"kickstart/packs/core/inspect/internal/project"
	"kickstart/packs/core/inspect/internal/str"
)

// readyBeego turns off the mode for development, which shows the app's insides and writes code as it runs,
// and the switch with which Beego's ORM drops each table before it makes it.
func readyBeego(p *project.Project) {
	if p.Framework != "beego" {
		return
	}
	for _, s := range program.AllSettings(p) {
		if strings.EqualFold(s.Variable(), "RUNMODE") && str.Is(`(?:^|\|)dev\b`, s.Value) {
			p.Patch(s.At.File, "The mode for development is not for production.", `s/^\(\s*runmode\s*=.*\)\bdev\b/\1prod/I`)
		}
	}
	for drop := range p.Code.All("RunSyncdb(", `RunSyncdb\("\w+", *true`) {
		p.Patch(drop.File, wouldDrop, `s/\(RunSyncdb("\w*", *\)true/\1false/`)
		p.KeptTables(drop)
	}
}
