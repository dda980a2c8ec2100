package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/conformance/explain"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

type explainCommand struct {
	File       string          `arg:"" help:"A scenario file or a Markdown page."`
	At         string          `placeholder:"T" help:"Explain only this instant, such as 9:01:00, and the state retained after it."`
	Stream     string          `placeholder:"S" help:"Explain only this stream or table, and the events dropped upstream of it."`
	MaxEntries positiveInteger `placeholder:"N" default:"1000" help:"The maximum number of rows and drops to report (default: ${default})."`
	semanticsFlags
	limitFlags
}

func (*explainCommand) Help() string {
	return `For an emitted row, prints its query, window interval and input events.
For a dropped row, prints the clause that dropped it. Expectations are not compared.

Examples:

	simulate explain scenarios/temperature.toml --at 9:01:00
	simulate explain worker.toml --stream Alarms --semantics siddhi`
}

func (e *explainCommand) Run(c *console) error {
	if info, err := os.Stat(e.File); err == nil && info.IsDir() {
		return fmt.Errorf("%s: explain: expected a file, got a directory", source.EscapeUnprintable(e.File))
	}
	question := explain.Question{Stream: e.Stream, MaxEntries: int(e.MaxEntries), MaxEvents: int64(e.MaxEvents), Semantics: e.Semantics}
	if e.At != "" {
		at, err := instant.Parse(e.At)
		if err != nil {
			return fmt.Errorf("simulate explain: --at: %w", err)
		}
		question.At = &at
	}
	var status exitStatus
	// Tables of a page that do not match the question are ignored, unless none matches.
	noMatchErr, hasMatch := fmt.Errorf("%s: no scenario found", source.EscapeUnprintable(e.File)), false
	for s, err := range discovery.FindFiles([]string{e.File})[0].IterateScenarios(scenario.Options{NoAssertions: true, MaxEvents: question.MaxEvents}) {
		var explanation *explain.Explanation
		if err == nil {
			explanation, err = explain.AnswerQuestion(c.ctx, s, question)
		}
		if _, isOutOfScope := errors.AsType[*explain.OutOfScopeError](err); isOutOfScope {
			noMatchErr = err
			continue
		}
		if hasMatch && err == nil {
			fmt.Fprintln(c.out)
		}
		hasMatch = true
		status = max(status, printExplanation(c, explanation, err))
	}
	if !hasMatch {
		return noMatchErr
	}
	return status
}

func printExplanation(c *console, explanation *explain.Explanation, err error) exitStatus {
	if err == nil {
		err = explanation.WriteText(c.out)
	}
	if err == nil && explanation.Difference != nil {
		d, s := explanation.Difference, explanation.Scenario
		fmt.Fprint(c.out, "\nThis explains the documented semantics.\n", report.DescribeDifference(d, s).FormatText())
		writeDifferenceHint(c.out, d, s)
	}
	switch {
	case err != nil:
		if c.ctx.Err() == nil {
			c.printError(err)
		}
		return exitInvalidInput
	case explanation.Fault != nil || explanation.LostEventCount > 0:
		return exitFailed
	}
	return 0
}
