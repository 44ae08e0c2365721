package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"kickstart/harness/testtool/expect"
	"kickstart/packs/plan"
)

// padded adds an Express app whose last file, after n others, reads LAST_URL.
func padded(repository files, dir string, n int, padding string) files {
	repository[dir+"package.json"] = `{"scripts": {"start": "node server.js"}, "dependencies": {"express": "5"}}`
	repository[dir+"server.js"] = "require('express')().listen(3000)\n"
	for i := range n {
		repository[fmt.Sprintf("%sa%d.js", dir, i)] = padding
	}
	repository[dir+"z.js"] = "const last = process.env.LAST_URL || 'here'\n"
	return repository
}

func readsLast(s plan.Service) bool {
	return slices.ContainsFunc(s.Env, func(v plan.EnvVar) bool { return v.Name == "LAST_URL" })
}

func TestAServicesSourceIsSearchedOnlySoFar(t *testing.T) {
	quarterMiB := strings.Repeat("\n", 256<<10)
	for name, c := range map[string]struct {
		within, past int
		padding      string
	}{
		"2,000 files":   {1998, 1999, "\n"},
		"8 MiB":         {31, 32, quarterMiB},
		"2,000 matches": {19, 20, strings.Repeat("use(process.env.SAME)\n", 100)},
	} {
		for n, want := range map[int]bool{c.within: true, c.past: false} {
			expect.Equal(t, fmt.Sprint(name, ": that the file after ", n, " is searched"), readsLast(mustInspect(t, padded(files{}, "", n, c.padding)).Services[0]), want)
		}
	}
}

func TestARepositorysSourceIsSearchedOnlySoFar(t *testing.T) {
	repository, quarterMiB := files{}, strings.Repeat("\n", 256<<10)
	for i := range 7 {
		padded(repository, fmt.Sprintf("app%d/", i), 30, quarterMiB)
	}
	services := mustInspect(t, repository).Services
	expect.Equal(t, "that 45 MiB are searched", readsLast(services[5]), true)
	expect.Equal(t, "that 52 MiB are searched", readsLast(services[6]), false)
}

func TestOptionalVariablesPastThreeHundredAreLeftOut(t *testing.T) {
	repository := padded(files{}, "", 0, "")
	for i := range 400 {
		repository["z.js"] += fmt.Sprintf("use(process.env.OPTION_%d || 'a')\n", i)
	}
	env := slices.DeleteFunc(mustInspect(t, repository).Services[0].Env, func(v plan.EnvVar) bool { return !strings.HasPrefix(v.Name, "OPTION_") })
	if len(env) < 290 || len(env) > 300 { // Kickstart's own may count among them.
		t.Errorf("%d are listed", len(env))
	}
}

func TestOnlySoManyExistingFilesAreKept(t *testing.T) {
	repository := padded(files{}, "", 0, "")
	for i := range 250 {
		repository[fmt.Sprintf("k8s/%d.yaml", i)] = strings.Repeat("\n", 4<<10)
	}
	existing, size := mustInspect(t, repository).Existing, 0
	for _, f := range existing {
		size += len(f.Content)
	}
	expect.Equal(t, "their number and size", [2]int{len(existing), size}, [2]int{200, 512 << 10})
}

func TestAFileWithTooManyKeysIsNamedAndNotParsed(t *testing.T) {
	keys := func(n int, format string) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	const named = "compose.yaml has "
	for compose, want := range map[string]string{
		keys(1000, "x-%d: 1\n"):        "",
		keys(1001, "x-%d: 1\n"):        named + "too many keys",
		strings.Repeat("x: 1\n", 1000): named + "a syntax error at line 2,",
	} {
		text := output(t, mustInspect(t, padded(files{"compose.yaml": compose}, "", 0, "")))
		if strings.Contains(text, named) != (want != "") || !strings.Contains(text, want) {
			t.Errorf("want %q in %s", want, text)
		}
	}
	_, err := inspectFiles(files{"pyproject.toml": keys(5001, "k%d = 1\n"), "main.py": "import flask"})
	expect.Text(t, fmt.Sprint(err), "pyproject.toml:1: it has too many keys")
}

func TestAFileThatRepeatsTooMuchIsRefusedByName(t *testing.T) {
	_, repository := load(t, "go-shared-listener")
	once := repository["run/web.go"]
	repository["run/web.go"] = strings.Repeat(once, 64<<10/len(once))
	_, err := inspectFiles(repository)
	expect.Text(t, fmt.Sprint(err), "run/web.go: this file, or one beside it, repeats too much")
}
