package main

import (
	"io"

	"github.com/windowsim/windowsim/sim/scenario"
)

type schemaCommand struct{}

func (*schemaCommand) Help() string {
	return `An editor with JSON Schema support for TOML then completes and documents the keys of a
scenario whose first line is #:schema ./scenario.schema.json

Example:

	simulate schema > scenario.schema.json`
}

func (*schemaCommand) Run(c *console) error {
	_, err := io.WriteString(c.out, scenario.Schema)
	return err
}
