// Command simulate checks stream workers against timelines, on a virtual clock.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/windowsim/windowsim/cmd/simulate/internal/protocol"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/source"
)

const description = `Check stream workers against timelines, on a virtual clock.

Examples:

	simulate demo
	simulate init worker.sql > worker.toml
	simulate worker.toml`

// commands is the command line. Each command has Help, with an example, and Run(*console) error.
type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run        runCommand        `cmd:"" default:"withargs" help:"Check scenario files, directories and Markdown pages."`
	Show       showCommand       `cmd:"" help:"Print the timeline of what a scenario emits, with no verdict."`
	Demo       demoCommand       `cmd:"" help:"Run the built-in temperature scenario."`
	Init       initCommand       `cmd:"" help:"Print a starter scenario for a worker."`
	Explain    explainCommand    `cmd:"" help:"Explain why each row was emitted or dropped."`
	Lint       lintCommand       `cmd:"" help:"Report constructs that may behave unexpectedly in production."`
	Replay     replayCommand     `cmd:"" help:"Run a worker over recorded logs."`
	Fuzz       fuzzCommand       `cmd:"" help:"Test properties and invariants on generated timelines."`
	Conform    conformCommand    `cmd:"" help:"Run the built-in suite and the properties on an engine."`
	Engine     engineCommand     `cmd:"" help:"Serve the engine protocol from the built-in core."`
	Schema     schemaCommand     `cmd:"" help:"Print the JSON Schema of scenario files."`
	Completion completionCommand `cmd:"" help:"Print a completion script for a shell."`
}

// exitStatus is returned by a command that has already printed its diagnostics.
type exitStatus int

const (
	exitFailed       exitStatus = 1
	exitInvalidInput exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	c := openConsole()
	os.Exit(int(c.resolveExitStatus(executeCommand(c, os.Args[1:]))))
}

func newParser(c *console) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("simulate"), kong.Description(description),
		kong.Vars{
			"version":    "simulate " + getVersion(),
			"timeout":    protocol.DefaultTimeout.String(),
			"max_events": fmt.Sprint(input.DefaultMaxEvents),
		},
		kong.Writers(c.out, c.err), kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(status int) { os.Exit(int(c.resolveExitStatus(exitStatus(status)))) }))
}

func executeCommand(c *console, args []string) error {
	parser := newParser(c)
	if len(args) == 0 {
		return errors.New("simulate: expected a scenario file, a directory or a command\ntry simulate demo, or see simulate --help")
	}
	if args[0] == "help" && !pathExists("help") {
		args = append(args[1:], "--help")
	}
	if suggestion, ok := suggestCommand(parser.Model, args[0]); ok {
		return fmt.Errorf("simulate: there is no command or file named %s; did you mean %s?", args[0], suggestion)
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return newUsageError(err)
	}
	if isFlagEmpty(parsed, "engine") {
		return errors.New("simulate: --engine is empty; expected the command that starts the engine")
	}
	return parsed.Run(c)
}

// suggestCommand returns the command that argument is a misspelling of. Any other argument is a path for run.
func suggestCommand(app *kong.Application, argument string) (suggestion string, ok bool) {
	if strings.ContainsAny(argument, `-./\`) || pathExists(argument) {
		return "", false
	}
	names := []string{"--version"}
	for _, command := range app.Children {
		names = append(names, command.Name)
	}
	suggestion, ok = source.FindNearestName(argument, names)
	return suggestion, ok && suggestion != argument
}

// isFlagEmpty detects a flag such as --engine "$UNSET", which must not silently select the default.
func isFlagEmpty(parsed *kong.Context, flag string) bool {
	return slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool {
		return p.Flag != nil && p.Flag.Name == flag && parsed.FlagValue(p.Flag) == ""
	})
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func newUsageError(err error) error {
	command := "simulate"
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		command = parse.Context.Selected().FullPath()
	}
	return fmt.Errorf("%s: %s\nsee %[1]s --help", command, source.EscapeUnprintable(err.Error()))
}

// releaseVersion is set by the linker for release archives; see .goreleaser.yaml.
var releaseVersion string

// getVersion returns releaseVersion, or else the module version that the go command recorded.
func getVersion() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
