// Command differential compares the siddhi semantics with the real engine on generated apps and timelines.
// It exits 1 if they differ in a way that hash order does not explain.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/windowsim/windowsim/cmd/simulate/internal/adapter"
)

type options struct {
	engineCommand, cacheDirectory string
	firstSeed, seedStep           uint64
	caseCount, reportCount        int
	include, exclude              *regexp.Regexp
}

func main() {
	var o options
	flag.StringVar(&o.engineCommand, "engine", adapter.EngineName, "the `command` of the real engine, or the name of the embedded adapter")
	flag.StringVar(&o.cacheDirectory, "cache", "", "a `directory` that stores the engine's answers between runs")
	flag.Uint64Var(&o.firstSeed, "seed", 1, "the seed of the first case")
	flag.Uint64Var(&o.seedStep, "step", 1, "the difference between consecutive seeds; 8 stays with one kind of case")
	flag.IntVar(&o.caseCount, "cases", 1000, "the number of cases to compare")
	flag.IntVar(&o.reportCount, "report", 3, "the number of differences to shrink and print, smallest first")
	flag.Func("include", "compare only the apps that match this `regexp`", func(pattern string) (err error) {
		o.include, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("exclude", "compare no app that matches this `regexp`", func(pattern string) (err error) {
		o.exclude, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("jar", "add this `file` to the embedded adapter's class path, and generate the constructs that need a jar; can be repeated", addJar)
	flag.Parse()
	if o.engineCommand == adapter.EngineName {
		var err error
		if o.engineCommand, err = adapter.BuildCommand(context.Background(), jarPaths, os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
	}
	if differenceCount := compareCases(o); differenceCount > 0 {
		os.Exit(1)
	}
}

// maxRejectedSeeds ends the search for an app that passes the filters.
const maxRejectedSeeds = 100_000

// progressInterval is the number of cases between two progress lines.
const progressInterval = 5000

func compareCases(o options) (differenceCount int) {
	engine := newRealEngine(o.engineCommand, o.cacheDirectory)
	defer engine.Close()
	counts := map[outcome]int{}
	var differing []*testCase
	// SIGTERM ends the run early, with the report on the cases so far.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	seed := o.firstSeed
	for comparedCount, rejectedCount := 0, 0; comparedCount < o.caseCount && rejectedCount < maxRejectedSeeds && ctx.Err() == nil; seed += max(o.seedStep, 1) {
		c := generateCase(seed)
		if o.include != nil && !o.include.MatchString(c.appText) || o.exclude != nil && o.exclude.MatchString(c.appText) || !c.loadApp() {
			rejectedCount++
			continue
		}
		comparedCount, rejectedCount = comparedCount+1, 0
		if comparedCount%progressInterval == 0 {
			fmt.Fprintf(os.Stderr, "%d of %d cases\n", comparedCount, o.caseCount)
		}
		result := compareCase(c, engine).outcome
		if counts[result]++; result == differs {
			differing = append(differing, c)
			fmt.Fprintf(os.Stderr, "seed %d differs\n", seed)
		}
	}
	slices.SortStableFunc(differing, func(a, b *testCase) int { return len(a.appText) - len(b.appText) })
	for _, c := range differing[:min(len(differing), o.reportCount)] {
		shrinkTimeline(c, engine)
		fmt.Println(formatDifference(c, compareCase(c, engine)))
	}
	fmt.Printf("seeds %d to %d\n", o.firstSeed, seed-1)
	for _, result := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%7d %s\n", counts[result], result)
	}
	return len(differing)
}
