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
)

func TestFilesSavedOnWindowsArePatchedAlike(t *testing.T) {
	sed, edits := testtool.Find(t, "sed"), 0
	for _, name := range cases() {
		_, repository := load(t, name)
		for _, command := range commandsOf(t, mustInspect(t, repository)) {
			words, _ := shellquote.Split(command)
			if !strings.HasPrefix(command, "sed -i ") || slices.Contains(words, "&&") || slices.Contains(words, "-f") {
				continue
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
