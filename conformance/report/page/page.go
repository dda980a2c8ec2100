// Package page renders verdicts as one self-contained HTML file that needs no network.
package page

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/explain"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/source"
)

//go:embed assets
var assets embed.FS

// maxMarkCount is the number of rows and drops that are drawn for one scenario, in addition to its failures.
var maxMarkCount = 60_000

// document is the data of page.html.
type document struct {
	Title, Summary string
	Sections       []Section
	Style          template.CSS
	Script         template.JS
}

// Section is one rendered scenario. It does not reference the verdict, so a run can retain thousands.
type Section struct {
	Name, Position string
	Outcome        conformance.Outcome
	Body           template.HTML
}

// sectionData is the data of section.html.
type sectionData struct {
	Section
	Description, App string
	ErrorMessage     string
	Failures         []report.Failure
	Notes            []string
	Retained         []explain.Entry
	Chart            *chart
}

var getTemplates = sync.OnceValue(func() *template.Template {
	number := func(i int) int { return i + 1 }
	return template.Must(template.New("").Funcs(template.FuncMap{"number": number}).ParseFS(assets, "assets/*.html"))
})

// NewSection renders a verdict. It traces the scenario on the core to obtain the window intervals and the lineage.
func NewSection(ctx context.Context, v *conformance.Verdict) (Section, error) {
	c := buildSectionData(ctx, v)
	var body strings.Builder
	err := getTemplates().ExecuteTemplate(&body, "section.html", c)
	c.Body = template.HTML(body.String())
	return c.Section, cmp.Or(ctx.Err(), err)
}

// WriteSections writes a page that contains the sections.
func WriteSections(w io.Writer, sections ...Section) error {
	doc := document{
		Title: fmt.Sprintf("%d scenarios", len(sections)), Sections: sections,
		Style: template.CSS(concatenateAssets("assets/*.css")), Script: template.JS(concatenateAssets("assets/*.js")),
	}
	var counts report.OutcomeCounts
	for _, s := range sections {
		counts.AddOutcome(s.Outcome)
	}
	if counts != (report.OutcomeCounts{}) {
		doc.Summary = counts.String()
	}
	if len(sections) == 1 {
		doc.Title = sections[0].Name
	}
	out := bufio.NewWriter(w)
	if err := getTemplates().ExecuteTemplate(out, "page.html", doc); err != nil {
		return err
	}
	return out.Flush()
}

// concatenateAssets concatenates the embedded files that match pattern, sorted by name.
func concatenateAssets(pattern string) string {
	var text strings.Builder
	names, _ := fs.Glob(assets, pattern) // pattern is a valid constant, and reading an embedded file cannot fail
	for _, name := range names {
		data, _ := assets.ReadFile(name)
		text.Write(data)
	}
	return text.String()
}

func buildSectionData(ctx context.Context, v *conformance.Verdict) sectionData {
	s := v.Scenario
	data := sectionData{
		Name: source.EscapeUnprintable(s.Name), Position: s.Pos.FileLine(), Outcome: v.Outcome,
		Description: escapeLines(s.Description), App: escapeLines(s.AppText.Text),
	}
	if v.Err != nil {
		data.ErrorMessage = source.FormatError(v.Err)
		return data
	}
	data.Failures = report.ListFailures(v)
	for _, note := range s.Notes {
		data.Notes = append(data.Notes, source.EscapeUnprintable(note))
	}
	if v.MoreMismatches > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("There are %d more mismatches, which are not all marked.", v.MoreMismatches))
	}
	explanation, err := explain.TraceScenario(ctx, s, explain.Options{MaxEntries: maxMarkCount, StopWhenFull: true, Semantics: v.Semantics})
	if err != nil {
		data.ErrorMessage = source.FormatError(err)
		return data
	}
	if explanation.OmittedCount > 0 {
		const note = "The chart stops at %s, after %d marks. Later failures are still marked."
		data.Notes = append(data.Notes, fmt.Sprintf(note, s.FormatInstant(explanation.TruncatedAt), maxMarkCount))
	}
	data.Chart, data.Retained = newChart(v, explanation, data.Failures), explanation.Retained
	if n := data.Chart.omittedLaneCount; n > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("%d more streams and windows are not drawn.", n))
	}
	return data
}

func escapeLines(text string) string {
	lines := strings.Split(strings.Trim(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = source.EscapeUnprintable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}
