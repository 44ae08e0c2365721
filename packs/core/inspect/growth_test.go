package inspect_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkAnyOneFileRepeated looks for a rule whose time grows faster than its file. Each file of each
// case is repeated to 64 KiB in turn; the slowest are then timed at four times that, which should take about four times as long.
func BenchmarkAnyOneFileRepeated(b *testing.B) {
	const small, shown = 64 << 10, 12
	type trial struct {
		name, file string
		took       time.Duration
	}
	timed := func(name, file string, size int) time.Duration {
		_, repository := load(b, name)
		repository[file] = strings.Repeat(repository[file]+"\n", size/(len(repository[file])+1))
		start := time.Now()
		_, _ = inspectFiles(repository) // a repeated manifest may well be refused
		return time.Since(start)
	}
	for b.Loop() {
		var trials []trial
		for _, name := range cases() {
			_, repository := load(b, name)
			for _, file := range slices.Sorted(maps.Keys(repository)) {
				trials = append(trials, trial{name, file, timed(name, file, small)})
			}
		}
		slices.SortFunc(trials, func(x, y trial) int { return cmp.Compare(y.took, x.took) })
		var worst time.Duration
		var report strings.Builder
		for _, t := range trials[:shown] {
			large := timed(t.name, t.file, 4*small)
			worst = max(worst, large)
			report.WriteString("\n" + t.name + " " + t.file + ": " + t.took.Round(time.Millisecond).String() + ", then " + large.Round(time.Millisecond).String())
		}
		b.Log(report.String())
		b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
	}
}
