package inspect_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"kickstart/harness/testtool"
	"kickstart/packs/core/dockerfile"
	"kickstart/packs/core/internal/containerfile"
	"kickstart/packs/plan"
)

// awkward leaves a quote and a bracket open, so a shell or sed that reads it as code refuses it.
const awkward = " Zoë's (a&b|$c#"

// changesPerCase is how many names and values of each case are made awkward, one at a time.
const changesPerCase = 4

func TestAwkwardNamesAndValuesStayText(t *testing.T) {
	tools := syntax{sh: testtool.Find(t, "sh"), sed: testtool.Find(t, "sed"), seen: map[string]bool{}}
	for _, name := range cases() {
		_, repository := load(t, name)
		changes := slices.Concat(awkwardFolders(repository), awkwardFiles(repository), awkwardValues(repository))
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
		for _, c := range append(changes[:min(len(changes), changesPerCase)], nested(repository)) {
			app, err := inspectFiles(c.repository)
			if err != nil {
				continue // the change may have broken the app
			}
			if output(t, app) != output(t, mustInspect(t, c.repository)) {
				t.Errorf("%s with %s: two inspections differ", name, c.what)
			}
			for _, command := range commandsOf(t, app) {
				if err := tools.check(command); err != nil {
					t.Errorf("%s with %s: %s: %v", name, c.what, command, err)
				}
			}
		}
	}
}

// A change is a repository with one awkward thing in it.
type change struct {
	what       string
	repository files
}

func nested(repository files) change {
	moved := files{}
	for name, content := range repository {
		moved["app"+awkward+"/"+name] = content
	}
	return change{"a folder above", moved}
}

// awkwardFolders renames each folder in turn.
func awkwardFolders(repository files) (changes []change) {
	dirs := map[string]bool{}
	for name := range repository {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		moved := files{}
		for name, content := range repository {
			if rest, inside := strings.CutPrefix(name, dir+"/"); inside {
				name = dir + awkward + "/" + rest
			}
			moved[name] = content
		}
		changes = append(changes, change{"folder " + dir, moved})
	}
	return changes
}

// awkwardFiles renames each file in turn, and keeps its ending.
func awkwardFiles(repository files) (changes []change) {
	for _, name := range slices.Sorted(maps.Keys(repository)) {
		moved, ending := maps.Clone(repository), path.Ext(name)
		delete(moved, name)
		moved[strings.TrimSuffix(name, ending)+awkward+ending] = repository[name]
		changes = append(changes, change{"file " + name, moved})
	}
	return changes
}

// awkwardValues lengthens each value in turn, but for those that are meant for a shell.
func awkwardValues(repository files) (changes []change) {
	value := regexp.MustCompile(`(?m)"([^"\n]+)"|>([^<\n]+)</|^[ \w.-]+[=:] ?([^"\n]+)$`)
	forShell := regexp.MustCompile(`"scripts"\s*:\s*\{[^}]*$|command: *$`)
	for _, name := range slices.Sorted(maps.Keys(repository)) {
		content := repository[name]
		for _, at := range value.FindAllStringSubmatchIndex(content, -1) {
			start, end := max(at[2], at[4], at[6]), max(at[3], at[5], at[7])
			if path.Base(name) != "Procfile" && !forShell.MatchString(content[:start]) {
				changed := maps.Clone(repository)
				changed[name] = content[:end] + awkward + content[end:]
				changes = append(changes, change{content[start:end] + " in " + name, changed})
			}
		}
	}
	return changes
}

// commandsOf lists what a shell is given to build and run the app.
func commandsOf(t *testing.T, app plan.App) (commands []string) {
	generated, _ := dockerfile.Generate(plan.Plan{App: app})
	for _, f := range generated {
		if strings.HasSuffix(f.Path, ".dockerignore") {
			continue
		}
		instructions, err := containerfile.Parse(f.Path, f.Content)
		if err != nil {
			t.Errorf("%v in\n%s", err, f.Content)
		}
		for _, in := range instructions {
			if in.Name == "RUN" {
				commands = append(commands, in.Args)
			}
		}
	}
	for _, s := range app.Services {
		for _, argv := range [][]string{s.Image.Start, s.Command, s.Migrate} {
			if len(argv) == 3 && argv[1] == "-c" && argv[0] == "sh" {
				commands = append(commands, argv[2])
			}
		}
	}
	return commands
}

// syntax asks the real tools whether they can read a command. Nothing of it is run.
type syntax struct {
	sh, sed string
	seen    map[string]bool
}

func (s syntax) check(command string) error {
	if s.seen[command] || !strings.Contains(command, "Zo") && !strings.Contains(command, "sed ") {
		return nil
	}
	s.seen[command] = true
	calls := [][]string{{s.sh, "-n", "-c", command}}
	words, _ := shellquote.Split(command)
	for i, word := range words {
		if word == "sed" && !slices.Contains(words, "-f") { // a script in a file holds nothing of the repository's
			script := i + 1 + slices.IndexFunc(words[i+1:], func(next string) bool { return !strings.HasPrefix(next, "-") })
			options := slices.DeleteFunc(slices.Clone(words[i+1:script]), func(option string) bool { return option == "-i" })
			calls = append(calls, slices.Concat([]string{s.sed, "--sandbox"}, options, words[script:script+1]))
		}
	}
	for _, call := range calls {
		if said, err := exec.Command(call[0], call[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, said)
		}
	}
	return nil
}
