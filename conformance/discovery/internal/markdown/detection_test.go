package markdown_test

import (
	"regexp"
	"strings"
	"testing"
)

// In the fixtures, VALUE is an expected output: 2 is correct, and any other number is a mismatch.
const (
	copyStatements = "CREATE STREAM Src (x int);\nINSERT INTO Dst SELECT x FROM Src;\n"
	copyWorker     = "```sql\n" + copyStatements + "```\n\n"
	staleWorker    = "```sql\nCREATE STREAM Src (x int);\nINSERT INTO Dst SELECT x + 5 AS x FROM Src;\n```\n\n"
	delimiterRow   = "|---|---|---|\n"
	copyHeader     = "| Time | Input to Src | Output at Dst |\n" + delimiterRow
	firstRow       = "| 8:00:00 | [1] | [1] |\n"
	lastRow        = "| 8:00:01 | [2] | [VALUE] |\n"
	copyTable      = copyHeader + firstRow + lastRow
	htmlHeader     = "<tr><th>Time</th><th>Input to Src</th><th>Output at Dst</th></tr>\n"
	htmlRow        = "<tr><td>8:00:01</td><td>[2]</td><td>[VALUE]</td></tr>\n"
)

func indentLines(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

// assertChecked asserts that page passes with the correct VALUE and fails with a wrong one.
func assertChecked(t *testing.T, name, page string) {
	t.Helper()
	correct, wrong := checkPage(t, strings.ReplaceAll(page, "VALUE", "2")), checkPage(t, strings.ReplaceAll(page, "VALUE", "7"))
	if !regexp.MustCompile(`^(passed\n)*passed$`).MatchString(correct) || !strings.Contains(wrong, "failed, wrong field") {
		t.Errorf("%s: expected a pass for the correct value and a failure for a wrong one, got %q and %q", name, correct, wrong)
	}
}

func TestTableLayoutsAreChecked(t *testing.T) {
	for name, table := range map[string]string{
		"blank line":              copyHeader + firstRow + "\n \n" + lastRow,
		"blank below the header":  strings.Replace(copyTable, "\n", "\n\n", 2),
		"comment":                 copyHeader + firstRow + "<!-- note -->\n" + lastRow,
		"multiline comment":       copyHeader + firstRow + "<!--\n| a | b |\n\n-->\n" + lastRow,
		"comment before a row":    copyHeader + firstRow + "<!-- note --> " + lastRow,
		"comment after a row":     copyHeader + "| 8:00:00 | [1] | [1] | <!-- note -->\n" + lastRow,
		"MDX comment":             copyHeader + firstRow + "{/* note */}\n" + lastRow,
		"indented row":            copyHeader + firstRow + "      " + lastRow,
		"no outer pipes":          "Time | Input to Src | Output at Dst\n-|-|-\n8:00:00 | [1] | [1]\n\n8:00:01 | [2] | [VALUE]\n",
		"adjacent tables":         copyHeader + firstRow + copyTable,
		"below a parameter table": "| Name | Type | Default |\n" + delimiterRow + "| x | int | 1 |\n" + copyTable,
		"below a paragraph":       "The result:\n" + copyTable,
		"above a thematic break":  copyTable + "---\n",
		"MkDocs admonition":       "!!! note\n\n" + indentLines("    ", copyTable),
		"Docusaurus admonition":   ":::note\n" + copyTable + ":::\n",
		"content tab":             "=== \"One\"\n" + indentLines("\t", copyTable),
		"MDX tab":                 "<Tabs>\n  <TabItem value=\"a\">\n" + indentLines("    ", copyTable) + "  </TabItem>\n</Tabs>\n",
		"details":                 "<details>\n<summary>More</summary>\n" + copyTable + "</details>\n",
		"list item":               "1. " + indentLines("   ", copyTable)[3:],
		"quote in a list":         "- item\n" + indentLines("  > > ", copyHeader+firstRow+"\n"+lastRow),
		"HTML":                    "<table>\n" + htmlHeader + htmlRow + "</table>\n",
		"HTML with formatting": "<TABLE class='a'><thead><tr><th><b>Time</b><th>Input&nbsp;to <code>Src</code><th>Output\n at Dst</thead>\n\n" +
			"<tbody><!-- <tr><td>x --><tr><td>8:00:01<td><p>&#91;2]</p><td><code>[VALUE]</code></TABLE>\n",
		"HTML with a title row": "<table><tr><th colspan=3>Result</th></tr>" + htmlHeader + htmlRow + "</table>\n",
		"italic header":         "| *Time* | *Input to Src* | _Output at Dst_ |\n" + delimiterRow + lastRow,
		"partial emphasis":      "| __Time__ | ***Input*** to _Src_ | <em>Output</em>\u00a0at<br>[Dst](#dst) |\n" + delimiterRow + lastRow,
	} {
		assertChecked(t, name, copyWorker+table)
		assertChecked(t, name+" with CRLF", strings.ReplaceAll(copyWorker+table, "\n", "\r\n"))
	}
}

func TestNearestWorkerIsUsed(t *testing.T) {
	for name, block := range map[string]string{
		"siddhi":           "```siddhi\n" + copyStatements + "```\n",
		"untagged":         "```\n" + copyStatements + "```\n",
		"another language": "~~~text\n" + copyStatements + "~~~\n",
		"attributes":       "```SQL title=\"a\"\n" + copyStatements + "```\n",
		"classic syntax":   "```\ndefine stream Src (x int);\nfrom Src select x insert into Dst;\n```\n",
		"admonition":       "!!! note\n\n" + indentLines("    ", copyWorker),
		"component":        "<TabItem>\n" + copyWorker + "</TabItem>\n",
		"list item":        "- " + indentLines("  ", copyWorker)[2:],
		"other blocks":     copyWorker + "```\n$ simulate run\n```\n<!--\n" + staleWorker + "-->\n````md\n" + staleWorker + "````\n",
	} {
		assertChecked(t, name, staleWorker+block+"\n"+copyTable)
	}
}

func TestUncheckableTablesAreErrors(t *testing.T) {
	formatTable := func(header string) string { return header + "\n" + delimiterRow + lastRow }
	formatCell := func(cell string) string { return copyHeader + "| 8:00:00 | [1] | " + cell + " |\n" }
	for table, expected := range map[string]string{
		formatTable("| Time | Inputs to Src | Outputs at Dst |"):                            `6:10: unknown column "Inputs to Src"`,
		formatTable("| Time | Input: Src | Output: Dst |"):                                  `6:10: unknown column "Input: Src"`,
		formatTable("| Time | Inptu to Src | Outpt at Dst |"):                               `6:10: unknown column "Inptu to Src"`,
		formatTable("| Time | Input | Output |"):                                            `6:10: unknown column "Input"`,
		formatTable("| Time | Src | Dst |"):                                                 `6:10: unknown column "Src"`,
		formatTable("| Time | Sent | Emitted |"):                                            `6:10: unknown column "Sent"`,
		formatTable("| When | Input | Expected |"):                                          `6:3: unknown column "When"`,
		formatTable("| Time | ~~Input to Src~~ | Output at Dst |"):                          `6:10: unknown column`,
		"| Input | Output |\n|-|-|\n| [2] | [7] |\n":                                        `6:3: unknown column "Input"`,
		"| Time | Inputs to Src | Outputs at Dst |\n" + delimiterRow + "| noon | 2 | 7 |\n": `6:10: unknown column "Inputs to Src"`,
		"| Time | Input to Src | Output at Dst |\n" + lastRow:                               "6:1: this header of a behaviour table has no delimiter row",
		"Time     Input to Src    Output at Dst\n8:00:00  [1]  [7]\n":                       "6:1: the columns of this behaviour table are not separated",
		copyHeader + firstRow + "\nLater:\n\n" + lastRow:                                    "12:3: this row of a behaviour table has no header",
		copyHeader + firstRow + "```\ntext\n```\n" + lastRow:                                "12:3: this row of a behaviour table has no header",
		copyHeader + firstRow + "\n| 8:00:01 | [2] | [7] | |\n":                             "10:3: this row of a behaviour table has no header",
		"<table>" + htmlHeader + "<tr><td>1<td colspan=2>[1]</table>":                       "cannot have colspan or rowspan",
		"```json\n{}\n\n" + copyTable:                                                       "9:1: this behaviour table is inside a code block that is not closed",
		"<!-- note\n\n" + copyTable:                                                         "8:1: this behaviour table is inside a comment that is not closed",
		"```{note}\n" + copyTable + "```\n":                                                 "7:1: this behaviour table is inside a directive fence",
		indentLines("    ", copyStatements) + "\n" + copyTable:                              "7:5: the worker above a behaviour table is not in a fenced code block",
		formatCell("No events at first, then [7]"):                                          `8:44: the cell starts with "No events" but contains a row`,
		formatCell("*No events*<br>[`7`]"):                                                  "but contains a row",
		formatCell("no events, except \\[7\\](late)"):                                       "but contains a row",
	} {
		if actual := checkPage(t, copyWorker+strings.ReplaceAll(table, "VALUE", "2")); !strings.Contains(actual, expected) {
			t.Errorf("%s\nexpected %s\ngot      %s", table, expected, actual)
		}
	}
}

func TestOrdinaryTablesAreIgnored(t *testing.T) {
	for _, text := range []string{
		"| Name | Description | Default |\n" + delimiterRow + "| size | Input to the window | 10 |\n| keys | A list | [] |\n",
		"| Parameter | Type | Example |\n" + delimiterRow + "| 1 | list | [1, 2] |\n",
		"| Input | Output | Note |\n" + delimiterRow + "| abc | ABC | upper case |\n",
		"| Time | Speaker | Slides |\n" + delimiterRow + "| 9:00 | host | [1](slides.pdf) |\n",
		"| Time | Window contents |\n|-|-|\n| 9:00 | [1, 2] |\n",
		"| Input type | Output type |\n|-|-|\n| int | long |\n",
		"| Stream | Purpose |\n|-|-|\n| Src | input |\n| Dst | output |\n",
		"<table><tr><th>Name<th>Type<th>Size<tr><td>x<td>int<td>4</table>\n",
		"Run `simulate run | less`, or a | b.\n",
		"```\n" + strings.Repeat("1 ", 1000) + "\n```\n",
	} {
		assertChecked(t, text, copyWorker+text+"\n"+copyTable+"\n"+text)
	}
}

func TestNestingDepthLimit(t *testing.T) {
	assertChecked(t, "256 quotes", indentLines(strings.Repeat("> ", 256), copyWorker+copyTable))
	markers := strings.Repeat("- ", 200)
	page := markers + "a\n" + strings.Repeat(" ", len(markers)) + markers + "b\n"
	if actual := checkPage(t, page); !strings.HasPrefix(actual, "p.md:2:513: quotes and lists nest deeper") {
		t.Errorf("lists that nest across lines: expected a nesting depth error, got %q", actual)
	}
}
