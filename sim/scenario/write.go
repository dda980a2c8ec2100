package scenario

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Write formats s as a file that loads to an equivalent scenario, and omits the keys that have their default value.
// Paths are written unchanged. RoundingMargin and OutOfOrder, which only a Markdown page can express, are not written.
func Write(out io.Writer, s *Scenario) error {
	symbols, err := plan.BuildSymbolTable(s.App.Syntax, s.App.Vars)
	if err != nil {
		return err
	}
	w := writer{bufio.NewWriter(out), s}
	w.writeApp()
	w.writeSettings(symbols)
	w.writeDefaults()
	w.writeTimeline()
	w.writeInputs()
	w.writeInvariants()
	w.writeDomain()
	return w.Flush()
}

type writer struct {
	*bufio.Writer
	s *Scenario
}

func (w writer) writeKeyIf(condition bool, key, text string) {
	if condition {
		fmt.Fprintln(w, key, "=", text)
	}
}

func (w writer) writeStringKey(key, text string) {
	w.writeKeyIf(text != "", key, tomltree.QuoteString(text))
}

func (w writer) writeNames(key string, names []string) {
	w.writeKeyIf(len(names) > 0, key, formatArray(mapToStrings(names, tomltree.QuoteString)))
}

func (w writer) writeApp() {
	w.writeStringKey("name", w.s.Name)
	w.writeStringKey("description", w.s.Description)
	w.writeStringKey("app_file", filepath.ToSlash(w.s.AppFile))
	w.writeKeyIf(w.s.AppFile == "", "app", tomltree.QuoteLines(strings.ReplaceAll(w.s.AppText.Text, "\r\n", "\n")))
	vars := w.s.App.Vars
	w.writeKeyIf(len(vars) > 0, "vars", formatInlineTable(mapToStrings(slices.Sorted(maps.Keys(vars)), func(name string) string {
		return formatKeyValue(name, tomltree.QuoteString(vars[name]))
	})))
}

func (w writer) writeSettings(symbols *plan.SymbolTable) {
	s := w.s
	w.writeKeyIf(len(s.Steps) == 0 || s.Start != s.Steps[0].At, "start", s.Notation.FormatTOML(s.Start))
	w.writeKeyIf(s.Until != window.Never, "until", s.Notation.FormatTOML(s.Until))
	if !s.impliesCheck(symbols) {
		w.writeNames("check", listStreamNames(s.Check))
	}
	w.writeNames("given", listStreamNames(s.Given))
	w.writeKeyIf(s.AnyOrder, "order", `"any"`)
	w.writeKeyIf(s.Tolerance != DefaultTolerance, "tolerance", formatFloat(value.OfDouble(s.Tolerance)))
	w.writeStringKey("semantics", string(s.Semantics))
	w.writeNames("accept", mapToStrings(s.Accept, func(a Accepted) string { return a.Name }))
}

// impliesCheck reports whether a file without the key check has the same checked streams.
func (s *Scenario) impliesCheck(symbols *plan.SymbolTable) bool {
	var references streamReferences
	references.given.addStreams(s.Given...)
	for _, step := range s.Steps {
		for _, rows := range step.Expects {
			references.expected.addStreams(rows.Stream)
		}
		for _, rows := range step.Tables {
			references.tables.addStreams(rows.Stream)
		}
	}
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return references.expectsRows() && slices.Equal(set(references.listDefaultChecks(symbols)), set(listStreamNames(s.Check)))
}

func listStreamNames(streams []*plan.Stream) []string {
	return mapToStrings(streams, func(s *plan.Stream) string { return s.Name })
}

func (w writer) writeTimeline() {
	if len(w.s.Steps) == 0 {
		return
	}
	const indent = "  "
	fmt.Fprintln(w, "timeline = [")
	for i := range w.s.Steps {
		step := &w.s.Steps[i]
		entries := []string{"at = " + w.s.Notation.FormatTOML(step.At)}
		if step.Lateness != 0 {
			entries = append(entries, "timestamp = "+w.s.Notation.FormatTOML(step.At-step.Lateness))
		}
		fmt.Fprintf(w, "%s%s,\n", indent, formatInlineTable(append(entries, step.formatEntries(indent)...)))
	}
	fmt.Fprintln(w, "]")
}

