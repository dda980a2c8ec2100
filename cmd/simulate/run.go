package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/cmd/simulate/internal/lint"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/sim/scenario"
)

type runCommand struct {
	Paths []string `arg:"" name:"path" help:"Scenario files, directories and Markdown pages."`

	Update  bool `help:"Rewrite each scenario's expectations from what is emitted."`
	Verbose bool `short:"v" help:"Print the timeline table of every scenario."`
	formatFlags
	JUnit  string         `name:"junit" placeholder:"FILE" help:"Also write a JUnit XML report to this file."`
	Filter *regexp.Regexp `name:"run" placeholder:"REGEXP" help:"Check only the scenarios whose name, or path within the directory, matches."`
	Shard  shard          `placeholder:"I/N" help:"Check only the Ith of N equal parts of the files, counting from 1."`
	semanticsFlags
	engineFlags
	limitFlags
}

func (*runCommand) Help() string {
	return `One file, or -v, prints the timeline table. Many files print only failures.
Unless a semantics is selected, a scenario also fails if Siddhi's rows differ from the documented rows.
The exit status is 0 if all pass, 1 if a scenario fails or is skipped, and 2 for invalid input.

Examples:

	simulate scenarios/temperature.toml
	simulate run tests/ docs/ --junit report.xml
	simulate run --update tests/takings.toml`
}

// Validate is called by kong.
func (r *runCommand) Validate() error {
	switch {
	case r.Update && r.Engine != "":
		return errors.New("--update records what the built-in core emits, so it cannot be used with --engine")
	case slices.Contains([]string{".toml", ".md", ".markdown", ".mdx", ".sql", ".siddhi"}, strings.ToLower(filepath.Ext(r.JUnit))):
		return fmt.Errorf("--junit would overwrite %s; expected the path of an XML file", r.JUnit)
	}
	return nil
}

func (r *runCommand) Run(c *console) error {
	files, err := r.findGuardedInputs(c.ctx)
	if err != nil {
		return err
	}
	if r.Update {
		files = slices.DeleteFunc(files, func(f scenarioInputs) bool { return f.IsPage() && !f.Named })
		if err := r.guardUpdates(files); err != nil {
			return err
		}
	}
	engine, stop, err := r.startEngine(c)
	if err != nil {
		return err
	}
	defer stop()
	run := scenarioRun{
		runCommand: r, printer: newPrinter(c, r.Format, r.JUnit), engine: engine,
		options: conformance.Options{MaxEvents: int64(r.MaxEvents), Semantics: r.Semantics}, isOneFile: len(files) == 1,
	}
	if r.Verbose || r.Format == htmlFormat || run.isOneFile && !r.Update {
		run.options.Timeline = conformance.CutTimeline
	}
	work, workerCount := run.checkFile, runtime.GOMAXPROCS(0)
	if r.Update {
		work = run.updateFile
	}
	if r.Engine != "" {
		workerCount = 1 // so that an engine failure affects the same scenario in every run
	}
	for verdicts := range mapInParallel(c.ctx, workerCount, r.Shard.selectFiles(files), work) {
		run.printVerdicts(verdicts...)
	}
	return run.finishRun(r.newNoScenarioError())
}

// findGuardedInputs lists the files of all shards, or returns an error if --junit or --update would overwrite an input.
func (r *runCommand) findGuardedInputs(ctx context.Context) ([]scenarioInputs, error) {
	var guard outputGuard
	if err := guard.addOutput("--junit", r.JUnit); err != nil {
		return nil, err
	}
	files := findInputs(ctx, r.Paths, r.MaxEvents, r.Update || len(guard.outputs) > 0)
	return files, cmp.Or(ctx.Err(), guard.checkScenarios(files), guard.checkEngine(r.Engine))
}

// scenarioRun is the state that the workers of one run share.
type scenarioRun struct {
	*runCommand
	*printer
	engine    conformance.Engine
	options   conformance.Options
	isOneFile bool
}

func (r scenarioRun) checkFile(file scenarioInputs) (verdicts []preparedVerdict) {
	for s, err := range file.loadScenarios(scenario.Options{MaxEvents: r.options.MaxEvents}) {
		if err == nil {
			err = lint.CheckAccept(s)
		}
		if err != nil {
			verdicts = append(verdicts, r.prepareVerdict(conformance.NewLoadErrorVerdict(file.Path, err)))
		} else if r.matchesFilter(file.File, s.Name) {
			v := conformance.Check(r.c.ctx, r.engine, s, r.options)
			if !r.AllowSkips {
				v.RejectSkip(allowSkipsFlag)
			}
			verdicts = append(verdicts, r.prepareVerdict(v))
		}
	}
	return verdicts
}

func (r *runCommand) matchesFilter(file discovery.File, scenarioName string) bool {
	return r.Filter == nil || r.Filter.MatchString(scenarioName) || r.Filter.MatchString(file.Label)
}

var errNoScenario = errors.New("no scenario found: there is no .toml file, and no page has a behaviour table")

// newNoScenarioError returns the error for a run that finds no scenario.
func (r *runCommand) newNoScenarioError() error {
	switch {
	case r.Filter != nil:
		return fmt.Errorf("no scenario found that matches --run %s", r.Filter)
	case r.Shard.count > 1:
		return fmt.Errorf("no scenario found in --shard %d/%d", r.Shard.number, r.Shard.count)
	case r.Update:
		return errors.New("no scenario found: there is no .toml file")
	}
	return errNoScenario
}
