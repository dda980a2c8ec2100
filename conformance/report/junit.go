package report

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

// TestCase is the part of a verdict that a JUnit file needs, so that a run does not retain its verdicts.
type TestCase struct {
	outcome conformance.Outcome
	element junitCase
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr"`
	Line    int          `xml:"line,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

// NewTestCase extracts the data that [JUnit] writes.
func NewTestCase(v *conformance.Verdict) TestCase {
	file := source.EscapeUnprintable(getFileName(v.Scenario.Pos))
	// A name can be a substring of the file's content. Cloning it lets the content be garbage collected.
	c := junitCase{Name: strings.Clone(source.EscapeUnprintable(v.Scenario.Name)), Class: file, File: file, Line: v.Scenario.Pos.Line()}
	switch v.Outcome {
	case conformance.Failed:
		var text strings.Builder
		writeFailures(&text, v)
		first := ListFailures(v)[0]
		c.Failure = &junitResult{Message: first.Message, Type: first.Kind, Text: text.String()}
	case conformance.Errored:
		c.Error = &junitResult{Message: formatFirstLine(v.Err), Text: source.FormatError(v.Err)}
	case conformance.Skipped:
		c.Skipped = &junitResult{Message: formatFirstLine(v.Err)}
	}
	return TestCase{v.Outcome, c}
}

func formatFirstLine(err error) string {
	line, _, _ := strings.Cut(source.FormatError(err), "\n")
	return line
}

// JUnit writes one test suite. It has no timings, so the output is deterministic.
func JUnit(w io.Writer, cases []TestCase) error {
	var counts OutcomeCounts
	var doc junitFile
	for _, c := range cases {
		counts.AddOutcome(c.outcome)
		doc.Suite.Cases = append(doc.Suite.Cases, c.element)
	}
	doc.junitCounts = junitCounts{"simulate", len(cases), counts.Failed - counts.Errors, counts.Errors, counts.Skipped}
	doc.Suite.junitCounts = doc.junitCounts
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
