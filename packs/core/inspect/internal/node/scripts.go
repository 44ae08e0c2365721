package node

import (
	"path"
	"slices"
	"strings"

	"kickstart/packs/core/inspect/internal/str"
)

// A ScriptStep is one command of a package's script. Its folders are from the repository's root.
type ScriptStep struct {
	Command string
	// dir is where it runs, and Target the folder that it works on, which a flag may name.
	dir, Target string
}

const (
	ownScriptCall = `^(?:(?:NPM_CONFIG|YARN)_\w+=\w+ )*(?:npm|yarn|pnpm|bun)(?: run(?:-script)?)? ([\w:.-]+)$`
	folderFlag    = `^(?:\w+=\S* )*(?:npm|yarn|pnpm|bun) (?:.* )?(?:--prefix|--cwd|--dir|-C)[ =]["']?([\w./-]+)`
	changeFolder  = `^cd ["']?([\w./-]+)["']?$`
)

// Steps lists what a script does, with the scripts before and after it and those that it calls.
func (pkg *Package) Steps(name string) []ScriptStep { return pkg.stepsBeneath(nil, name) }

func (pkg *Package) stepsBeneath(callers []string, name string) []ScriptStep {
	var steps []ScriptStep
	for _, script := range []string{"pre" + name, name, "post" + name} {
		steps = append(steps, pkg.stepsIn(append(callers, name), pkg.Script(script))...)
	}
	return steps
}

// maxCalls and maxSteps bound the work that scripts which call each other can cause.
const maxCalls, maxSteps = 4, 20

func (pkg *Package) stepsIn(callers []string, script string) []ScriptStep {
	if strings.Contains(script, "cd ") && !strings.ContainsAny(script, `"'{`) {
		script = strings.ReplaceAll(script, ";", "&&")
	}
	var steps []ScriptStep
	dir, inSubshell := pkg.Path, false
	for command := range strings.SplitSeq(pkg.inSequence(script), "&&") {
		if command = strings.TrimSpace(command); strings.HasPrefix(command, "(cd ") {
			command, inSubshell = command[1:], true
		}
		leaves := inSubshell && strings.HasSuffix(command, ")")
		if leaves {
			command = strings.TrimSuffix(command, ")")
		}
		called := str.Capture(ownScriptCall, command)
		callsScript := dir == pkg.Path && pkg.Script(called) != "" && called != "install"
		mayFollow := len(callers) < maxCalls && len(steps) < maxSteps && !slices.Contains(callers, called)
		switch {
		case command == "":
		case str.Is(changeFolder, command):
			dir = path.Join(dir, str.Capture(changeFolder, command))
		case callsScript && mayFollow:
			steps = append(steps, pkg.stepsBeneath(callers, called)...)
		default:
			steps = append(steps, ScriptStep{command, dir, path.Join(dir, str.Capture(folderFlag, command))})
		}
		if leaves {
			dir, inSubshell = pkg.Path, false
		}
	}
	return steps
}

// inSequence spells out npm-run-all's list of scripts, whose names may end in a wildcard.
func (pkg *Package) inSequence(script string) string {
	return str.Re(`\b(?:run-s|npm-run-all)(?: -[nlsc]+| --serial| --sequential| --silent)*(?: ["']?\w[\w:.*-]*["']?)+(?:$| &&)`).ReplaceAllStringFunc(script, func(call string) string {
		call, more := strings.CutSuffix(call, " &&")
		var names []string
		for _, word := range strings.Fields(call)[1:] {
			if prefix, _, isPattern := strings.Cut(strings.Trim(word, `"'`), "*"); isPattern {
				names = append(names, pkg.scriptsNamed(prefix)...)
			} else if prefix != "" && prefix[0] != '-' {
				names = append(names, prefix)
			}
		}
		if call = "npm run " + strings.Join(names, " && npm run "); more {
			call += " &&"
		}
		return call
	})
}

// scriptsNamed lists the scripts that begin with a prefix, in the order of package.json.
func (pkg *Package) scriptsNamed(prefix string) []string {
	names := slices.DeleteFunc(pkg.scriptNames(), func(name string) bool { return !strings.HasPrefix(name, prefix) || !str.Is(`^[\w:.-]+$`, name) })
	names = names[:min(len(names), maxSteps)]
	position := func(name string) int { return strings.Index(pkg.JSON.Text, `"`+name+`":`) }
	slices.SortStableFunc(names, func(x, y string) int { return position(x) - position(y) })
	return names
}

// neighbour returns the other package that holds a path and has dependencies of its own, or nil.
func (pkg *Package) neighbour(name string) *Package {
	for _, at := range pkg.Repo.At(name).Upward() {
		if !at.Has("package.json") {
			continue
		}
		if other, err := ReadPackage(at); err == nil && !at.Contains(pkg.Path) && other.hasDependencies() {
			return other
		}
		break
	}
	return nil
}

// preparesSite reports whether a step installs or builds another package that is a
// site. Each site has a stage of its own for that, with the Node that suits it.
func (pkg *Package) preparesSite(step ScriptStep) bool {
	other := pkg.neighbour(step.Target)
	return other != nil && other.SiteOutput() != "" && !str.Is(movesFiles, step.Command)
}

// onlyDelegates is true of a package whose start script starts another, which is the real app.
func (a *app) onlyDelegates() bool {
	script := a.Process("web").Group(1)
	for _, name := range []string{"start:prod", "start:production", "start"} {
		if script == "" {
			script = a.pkg.Script(name)
		}
	}
	steps := a.pkg.stepsIn(nil, script)
	if len(steps) == 0 || a.findListener().OK() {
		return false
	}
	last := steps[len(steps)-1]
	return a.pkg.neighbour(last.Target) != nil || slices.ContainsFunc(strings.Fields(last.Command)[1:], func(word string) bool {
		return str.Is(`^[\w./][\w./-]*$`, word) && a.pkg.neighbour(path.Join(last.dir, word)) != nil
	})
}
