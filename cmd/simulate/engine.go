package main

import (
	"github.com/windowsim/windowsim/cmd/simulate/internal/protocol"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/semantics"
)

type engineCommand struct {
	Semantics semantics.Mode `default:"documented" placeholder:"documented|siddhi" help:"Serve what the manuals promise, or what Siddhi 5.1.30 does (default: ${default})."`
	limitFlags
}

func (*engineCommand) Help() string {
	return `Reads one JSON request per line from standard input, and writes one response per line, until EOF.
It is the reference implementation for engine authors: see docs/reference/protocol.md.

Example:

	simulate run scenarios --engine "simulate engine"`
}

func (e *engineCommand) Run(c *console) error {
	return protocol.ServeRequests(c.ctx, conformance.Core{MaxEvents: int64(e.MaxEvents)}, e.Semantics, c.in, c.out)
}
