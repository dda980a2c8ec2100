package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/windowsim/windowsim/cmd/simulate/internal/replay"
	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

type replayCommand struct {
	appFlags
	Inputs []string `name:"input" required:"" sep:"none" placeholder:"STREAM=FILE" help:"A log to send to a stream, or - for standard input. Repeat it for more logs."`

	logFormatFlags
	Reorder string `placeholder:"DURATION" help:"Sort rows that are up to this late, such as 5s."`
	Until   string `placeholder:"T" help:"Stop at this instant (default: continue until no timer can emit)."`

	Semantics semantics.Mode `default:"siddhi" placeholder:"documented|siddhi" help:"Run what Siddhi 5.1.30 does (the default), or what the manuals promise."`
	Accept    []string       `placeholder:"NAME" help:"A deviation of Siddhi to switch off. Repeat it for more."`

	Streams   []string        `name:"stream" sep:"none" placeholder:"NAME" help:"A stream or table to write. Repeat it for more (default: the sinks, and every stream that is written but not read)."`
	Out       string          `placeholder:"DIR" help:"Write a file for each stream into this directory."`
	Format    string          `enum:"jsonl,json,csv" default:"jsonl" placeholder:"jsonl|csv" help:"Write JSON Lines (the default), or CSV for a spreadsheet."`
	MaxEvents positiveInteger `placeholder:"N" help:"The maximum number of events that the worker may generate after the last row (default: 20000000)."`
}

// appFlags specifies a worker without a scenario.
type appFlags struct {
	App  string            `arg:"" help:"The worker's file."`
	Vars map[string]string `name:"var" mapsep:"none" placeholder:"NAME=VALUE" help:"A value for $${NAME} and context:getVar. Repeat it for more."`
}

func (a *appFlags) readWorker() (*source.File, error) {
	if strings.EqualFold(filepath.Ext(a.App), ".toml") {
		return nil, fmt.Errorf("%s is a scenario; expected the worker's source file", a.App)
	}
	return source.ReadFile(a.App, query.MaxTextSize)
}

func (*replayCommand) Help() string {
	return `A log is CSV, TSV, JSON Lines or a JSON array, plain or compressed with gzip or zstd. Its columns match attributes by name.
It predicts production: as Siddhi does, it continues after a fault that loses an event.
The exit status is 1 if the worker has a runtime fault, and 2 for invalid input.

Examples:

	simulate replay worker.sql --input Sales=sales.csv
	simulate replay worker.sql --input Sales=sales.jsonl.gz --time sold_at --out rows --format csv
	tail -n +1 -f sales.jsonl | simulate replay worker.sql --input Sales=-`
}

func (r *replayCommand) Run(c *console) error {
	job, err := r.buildJob()
	if err != nil {
		return err
	}
	if err := r.guardOutputs(c, job); err != nil {
		return err
	}
	var notes []string
	job.Output, job.OnLostEvent = c.out, func(fault *replay.Fault) { c.printError(fault) }
	job.Reader = eventlog.Reader{Stdin: c.in, Remark: func(text string) { notes = append(notes, text) }}
	if isTerminal(c.err) && (r.Out != "" || !isTerminal(os.Stdout)) { // rows on the terminal would corrupt the progress bar
		bar := newProgressBar(c, job.Inputs)
		job.Reader.Progress = func(bytes int64) { _ = bar.Add64(bytes) }
		err = replay.Run(c.ctx, job)
		_ = bar.Clear()
	} else {
		err = replay.Run(c.ctx, job)
	}
	for _, note := range notes {
		fmt.Fprintln(c.err, "note:", source.EscapeUnprintable(note))
	}
	_, hasLostEvents := errors.AsType[*replay.LostEventsError](err)
	if _, faulted := errors.AsType[*replay.Fault](err); faulted || hasLostEvents {
		c.printError(err)
		return exitFailed
	}
	return err
}

