package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/cmd/simulate/internal/scaffold"
	"github.com/windowsim/windowsim/sim/source"
)

type initCommand struct {
	appFlags
	Out string `short:"o" placeholder:"FILE" help:"Write the scenario to this new file."`
	semanticsFlags
}

func (*initCommand) Help() string {
	return `The scenario sends generated rows that pass the worker's filters and cross its windows' boundaries,
and expects what the worker emits for them. It refers to the worker's file by a path relative to the
scenario's directory. If that is unknown, as in a pipe, it embeds a copy of the worker instead.
The exit status is 1 if the worker faults, or if Siddhi's rows differ from the documented rows.

Examples:

	simulate init worker.sql > worker.toml
	simulate init worker.sql --var region=eu --out tests/worker.toml`
}

func (i *initCommand) Run(c *console) error {
	var guard outputGuard
	if err := cmp.Or(guard.addOutput("--out", i.Out), guard.checkInput("the worker "+i.App, i.App)); err != nil {
		return err
	}
	if i.Out != "" && pathExists(i.Out) {
		return fmt.Errorf("%s already exists; update it with simulate run --update, or choose another --out", i.Out)
	}
	app, err := i.readWorker()
	if err != nil {
		return err
	}
	if i.Out != "" {
		if err := os.MkdirAll(filepath.Dir(i.Out), 0o777); err != nil {
			return err
		}
	}
	generated, err := scaffold.GenerateScaffold(c.ctx, app, scaffold.Options{Vars: i.Vars, AppFile: i.getRelativeWorkerPath(), Semantics: i.Semantics})
	if err != nil {
		return err
	}
	if i.Out != "" {
		err = atomicfile.WriteFile(i.Out, generated.Text)
	} else {
		_, err = c.out.Write(generated.Text)
	}
	for _, note := range generated.Notes {
		fmt.Fprintln(c.err, "note:", source.EscapeUnprintable(note))
	}
	if err == nil && generated.Fault != nil {
		c.printError(generated.Fault)
		return exitFailed
	}
	if err == nil && generated.Difference != nil {
		fmt.Fprint(c.err, "The scenario expects the documented rows, and it fails:\n", generated.Difference.FormatText())
		return exitFailed
	}
	return err
}

// getRelativeWorkerPath returns the worker's path relative to the scenario's directory, or "" if that is unknown.
func (i *initCommand) getRelativeWorkerPath() string {
	scenario := i.Out
	if scenario == "" {
		scenario = findStdoutPath(filepath.Dir(i.App))
	}
	app, err := os.Stat(i.App)
	if err != nil || !app.Mode().IsRegular() || scenario == "" {
		return ""
	}
	from, _ := filepath.Abs(filepath.Dir(scenario))
	to, _ := filepath.Abs(i.App)
	path, _ := filepath.Rel(from, to)
	if !isSameFile(app, filepath.Join(filepath.Dir(scenario), path)) { // a different drive, or a symbolic link in the path
		return ""
	}
	return path
}

// findStdoutPath returns the file that standard output is redirected to, or "". Only Linux
// exposes that path, so it first searches the working directory and workerDirectory.
func findStdoutPath(workerDirectory string) string {
	out, err := os.Stdout.Stat()
	if err != nil || !out.Mode().IsRegular() {
		return ""
	}
	for _, pattern := range []string{"*.toml", filepath.Join(workerDirectory, "*.toml"), "*/*.toml"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if isSameFile(out, path) {
				return path
			}
		}
	}
	if path, err := os.Readlink("/proc/self/fd/1"); err == nil && isSameFile(out, path) {
		return path
	}
	return ""
}

func isSameFile(info os.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}
