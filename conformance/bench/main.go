// Command bench compares the process time and memory of simulate with its peers: DuckDB and Siddhi on a log,
// and promtool on one small test. It generates the data, verifies that the results agree, and prints a table.
//
// Run it from the repository root:
//
//	go run ./conformance/bench
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/alecthomas/kong"
)

// bench contains the flags and the state of one run.
type bench struct {
	Rows      int   `default:"5000000" help:"Rows in the log."`
	LargeRows int   `default:"50000000" help:"Rows in the log that shows whether memory grows, or 0."`
	Sensors   int   `default:"1000" help:"Sensors in the logs."`
	Gap       int64 `default:"1" help:"Milliseconds from one row to the next."`
	Files     int   `default:"10000" help:"Scenario files in the directory, or 0."`
	Runs      int   `default:"5" help:"Runs of each program, of which the median is reported."`

	Simulate string `placeholder:"PATH" help:"The binary to measure (default: build it)."`
	Duckdb   string `default:"duckdb" help:"DuckDB's command line."`
	Promtool string `default:"promtool" help:"Prometheus's promtool."`
	Siddhi   string `default:"conformance/adapters/siddhi/run.sh" help:"The Siddhi adapter."`

	ctx       context.Context
	directory string
	table     table
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	b := bench{ctx: ctx}
	command := kong.Parse(&b, kong.Name("bench"), kong.Description("Measure simulate and its peers."))
	err := b.runBenchmarks(os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}

// Validate is called by kong.
func (b *bench) Validate() error {
	if min(b.Rows, b.Sensors, b.Runs) < 1 || b.Gap < 0 {
		return fmt.Errorf("--rows, --sensors and --runs must be above 0, and --gap at least 0")
	}
	return nil
}

func (b *bench) runBenchmarks(out io.Writer) (err error) {
	if b.directory, err = os.MkdirTemp("", "windowsim-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.directory)
	// The logs are last: checking their results grows this process, and a child's peak memory starts at its parent's.
	for _, step := range []func() error{b.buildSimulate, b.measureOneScenario, b.measureManyScenarios, b.measureLargeLog, b.measureLog} {
		if err := step(); err != nil {
			return err
		}
	}
	b.table.addNote("Peak memory is at least the size of this process when it starts the measured one.")
	fmt.Fprintf(out, "%s/%s, %d cores; the median of %d alternating runs\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.Runs)
	return b.table.writeMarkdown(out)
}

func (b *bench) getPath(name string) string { return filepath.Join(b.directory, name) }

func (b *bench) writeFile(name, text string) error {
	return os.WriteFile(b.getPath(name), []byte(text), 0o600)
}

func (b *bench) buildSimulate() (err error) {
	if b.Simulate != "" {
		b.Simulate, err = findExecutable(b.Simulate)
		return err
	}
	b.Simulate = b.getPath("simulate.exe")
	output, err := exec.CommandContext(b.ctx, "go", "build", "-o", b.Simulate, "github.com/windowsim/windowsim/cmd/simulate").CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

func findExecutable(command string) (string, error) {
	path, err := exec.LookPath(command)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// findPeer locates a program and runs it with probeArgs. If that fails, it adds a note to the table and returns nil.
func (b *bench) findPeer(name, flag, command string, probeArgs []string, args ...string) *program {
	path, err := findExecutable(command)
	if err == nil {
		_, err = b.runOnce(&program{name: name, command: append([]string{path}, probeArgs...)})
	}
	if err != nil {
		b.table.addNote("%s was not measured; specify its path with %s: %.300v", name, flag, err)
		return nil
	}
	return &program{name: name, command: append([]string{path}, args...)}
}

func (b *bench) newSimulateProgram(args ...string) *program {
	return &program{name: "simulate", command: append([]string{b.Simulate}, args...)}
}
