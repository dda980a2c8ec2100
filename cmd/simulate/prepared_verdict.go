package main

import (
	"bytes"
	"fmt"
	"io"

	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/conformance/report/page"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// preparedVerdict is a verdict that is ready to print. It retains no scenario, which bounds the memory of a long run.
type preparedVerdict struct {
	outcome        conformance.Outcome
	isUnsupported  bool
	stdout, stderr []byte
	annotations    string
	testCase       report.TestCase
	section        page.Section
}

func (e *preparedVerdict) recordError(err error) {
	e.outcome, e.stderr = conformance.Errored, fmt.Appendln(e.stderr, source.FormatError(err))
}

// prepareVerdict does the expensive part of printing. It is safe for concurrent use.
func (p *printer) prepareVerdict(v *conformance.Verdict) preparedVerdict {
	e := p.newPreparedVerdict(v)
	var out bytes.Buffer
	if err := p.writeVerdict(&out, v); err != nil {
		e.recordError(err)
	}
	e.stdout = out.Bytes()
	return e
}

// newPreparedVerdict returns an entry without the output of writeVerdict.
func (p *printer) newPreparedVerdict(v *conformance.Verdict) preparedVerdict {
	e := preparedVerdict{outcome: v.Outcome, isUnsupported: v.Outcome == conformance.Skipped || v.IsRejectedSkip()}
	if v.Outcome == conformance.Errored {
		e.recordError(v.Err)
	}
	if p.annotate {
		e.annotations = report.FormatAnnotations(v)
	}
	if p.junitPath != "" {
		e.testCase = report.NewTestCase(v)
	}
	if p.format == htmlFormat {
		var err error
		if e.section, err = page.NewSection(p.c.ctx, v); err != nil {
			e.recordError(err)
		}
	}
	return e
}

func (p *printer) writeVerdict(w io.Writer, v *conformance.Verdict) error {
	switch {
	case p.format == jsonFormat:
		return report.JSON(w, v)
	case p.format == htmlFormat || v.Outcome == conformance.Passed && len(v.Timeline.Columns) == 0:
		return nil
	case p.format == markdownFormat:
		return report.Markdown(w, v)
	case v.Outcome == conformance.Errored:
		return nil
	}
	err := report.Text(w, v, report.Options{Color: p.c.color})
	if len(v.Mismatches) > 0 {
		m := v.Mismatches[0]
		fmt.Fprintln(w, "To see why:", formatExplainCommand(v.Scenario, m.EmittedAt, m.Stream, v.Semantics))
	} else if v.Difference != nil {
		writeDifferenceHint(w, v.Difference, v.Scenario)
	}
	if !p.omitSummary {
		fmt.Fprintln(w)
	}
	return err
}

func writeDifferenceHint(w io.Writer, d *conformance.Difference, s *scenario.Scenario) {
	if d.Stream != nil {
		fmt.Fprintln(w, "To see Siddhi's run:", formatExplainCommand(s, d.At, d.Stream, semantics.Siddhi))
	}
}

// formatExplainCommand returns the command line that explains one instant. stream can be nil.
func formatExplainCommand(s *scenario.Scenario, at int64, stream *plan.Stream, mode semantics.Mode) string {
	words := []string{"simulate", "explain", s.Pos.File.Name}
	appendFlag := func(flag, value string) {
		if value[0] == '-' {
			words = append(words, flag+"="+value)
		} else {
			words = append(words, flag, value)
		}
	}
	if !s.Untimed {
		appendFlag("--at", s.FormatInstant(at))
	}
	if stream != nil {
		appendFlag("--stream", stream.Name)
	}
	if mode == semantics.Siddhi && s.Semantics == semantics.Unset {
		appendFlag("--semantics", string(mode))
	}
	return source.EscapeUnprintable(shellquote.Join(words...))
}
