package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

// Markdown writes a verdict as a section of a page. Its table has a row for each instant.
func Markdown(w io.Writer, v *conformance.Verdict) error {
	out := bufio.NewWriter(w)
	badge := badges[v.Outcome].word + " "
	if v.Outcome == conformance.Shown {
		badge = ""
	}
	fmt.Fprintf(out, "### %s%s\n\n", badge, escapeMarkdown(formatTitle(v.Scenario)))
	paragraph := func(text string) { fmt.Fprintf(out, "%s\n\n", escapeMarkdown(text)) }
	if v.Err != nil && !v.IsRejectedSkip() {
		paragraph("Reason: " + v.Err.Error())
	}
	if len(v.Timeline.Columns) > 0 {
		if description := strings.Fields(v.Scenario.Description); len(description) > 0 {
			paragraph("About: " + strings.Join(description, " "))
		}
		if err := writeMarkdownTable(out, v); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	if note, ok := formatOmittedLines(v.Timeline); ok {
		paragraph(note)
	}
	for _, note := range v.Scenario.Notes {
		paragraph("Note: " + note)
	}
	if failures := ListFailures(v); len(failures) > 0 {
		for _, failure := range failures {
			fmt.Fprintln(out, "- "+escapeMarkdown(failure.String()))
			for _, detail := range failure.Details {
				fmt.Fprintln(out, "  - "+escapeMarkdown(detail))
			}
		}
		fmt.Fprintln(out)
	}
	if note, ok := formatOmittedMismatches(v); ok {
		paragraph(note)
	}
	return out.Flush()
}

func writeMarkdownTable(w io.Writer, v *conformance.Verdict) error {
	header := listHeaders(v.Timeline)
	for i := range header {
		header[i] = escapeMarkdown(header[i])
	}
	lines := newTimelineRowSource(v, func(text, label string) string {
		if label == "" {
			return escapeMarkdown(text)
		}
		return escapeMarkdown(text) + " **✗ " + escapeMarkdown(label) + "**"
	})
	return markdownStyle.writeTable(w, header, mergeLinesByInstant(lines, len(header)))
}

// mergeLinesByInstant merges the lines of each instant into one row.
func mergeLinesByInstant(lines rowSource, columns int) rowSource {
	return func(visit func([]string)) error {
		cellLines, row := make([][]string, columns), make([]string, columns)
		flush := func() {
			if len(cellLines[0]) == 0 {
				return
			}
			for i, cellLine := range cellLines {
				row[i], cellLines[i] = strings.Join(cellLine, "<br>"), cellLine[:0]
			}
			visit(row)
		}
		defer flush()
		return lines(func(line []string) {
			if line[0] != "" {
				flush()
			}
			for i, cell := range line {
				if cell != "" {
					cellLines[i] = append(cellLines[i], cell)
				}
			}
		})
	}
}

// escapeMarkdown prevents one line from being parsed as Markdown or HTML.
// It does not escape the brackets of a row, only the characters that would make them a link.
func escapeMarkdown(text string) string {
	text = source.EscapeUnprintable(text)
	if !strings.ContainsAny(text, "\\`*_~|<>&$#(:@") {
		return text
	}
	var out strings.Builder
	for i, r := range text {
		before, after := text[:i], text[i+1:]
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*~|$#@", r),
			r == '_' && (before == "" || after == "" || !isAlphanumeric(before[i-1]) || !isAlphanumeric(after[0])),
			(r == '(' || r == ':') && strings.HasSuffix(before, "]"),
			r == ':' && strings.HasPrefix(after, "//"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isAlphanumeric(b byte) bool {
	return b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}
