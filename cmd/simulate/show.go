package main

import (
	"fmt"
	"os"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

type showCommand struct {
	File string `arg:"" help:"A scenario file or a Markdown page."`
	formatFlags
	semanticsFlags
	limitFlags
}

func (*showCommand) Help() string {
	return `The scenario needs no expectations, and those that it has are not compared. No row is omitted.

Examples:

	simulate show scenarios/temperature.toml
	simulate show draft.toml --format html > timeline.html`
}

func (s *showCommand) Run(c *console) error {
	if info, err := os.Stat(s.File); err == nil && info.IsDir() {
		return fmt.Errorf("%s: show: expected a file, got a directory\nsimulate run -v prints the table of each scenario in it",
			source.EscapeUnprintable(s.File))
	}
	file, limit := discovery.FindFiles([]string{s.File})[0], int64(s.MaxEvents)
	p := newPrinter(c, s.Format, "")
	p.omitSummary = true
	for loaded, err := range file.IterateScenarios(scenario.Options{NoAssertions: true, MaxEvents: limit}) {
		var v *conformance.Verdict
		if err != nil {
			v = conformance.NewLoadErrorVerdict(file.Path, err)
		} else {
			v = conformance.ShowScenario(c.ctx, loaded, conformance.Options{MaxEvents: limit, Semantics: s.Semantics})
		}
		if err := p.printUnbuffered(v); err != nil {
			return err
		}
	}
	return p.finishRun(nil)
}
