package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/cmd/simulate/internal/protocol"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/property"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

type fuzzCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"Scenario files or directories whose apps to test."`

	searchFlags
	Out string `default:"." placeholder:"DIR" help:"The directory for counterexamples (default: the working directory)."`
	semanticsFlags
	engineFlags
	limitFlags
}

func (*fuzzCommand) Help() string {
	return `With files, it checks their invariants on timelines that target each app's window
boundaries and constants. It also compares Siddhi's rows with the documented rows or,
with --engine, that engine with the core.
With no file, it checks the built-in properties of every window.
It stops at the first failure, shrinks it, and saves it as a scenario.

Examples:

	simulate fuzz tests/takings.toml
	simulate fuzz tests/ --seed 7 --checks 10000 --out found/
	simulate fuzz --engine "simulate engine"`
}

// Validate is called by kong.
func (f *fuzzCommand) Validate() error {
	if f.Semantics == semantics.Siddhi && len(f.Files) == 0 {
		return errors.New("--semantics siddhi requires a scenario file, because the built-in properties describe the documented semantics")
	}
	return nil
}

// fuzzRun is the state of one invocation of the command.
type fuzzRun struct {
	*fuzzCommand
	*printer
	engine  conformance.Engine
	options property.Options
}

func (f *fuzzCommand) Run(c *console) error {
	var guard outputGuard
	if err := guard.addOutput("--out", f.Out); err != nil {
		return err
	}
	files := findInputs(c.ctx, f.Files, f.MaxEvents, len(guard.outputs) > 0)
	if err := cmp.Or(guard.checkScenarios(files), guard.checkEngine(f.Engine)); err != nil {
		return err
	}
	engine, stop, err := f.startEngine(c)
	if err != nil {
		return err
	}
	defer stop()
	z := &fuzzRun{f, newPrinter(c, textFormat, ""), engine, f.getPropertyOptions()}
	z.options.MaxEvents, z.options.Semantics = int64(f.MaxEvents), f.Semantics
	if len(f.Files) == 0 {
		z.checkBuiltInProperties()
	} else {
		z.fuzzFiles(files)
	}
	return z.finishRun(errors.New("no scenario found: none has an [[invariant]], so fuzz would check nothing"))
}

func (z *fuzzRun) checkBuiltInProperties() {
	for _, p := range property.ListProperties() {
		result := property.Check(z.c.ctx, z.engine, p, z.options)
		// A timeout or a crash of the engine would probably recur for every other property.
		if !z.reportResult(p.String(), "", result) || result.Outcome == conformance.Errored {
			return
		}
	}
}

func (z *fuzzRun) fuzzFiles(files []scenarioInputs) {
	for _, file := range files {
		for s, err := range file.loadScenarios(scenario.Options{NoAssertions: true, MaxEvents: z.options.MaxEvents}) {
			switch {
			case err != nil:
				z.printVerdicts(z.prepareVerdict(conformance.NewLoadErrorVerdict(file.Path, err)))
			case len(s.Invariants) == 0 && z.Engine == "" && !file.Named:
			case !z.reportResult(file.Path, file.Path, property.FuzzScenario(z.c.ctx, z.engine, s, z.options)):
				return
			}
		}
	}
}

// reportResult prints the result for a property, or for the file at path, and reports whether to continue.
func (z *fuzzRun) reportResult(name, path string, result property.Result) bool {
	if z.c.ctx.Err() != nil {
		return false
	}
	name, outcome := source.EscapeUnprintable(name), result.Outcome
	switch outcome {
	case conformance.Passed:
		fmt.Fprintf(z.out, "PASS %s: %s\n", name, source.FormatCount(result.Checks, "timeline"))
		for _, note := range result.Notes {
			fmt.Fprintln(z.out, "  note:", note)
		}
	case conformance.Skipped:
		z.printSkip(name, path, result.Err)
		return true
	case conformance.Failed:
		fmt.Fprintf(z.out, "FAIL %s: after %s\n", name, source.FormatCount(result.Checks, "timeline"))
		if path == "" || result.Counterexample == nil { // otherwise the report of the saved scenario has the reason
			fmt.Fprintln(z.out, "  because:", source.EscapeUnprintable(result.Reason))
		}
		if result.Counterexample != nil {
			outcome = z.reportCounterexample(name, result)
		}
		fmt.Fprintln(z.out, "To find it again:", z.formatFuzzCommand(path))
	default:
		if _, hasPosition := errors.AsType[*source.Error](result.Err); !hasPosition {
			result.Err = fmt.Errorf("%s: %w", name, result.Err)
		}
		z.c.printError(result.Err)
	}
	z.printVerdicts(preparedVerdict{outcome: outcome})
	return result.Outcome != conformance.Failed
}

// printSkip reports a property, or the file at path, that the engine does not support.
func (z *fuzzRun) printSkip(name, path string, reason error) {
	v := &conformance.Verdict{Scenario: &scenario.Scenario{Name: name}, Outcome: conformance.Skipped, Err: reason}
	if path != "" {
		v.Scenario.Pos = source.NewFile(path, "").GetPosition(0)
	}
	label := "SKIP"
	if !z.AllowSkips {
		label = "FAIL"
		v.RejectSkip(allowSkipsFlag)
	}
	fmt.Fprintf(z.out, "%s %s: %s\n", label, name, source.FormatError(v.Err))
	z.printVerdicts(z.newPreparedVerdict(v))
}

// reportCounterexample saves a counterexample and prints the result of running the saved file, so that the two agree.
func (z *fuzzRun) reportCounterexample(name string, result property.Result) conformance.Outcome {
	counterexample, engine, engineCommand := result.Counterexample, z.engine, z.Engine
	if result.AppAtFault {
		engine, engineCommand = conformance.Core{}, ""
	}
	path, err := saveCounterexample(z.Out, "fuzz", name, counterexample)
	if err == nil {
		counterexample, err = scenario.Options{MaxEvents: z.options.MaxEvents}.Load(path)
	}
	if err != nil {
		z.c.printError(fmt.Errorf("cannot save the failure: %w", err))
		return conformance.Errored
	}
	v := conformance.Check(z.c.ctx, engine, counterexample, conformance.Options{MaxEvents: z.options.MaxEvents, Timeline: conformance.CutTimeline})
	if v.Outcome == conformance.Passed || v.Outcome == conformance.Skipped {
		v.Outcome, v.Err = conformance.Errored, fmt.Errorf("%s: the failure did not reproduce, so the engine is nondeterministic", path)
	}
	fmt.Fprintln(z.out)
	z.writePrepared(z.prepareVerdict(v))
	fmt.Fprintf(z.out, "Saved as %s\nTo run it: %s\n", source.EscapeUnprintable(path), z.formatCommand("run", path, engineCommand))
	return v.Outcome
}

func (z *fuzzRun) formatFuzzCommand(path string) string {
	words := []string{"--seed", strconv.FormatUint(z.Seed, 10)}
	if z.Checks > 0 {
		words = append(words, "--checks", fmt.Sprint(z.Checks))
	}
	if z.Semantics != semantics.Unset {
		words = append(words, "--semantics", string(z.Semantics))
	}
	if z.AllowSkips {
		words = append(words, allowSkipsFlag)
	}
	if z.Out != "." {
		words = append(words, "--out", z.Out)
	}
	return z.formatCommand("fuzz", path, z.Engine, words...)
}

// formatCommand returns a command line with the limits of this invocation.
func (z *fuzzRun) formatCommand(subcommand, path, engineCommand string, flags ...string) string {
	words := []string{"simulate", subcommand}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if path != "" {
		words = append(words, path)
	}
	words = append(words, flags...)
	if engineCommand != "" {
		words = append(words, "--engine", engineCommand)
		for _, path := range z.EngineJars {
			words = append(words, "--engine-jar", path)
		}
	}
	if engineTimeout := time.Duration(z.Timeout); engineCommand != "" && engineTimeout > protocol.DefaultTimeout {
		words = append(words, "--timeout", fmt.Sprint(engineTimeout.Milliseconds(), "ms"))
	}
	if z.MaxEvents > 0 {
		words = append(words, "--max-events", fmt.Sprint(z.MaxEvents))
	}
	return source.EscapeUnprintable(shellquote.Join(words...))
}
