package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/windowsim/windowsim/cmd/simulate/internal/lint"
	"github.com/windowsim/windowsim/cmd/simulate/internal/scaffold"
	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

type lintCommand struct {
	Paths  []string          `arg:"" name:"path" help:"Scenario files, directories, Markdown pages, and workers (.sql or .siddhi)."`
	Out    string            `placeholder:"DIR" help:"Save each counterexample in this directory, as a scenario with the documented rows."`
	Accept []string          `placeholder:"NAME" help:"Suppress a finding in every file, as a scenario's accept does."`
	Checks int               `placeholder:"N" help:"The number of timelines to generate for each scenario or worker (default: 300)."`
	Seed   uint64            `placeholder:"N" help:"The seed of the generated timelines (default: 0)."`
	Vars   map[string]string `name:"var" mapsep:"none" placeholder:"NAME=VALUE" help:"The value of a variable in a worker file. Repeat it for several."`
	semanticsFlags
	limitFlags
}

func (*lintCommand) Help() string {
	return `For each worker, lint searches generated timelines for one on which Siddhi's rows differ from the documented rows,
and prints it. It also reports general findings. Each finding has a name, which accept = ["…"] suppresses.
Lint all the scenarios of an app together, because a query that emits in none of them is a finding.
The exit status is 0 if there is no finding, 1 if there is one, and 2 for invalid input.

Examples:

	simulate lint tests/
	simulate lint worker.sql --out counterexamples`
}

func (l *lintCommand) Validate() error {
	if l.Checks < 0 {
		return fmt.Errorf("--checks: expected a positive number, got %d", l.Checks)
	}
	return lint.CheckNames(l.Accept)
}

func (l *lintCommand) Run(c *console) error {
	var findingSuite lint.Suite
	var scenarioCount, errorCount int64
	lintFile := func(file discovery.File) []*lint.Report { return l.lintFile(c.ctx, file) }
	for reports := range mapInParallel(c.ctx, runtime.GOMAXPROCS(0), discovery.FindFiles(l.Paths), lintFile) {
		for _, r := range reports {
			findingSuite.AddReport(r)
			if scenarioCount++; r.Err != nil {
				c.printError(r.Err)
				errorCount++
			}
			for _, note := range r.Notes {
				fmt.Fprintln(c.out, "note:", source.EscapeUnprintable(note))
			}
		}
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if scenarioCount == 0 {
		return errNoScenario
	}
	findings := findingSuite.ListFindings()
	for _, f := range findings {
		fmt.Fprintln(c.out, f)
		if l.Out != "" && f.Counterexample != nil {
			path, err := saveCounterexample(l.Out, "lint", f.Name, f.Counterexample.Scenario)
			if err != nil {
				return err
			}
			fmt.Fprintln(c.out, "  saved as", source.EscapeUnprintable(path))
		}
		fmt.Fprintln(c.out)
	}
	return printLintSummary(c, scenarioCount, int64(len(findings)), errorCount)
}

func (l *lintCommand) lintFile(ctx context.Context, file discovery.File) (reports []*lint.Report) {
	options := lint.Options{MaxEvents: int64(l.MaxEvents), Semantics: l.Semantics, Accept: l.Accept, TimelineCount: l.Checks, Seed: l.Seed}
	if extension := strings.ToLower(filepath.Ext(file.Path)); file.Err == nil && (extension == ".sql" || extension == ".siddhi") {
		return []*lint.Report{l.lintWorker(ctx, file.Path, options)}
	}
	for s, err := range file.IterateScenarios(scenario.Options{NoAssertions: true, MaxEvents: options.MaxEvents}) {
		if err != nil {
			reports = append(reports, &lint.Report{Err: err})
		} else {
			reports = append(reports, lint.Check(ctx, s, options))
		}
	}
	return reports
}

func (l *lintCommand) lintWorker(ctx context.Context, path string, options lint.Options) *lint.Report {
	file, err := source.ReadFile(path, query.MaxTextSize)
	if err != nil {
		return &lint.Report{Err: err}
	}
	s, notes, err := scaffold.LoadEmptyScenario(file, l.Vars)
	if err != nil {
		return &lint.Report{Err: err}
	}
	result := lint.CheckWorker(ctx, s, options)
	for _, note := range notes {
		result.Notes = append(result.Notes, path+": "+note)
	}
	return result
}

func printLintSummary(c *console, scenarioCount, findingCount, errorCount int64) error {
	summary := source.FormatCount(findingCount, "finding") + " in " + source.FormatCount(scenarioCount, "scenario")
	switch {
	case errorCount > 0:
		fmt.Fprintf(c.out, "%s, %s\n", summary, source.FormatCount(errorCount, "error"))
		return exitInvalidInput
	case findingCount > 0:
		fmt.Fprintf(c.out, "%s; to suppress one, add its name to the scenario's accept, or pass --accept\n", summary)
		return exitFailed
	}
	fmt.Fprintln(c.out, summary)
	return nil
}
