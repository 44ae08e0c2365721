package inspect_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"kickstart/harness/testtool"
	"kickstart/packs/plan"
)

// writtenTo is the text that an image's build writes to a file.
func writtenTo(app plan.App, file string) string {
	for _, s := range app.Services {
		for _, stage := range s.Image.Stages {
			if i := slices.IndexFunc(stage.Steps, func(step plan.Step) bool { return step.To == file }); i >= 0 {
				return strings.Join(stage.Steps[i].Write, "\n")
			}
		}
	}
	return "unknown script"
}

func TestFilesSavedOnWindowsArePatchedAlike(t *testing.T) {
	sed, edits := testtool.Find(t, "sed"), 0
	for _, name := range cases() {
		_, repository := load(t, name)
		app := mustInspect(t, repository)
		for _, command := range commandsOf(t, app) {
			words, _ := shellquote.Split(command)
			if !strings.HasPrefix(command, "sed -i ") || slices.Contains(words, "&&") {
				continue
			}
			if i := slices.Index(words, "-f"); i >= 0 {
				words = []string{"sed", "-i", words[i-1], writtenTo(app, words[i+1]), words[len(words)-1]}
			}
			last := len(words) - 1
			content, known := repository[filepath.Clean(words[last])]
			if !known {
				continue
			}
			patched := func(mark, lineEnd string) string {
				run := exec.Command(sed, append([]string{"--sandbox"}, words[2:last]...)...)
				run.Stdin, run.Stderr = strings.NewReader(mark+strings.ReplaceAll(content, "\n", lineEnd)), os.Stderr
				text, err := run.Output()
				if err != nil {
					t.Fatalf("%s: %s: %v", name, command, err)
				}
				return strings.TrimPrefix(strings.ReplaceAll(string(text), "\r\n", "\n"), mark)
			}
			edits++
			if saved := patched("\ufeff", "\r\n"); saved != patched("", "\n") {
				t.Errorf("%s: %s gives, with a byte order mark and CRLF:\n%s", name, command, saved)
			}
		}
	}
	if edits == 0 {
		t.Error("no case patches a file")
	}
}
