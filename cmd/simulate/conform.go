package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/conformance/suite"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

type conformCommand struct {
	engineFlags
	Semantics  semantics.Mode `default:"documented" placeholder:"documented|siddhi" help:"Expect what the manuals promise, or what Siddhi 5.1.30 does (default: ${default})."`
	Known      string         `placeholder:"FILE" help:"A list of accepted failures and skips, one name per line. A listed case that passes fails the run."`
	WriteKnown string         `placeholder:"FILE" help:"Write a list for --known that accepts every failure and skip of this run."`
	Filter     *regexp.Regexp `name:"run" placeholder:"REGEXP" help:"Check only the cases whose name matches."`
	Verbose    bool           `short:"v" help:"List every case, and print the timeline of each failure."`
	Out        string         `placeholder:"DIR" help:"Save each new failure as a scenario in this directory."`
	searchFlags
}

func (*conformCommand) Help() string {
	return `Runs the built-in examples, the suite and the properties, and prints a table of windows
and features. The exit status is 0 if only known cases fail or are skipped, 1 for a new failure,
a new skip or a known case that now passes, and 2 if the engine returns an error or supports no case.

Examples:

	simulate conform --engine "simulate engine"
	simulate conform --engine siddhi --semantics siddhi
	simulate conform --engine ./my-engine --write-known known.txt
	simulate conform --engine ./my-engine --known known.txt
	simulate conform --engine ./my-engine --run session -v --out failures/`
}

// Validate is called by kong.
func (f *conformCommand) Validate() error {
	if f.Engine == "" {
		return errors.New(`--engine CMD is required; to test the built-in engine, pass --engine "simulate engine"`)
	}
	return nil
}

func (f *conformCommand) Run(c *console) error {
	var guard outputGuard
	err := cmp.Or(guard.addOutput("--write-known", f.WriteKnown), guard.addOutput("--out", f.Out),
		guard.checkInput("the --known list "+f.Known, f.Known), guard.checkEngine(f.Engine))
	if err != nil {
		return err
	}
	known, err := f.readKnownList()
	if err != nil {
		return err
	}
	cases := suite.ListCases()
	if f.Filter != nil {
		cases = slices.DeleteFunc(cases, func(k suite.Case) bool { return !f.Filter.MatchString(k.Name) })
	}
	if len(cases) == 0 {
		return fmt.Errorf("no case matches --run %s; -v lists their names", f.Filter)
	}
	engine, stop, err := f.startEngine(c)
	if err != nil {
		return err
	}
	defer stop()
	summary := suite.Summary{Known: known, AllowSkips: f.AllowSkips}
	updatedKnown := suite.KnownList{}
	maps.Copy(updatedKnown, known)
	options := f.getPropertyOptions()
	options.Semantics = f.Semantics
	for i := 0; i < len(cases) && !summary.ShouldAbortRun(); i++ {
		result := cases[i].Check(c.ctx, engine, options)
		if err := c.ctx.Err(); err != nil {
			return err
		}
		updatedKnown.RecordResult(result)
		if err := f.reportResult(c, result, summary.AddResult(result), summary.DescribeResult(result)); err != nil {
			return err
		}
	}
	outcome, runErr := summary.GetOutcome()
	if f.WriteKnown != "" && runErr == nil { // a run that checked nothing must not overwrite a list
		runErr = writeOutputFile(f.WriteKnown, updatedKnown.FormatList())
	}
	if runErr != nil {
		outcome = conformance.Errored
		c.printError(runErr)
	}
	if err := summary.WriteTable(c.out); err != nil || outcome == conformance.Passed {
		return err
	}
	if outcome == conformance.Failed {
		return exitFailed
	}
	return exitInvalidInput
}

func (f *conformCommand) readKnownList() (suite.KnownList, error) {
	if f.Known == "" {
		return nil, nil
	}
	file, err := source.ReadFile(f.Known, source.MaxFileSize)
	if err != nil {
		return nil, err
	}
	return suite.ReadKnownList(file)
}

// reportResult prints a status line for an unexpected result, or for every result with -v, and saves a new failure to --out.
func (f *conformCommand) reportResult(c *console, r suite.Result, caseStatus suite.CaseStatus, reason string) error {
	line := fmt.Sprint(caseStatus, " ", r.Case.Name)
	if reason != "" {
		line += ": " + reason
	}
	if caseStatus == suite.Error {
		c.printError(errors.New(line))
	} else if caseStatus >= suite.Fixed || f.Verbose {
		fmt.Fprintln(c.out, source.FormatError(errors.New(line)))
	}
	if r.Evidence == nil {
		return nil
	}
	if f.Verbose && r.Outcome == conformance.Failed {
		if err := report.Text(c.out, r.Evidence, report.Options{Color: c.color}); err != nil {
			return err
		}
	}
	if f.Out != "" && caseStatus >= suite.Fail {
		path, err := saveCounterexample(f.Out, "fuzz", r.Case.Name, r.Evidence.Scenario)
		if err != nil {
			return fmt.Errorf("cannot save the failure: %w", err)
		}
		fmt.Fprintln(c.out, "  saved as", source.EscapeUnprintable(path))
	}
	return nil
}