// formatEntries formats each key-value pair of the step except at and timestamp, for a line that starts with indent.
func (s *Step) formatEntries(indent string) []string {
	var entries []string
	if s.Count > 1 {
		entries = []string{"every = " + tomltree.QuoteString(instant.FormatDuration(s.Every)), "count = " + strconv.FormatInt(s.Count, 10)}
	}
	add := func(key string, all []Rows) {
		for _, rows := range all {
			entries = append(entries, key+"."+formatKeyValue(rows.Stream.Name, rows.formatTOML(indent)))
		}
	}
	add("send", s.Sends)
	if s.Batch {
		entries = append(entries, "batch = true")
	}
	add("expect", s.Expects)
	add("table", s.Tables)
	return entries
}

// writeDefaults writes the defaults that logs use. Those of the timeline are already in its rows.
func (w writer) writeDefaults() {
	isWritten := map[*plan.Stream]bool{}
	for _, input := range w.s.Inputs {
		var entries []string
		for _, i := range slices.Sorted(maps.Keys(input.Defaults)) {
			text := formatValue(input.Defaults[i].Value)
			if input.Defaults[i].IsNow {
				text = `"now"`
			}
			entries = append(entries, formatKeyValue(input.Stream.Attributes[i].Name, text))
		}
		w.writeKeyIf(len(entries) > 0 && !isWritten[input.Stream], "defaults."+tomltree.QuoteKey(input.Stream.Name), formatInlineTable(entries))
		isWritten[input.Stream] = true
	}
}

func (w writer) writeInputs() {
	for _, input := range w.s.Inputs {
		fmt.Fprintln(w, "\n[[input]]")
		w.writeStringKey("stream", input.Stream.Name)
		w.writeStringKey("file", filepath.ToSlash(input.Path))
		w.writeStringKey("time", input.TimeColumn)
		w.writeStringKey("timestamp", input.TimestampColumn)
		w.writeStringKey("date", input.DateColumn)
		w.writeStringKey("time_unit", input.TimeUnit)
		w.writeStringKey("date_order", input.DateOrder)
		w.writeStringKey("decimal_separator", input.DecimalSeparator)
		w.writeStringKey("escape", input.Escape)
		w.writeKeyIf(input.HeaderLine > 0, "header_line", strconv.FormatInt(input.HeaderLine, 10))
		w.writeNames("unrelated", input.Unrelated)
		w.writeKeyIf(input.Reorder > 0, "reorder", tomltree.QuoteString(instant.FormatDuration(input.Reorder)))
	}
}

func (w writer) writeInvariants() {
	for _, invariant := range w.s.Invariants {
		fmt.Fprintln(w, "\n[[invariant]]")
		w.writeStringKey("name", invariant.Name)
		w.writeStringKey("each", invariant.Each.Text)
		w.writeStringKey("holds", invariant.Holds.Text)
	}
}

func (w writer) writeDomain() {
	if len(w.s.Domain) > 0 || w.s.MaxLateness != nil || w.s.MaxEarliness != nil {
		fmt.Fprintln(w, "\n[domain]")
	}
	for i, bound := range []*int64{w.s.MaxLateness, w.s.MaxEarliness} {
		if bound != nil {
			w.writeStringKey(latenessKeys[i], instant.FormatDuration(*bound))
		}
	}
	for _, d := range w.s.Domain {
		text := formatArray(mapToStrings(d.Values, formatValue))
		if len(d.Values) == 0 {
			text = formatInlineTable([]string{formatKeyValue("min", formatValue(d.Min)), formatKeyValue("max", formatValue(d.Max))})
		}
		fmt.Fprintln(w, tomltree.QuoteKey(d.Stream.Name)+"."+formatKeyValue(d.Stream.Attributes[d.Index].Name, text))
	}
}
