package main

import (
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

const demoFile = "temperature.toml"

type demoCommand struct {
	formatFlags
	semanticsFlags
	Source bool `help:"Print the scenario file instead of running it."`
}

func (*demoCommand) Help() string {
	return `The scenario is embedded in the executable, so this works in any directory.

Examples:

	simulate demo
	simulate demo --source > temperature.toml`
}

func (d *demoCommand) Run(c *console) error {
	text, err := scenarios.FS.ReadFile(demoFile)
	if err != nil {
		return err
	}
	if d.Source {
		_, err := c.out.Write(text)
		return err
	}
	s, err := scenario.Read(source.NewFile(demoFile, string(text)), scenario.Options{})
	if err != nil {
		return err
	}
	p := newPrinter(c, d.Format, "")
	p.printVerdicts(p.prepareVerdict(conformance.Check(c.ctx, conformance.Core{}, s, conformance.Options{Timeline: conformance.CutTimeline, Semantics: d.Semantics})))
	return p.finishRun(nil)
}
