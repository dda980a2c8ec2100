package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/conformance/report/page"
	"github.com/windowsim/windowsim/sim/scenario"
)

const (
	textFormat     = "text"
	markdownFormat = "markdown"
	jsonFormat     = "json"
	htmlFormat     = "html"
)

type formatFlags struct {
	Format string `enum:"text,markdown,json,html" default:"text" placeholder:"FORMAT" help:"Write text (the default), markdown, json or html."`
}

// printer writes the verdicts of run, show, demo and fuzz, and their summary, to the console.
type printer struct {
	c                 *console
	out, err          io.Writer
	format, junitPath string
	annotate          bool
	// omitSummary omits the summary, because show evaluates no expectations.
	omitSummary bool

	runError         string
	printedCount     int
	unsupportedCount int
	outcomeCounts    report.OutcomeCounts
	jsonList         *report.JSONList
	cases            []report.TestCase
	sections         []page.Section
}

func newPrinter(c *console, format, junit string) *printer {
	p := &printer{c: c, out: c.out, err: c.err, format: format, junitPath: junit, annotate: os.Getenv("GITHUB_ACTIONS") != ""}
	if p.annotate {
		p.err = report.NewCommandEscapingWriter(c.err)
		if format == textFormat {
			p.out = report.NewCommandEscapingWriter(c.out)
		}
	}
	p.jsonList = report.NewJSONList(p.out)
	return p
}

// printUnbuffered prints v without buffering its table, which may be too large.
func (p *printer) printUnbuffered(v *conformance.Verdict) error {
	p.printVerdicts(p.newPreparedVerdict(v))
	return p.writeVerdict(p.out, v)
}

func (p *printer) printVerdicts(verdicts ...preparedVerdict) {
	for _, e := range verdicts {
		p.printedCount++
		if e.isUnsupported {
			p.unsupportedCount++
		}
		p.outcomeCounts.AddOutcome(e.outcome)
		p.writePrepared(e)
		if p.format == htmlFormat {
			p.sections = append(p.sections, e.section)
		}
		if p.junitPath != "" {
			p.cases = append(p.cases, e.testCase)
		}
	}
}

// writePrepared ignores errors, because the console records them.
func (p *printer) writePrepared(e preparedVerdict) {
	if len(e.stderr) > 0 {
		_, _ = p.err.Write(e.stderr)
	}
	if p.format == jsonFormat {
		_ = p.jsonList.BeginItem()
	}
	if len(e.stdout) > 0 {
		_, _ = p.out.Write(e.stdout)
	}
	p.writeAnnotations(e.annotations)
}

func (p *printer) writeAnnotations(annotations string) {
	if annotations == "" {
		return
	}
	log := p.err // GitHub reads both streams, and only the text format can contain annotations
	if p.format == textFormat {
		log = p.out
	}
	fmt.Fprint(log, annotations)
}

// finishRun writes the summary and the report files, and returns the exit status. noScenarioErr is reported if no scenario ran.
func (p *printer) finishRun(noScenarioErr error) error {
	if err := p.c.ctx.Err(); err != nil {
		return err
	}
	var runErr error
	if p.printedCount == 0 {
		runErr = noScenarioErr
	} else if p.unsupportedCount == p.printedCount {
		runErr = errors.New("the engine skipped every scenario, so nothing was checked")
	}
	if runErr != nil && p.outcomeCounts.Failed == 0 {
		p.recordRunError(runErr)
	}
	if p.junitPath != "" {
		runErr = errors.Join(runErr, p.writeJUnit())
	}
	if runErr != nil {
		p.c.printError(runErr)
	}
	switch err := p.writeSummary(); {
	case err != nil:
		return err
	case runErr != nil || p.outcomeCounts.Errors > 0:
		return exitInvalidInput
	case p.outcomeCounts.Failed > 0:
		return exitFailed
	}
	return nil
}

// recordRunError adds err to the reports, which would otherwise show no failure. It does not change outcomeCounts.
func (p *printer) recordRunError(err error) {
	p.runError = err.Error()
	v := &conformance.Verdict{Scenario: &scenario.Scenario{Name: "simulate"}, Err: err}
	e := p.newPreparedVerdict(v)
	p.cases = append(p.cases, e.testCase)
	if p.printedCount > 0 { // a page with no section has its own message
		p.sections = append(p.sections, e.section)
	}
	if p.format == markdownFormat {
		_ = report.Markdown(p.out, v) // the console records write errors
	}
	p.writeAnnotations(e.annotations)
}

func (p *printer) writeSummary() error {
	summary := report.Summary{OutcomeCounts: p.outcomeCounts, RunError: p.runError}
	switch {
	case p.format == jsonFormat:
		return p.jsonList.Close(summary)
	case p.format == htmlFormat:
		return page.WriteSections(p.c.out, p.sections...)
	case p.omitSummary:
		return nil
	}
	_, err := fmt.Fprintln(p.c.out, summary)
	return err
}

func (p *printer) writeJUnit() error {
	var text bytes.Buffer
	if err := report.JUnit(&text, p.cases); err != nil {
		return err
	}
	return writeOutputFile(p.junitPath, text.Bytes())
}

// writeOutputFile replaces path atomically, or appends to it if it is a stream.
func writeOutputFile(path string, data []byte) error {
	if !isStream(path) {
		return atomicfile.WriteFile(path, data)
	}
	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = stream.Write(data)
	return cmp.Or(err, stream.Close())
}

// isStream reports whether path must be appended to instead of replaced: a pipe,
// a device, or the file that a standard stream is redirected to, such as /dev/stdout.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(f *os.File) bool {
		standard, err := f.Stat()
		return err == nil && os.SameFile(info, standard)
	}))
}