func (r *replayCommand) buildJob() (job replay.Job, err error) {
	job = replay.Job{Until: window.Never, MaxEvents: int64(r.MaxEvents), Format: replay.JSONLines, OutputDirectory: r.Out}
	if r.Format == string(replay.CSV) {
		job.Format = replay.CSV
	}
	if job.Semantics, err = r.selectSemantics(); err != nil {
		return job, err
	}
	if r.Until != "" {
		if job.Until, err = instant.Parse(r.Until); err != nil {
			return job, fmt.Errorf("--until: %w", err)
		}
	}
	file, err := r.readWorker()
	if err != nil {
		return job, err
	}
	if job.App, err = replay.Load(file.GetFullExcerpt(), r.Vars, r.Streams); err != nil {
		return job, err
	}
	job.Inputs, err = r.buildInputs(job.App)
	return job, err
}

func (r *replayCommand) selectSemantics() (semantics.Options, error) {
	var knownNames []string
	for _, d := range deviation.ListAll() {
		knownNames = append(knownNames, d.Name)
	}
	for _, name := range r.Accept {
		if !slices.Contains(knownNames, name) {
			return semantics.Options{}, source.Errorf(source.Pos{}, "--accept: unknown deviation %q", name).WithSuggestion(name, knownNames)
		}
	}
	isDisabled := func(site semantics.Site) bool { return slices.Contains(r.Accept, site.Deviation.Name) }
	return semantics.Options{Mode: r.Semantics, IsDisabled: isDisabled}, nil
}

func (r *replayCommand) buildInputs(app *plan.App) (inputs []eventlog.Input, err error) {
	in, err := r.createInput()
	if err != nil {
		return nil, err
	}
	if r.Reorder != "" {
		if in.Reorder, err = instant.ParseDuration(r.Reorder); err != nil {
			return nil, fmt.Errorf("--reorder: %w", err)
		}
	}
	readsStdin := false
	for _, argument := range r.Inputs {
		name, path, _ := strings.Cut(argument, "=")
		switch {
		case name == "" || path == "":
			return nil, fmt.Errorf("--input: expected STREAM=FILE, got %q", argument)
		case path == eventlog.StandardInput && readsStdin:
			return nil, errors.New("--input: only one log can come from standard input")
		}
		if in.Stream, err = replay.FindTarget(app, name); err != nil {
			return nil, err
		}
		in.Path, readsStdin = path, readsStdin || path == eventlog.StandardInput
		inputs = append(inputs, in)
	}
	return inputs, r.assignDefaults(inputs)
}

// guardOutputs returns an error if --out, or a stream's file in it, is the worker, a log or another stream's file.
func (r *replayCommand) guardOutputs(c *console, job replay.Job) error {
	if r.Out == "" {
		return nil
	}
	paths, err := job.ListOutputPaths()
	var guard outputGuard
	for _, path := range append([]string{r.Out}, paths...) {
		err = cmp.Or(err, guard.addOutput("--out", path))
	}
	err = cmp.Or(err, guard.checkInput("the worker "+r.App, r.App))
	for _, log := range job.Inputs {
		if log.Path != eventlog.StandardInput {
			err = cmp.Or(err, guard.checkInput("the log "+log.Path, log.Path))
		} else if stdin, isFile := c.in.(*os.File); isFile {
			info, statErr := stdin.Stat()
			err = cmp.Or(err, statErr, guard.checkIdentity("the log on standard input", fileIdentity{info: info}))
		}
	}
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newProgressBar counts stored bytes, before decompression. If an input is a pipe, the total is unknown.
func newProgressBar(c *console, inputs []eventlog.Input) *progressbar.ProgressBar {
	const unknown = -1
	var total int64
	for _, in := range inputs {
		info, err := os.Stat(in.Path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			total = unknown
			break
		}
		total += info.Size()
	}
	return progressbar.NewOptions64(total, progressbar.OptionSetWriter(c.err), progressbar.OptionSetDescription("replaying"),
		progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
}
