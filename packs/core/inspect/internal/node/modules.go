package node

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/plan"
)

// Some faults can be mended only where the app's settings end up: in a driver, a
// socket or a file. Small modules of ours do that, inside the running process.

// afterLoading returns the text of a module that runs statements whenever Node has
// loaded a file that a regular expression matches. In them, "this" is that file's module.
func afterLoading(file, statements string) string {
	return `const { prototype: loader } = require("module"), { load } = loader;
loader.load = function (file) {
  load.call(this, file);
  if (!` + file + `.test(file)) return;
  ` + statements + `
};`
}

// addModule writes a module of ours into the app's folder.
func (a *app) addModule(name, why, text string) {
	to := path.Join(a.workdir(), name)
	if !slices.ContainsFunc(a.lastSteps, func(step plan.Step) bool { return step.To == to }) {
		a.lastSteps = append(a.lastSteps, plan.Step{Why: why, Write: strings.Split(text, "\n"), To: to})
	}
	a.NeedsOurImage = "lacks " + name + ", which the app needs in a cluster"
}

// preload has every Node process in the image load a module of ours first.
func (a *app) preload(name, why, text string) {
	a.addModule(name, why, text)
	a.addNodeOption("--require " + path.Join(a.workdir(), name))
}

func (a *app) addNodeOption(option string) { a.extendVariable("NODE_OPTIONS", " ", option) }

// extendVariable adds an item, once, to a variable of the image that holds a list.
func (a *app) extendVariable(name, separator, item string) {
	if list := a.NoteVariable(name, scan.Match{}).Value; !strings.Contains(list, item) {
		a.Bake(name, strings.TrimPrefix(list+separator+item, separator))
	}
}
