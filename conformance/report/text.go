package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// Options configures [Text].
type Options struct {
	// Color enables ANSI escape sequences.
	Color bool
}

func (o Options) applyColor(text string, attributes ...color.Attribute) string {
	if !o.Color {
		return text
	}
	style := color.New(attributes...)
	style.EnableColor()
	return style.Sprint(text)
}

// badges has the label and colour of a verdict's first line, indexed by outcome.
var badges = [...]struct {
	word  string
	color color.Attribute
}{
	conformance.Errored: {"ERROR", color.FgRed},
	conformance.Failed:  {"FAIL", color.FgRed},
	conformance.Skipped: {"SKIP", color.FgYellow},
	conformance.Passed:  {"PASS", color.FgGreen},
	conformance.Shown:   {"SHOW", color.FgCyan},
}

// Text writes a verdict for a terminal: a title, the timeline table if the verdict has one, and the failures.
// No line starts with a string from the scenario, which a CI system could interpret as a command.
func Text(w io.Writer, v *conformance.Verdict, options Options) error {
	out := bufio.NewWriter(w)
	badge := badges[v.Outcome]
	fmt.Fprintln(out, options.applyColor(badge.word, color.Bold, badge.color), source.EscapeUnprintable(formatTitle(v.Scenario)))
	if v.Err != nil && !v.IsRejectedSkip() {
		fmt.Fprintln(out, "  reason:", source.FormatError(v.Err))
	}
	if len(v.Timeline.Columns) > 0 {
		for line := range strings.Lines(strings.TrimSpace(v.Scenario.Description)) {
			fmt.Fprintln(out, options.applyColor(strings.TrimSpace("# "+source.EscapeUnprintable(strings.TrimSpace(line))), color.Faint))
		}
		if err := writeTextTable(out, v, options); err != nil {
			return err
		}
	}
	for _, note := range v.Scenario.Notes {
		fmt.Fprintln(out, "note:", source.EscapeUnprintable(note))
	}
	writeFailures(out, v)
	return out.Flush()
}

func writeFailures(w io.Writer, v *conformance.Verdict) {
	for i, failure := range ListFailures(v) {
		fmt.Fprint(w, failure.FormatText())
		if line, ok := formatOmittedMismatches(v); ok && i == len(v.Mismatches)-1 {
			fmt.Fprintln(w, line)
		}
	}
}

// FormatText returns the failure and its indented details. Each line ends with a line break.
func (f Failure) FormatText() string {
	return strings.Join(append([]string{f.String()}, f.Details...), "\n    ") + "\n"
}

// formatTitle identifies a scenario and its file.
func formatTitle(s *scenario.Scenario) string {
	file := getFileName(s.Pos)
	if file == "" {
		return s.Name
	}
	location, base := file, filepath.Base(file)
	if s.Pos.Offset > 0 {
		location = fmt.Sprintf("%s:%d", file, s.Pos.Line())
	}
	if s.Name == "" || s.Name == file || s.Name == base || s.Name+filepath.Ext(base) == base {
		return location
	}
	return s.Name + " (" + location + ")"
}

func getFileName(pos source.Pos) string {
	if pos.File == nil {
		return ""
	}
	return pos.File.Name
}

func writeTextTable(w io.Writer, v *conformance.Verdict, options Options) error {
	lines := newTimelineRowSource(v, func(text, label string) string {
		if label == "" {
			return text
		}
		return options.applyColor(text+"  ✗ "+label, color.FgRed)
	})
	if err := boxStyle.writeTable(w, listHeaders(v.Timeline), lines); err != nil {
		return err
	}
	if note, ok := formatOmittedLines(v.Timeline); ok {
		fmt.Fprintln(w, note)
	}
	return nil
}
