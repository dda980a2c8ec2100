package main

import (
	"archive/zip"
	"fmt"
	"time"

	"github.com/windowsim/windowsim/cmd/simulate/internal/adapter"
	"github.com/windowsim/windowsim/cmd/simulate/internal/protocol"
	"github.com/windowsim/windowsim/conformance"
)

// engineFlags is embedded by the commands that can use another engine.
type engineFlags struct {
	Engine     string   `placeholder:"siddhi|CMD" help:"Use the real Siddhi, or the engine that this command starts, instead of the built-in core."`
	EngineJars []string `name:"engine-jar" sep:"none" placeholder:"FILE" help:"Add this jar to the class path of --engine siddhi. Can be repeated."`
	Timeout    timeout  `default:"${timeout}" placeholder:"DURATION" help:"The timeout for one engine response (default: ${default})."`
	AllowSkips bool     `help:"Do not fail on a scenario that the engine does not support."`
}

const allowSkipsFlag = "--allow-skips"

// startEngine returns the selected engine, and a function that terminates its subprocess, if any.
func (f engineFlags) startEngine(c *console) (engine conformance.Engine, stop func(), err error) {
	if err := f.checkJars(); err != nil {
		return nil, nil, err
	}
	command := f.Engine
	switch command {
	case "":
		return conformance.Core{}, func() {}, nil
	case adapter.EngineName:
		if command, err = adapter.BuildCommand(c.ctx, f.EngineJars, c.err); err != nil {
			return nil, nil, err
		}
	}
	process := protocol.StartProcess(command, time.Duration(f.Timeout))
	return process, func() { _ = process.Close() }, nil // all responses have been read, so the exit status cannot change a verdict
}

// checkJars opens each jar, because Java silently ignores a class path entry that it cannot read.
func (f engineFlags) checkJars() error {
	for _, path := range f.EngineJars {
		if f.Engine != adapter.EngineName {
			return fmt.Errorf("--engine-jar requires --engine %s", adapter.EngineName)
		}
		archive, err := zip.OpenReader(path)
		if err != nil {
			return fmt.Errorf("--engine-jar %s: %w", path, err)
		}
		archive.Close()
	}
	return nil
}
