package report

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// FormatAnnotations returns the workflow commands that make GitHub Actions show each failure at its line.
func FormatAnnotations(v *conformance.Verdict) string {
	var out strings.Builder
	annotate := func(pos source.Pos, message string) {
		property := func(text string) string { return propertyEscaper.Replace(source.EscapeUnprintable(text)) }
		location := ""
		if pos.File != nil {
			location = fmt.Sprintf("file=%s,line=%d,", property(filepath.ToSlash(pos.File.Name)), pos.Line())
		}
		fmt.Fprintf(&out, "::error %stitle=%s::%s\n", location, property(v.Scenario.Name), messageEscaper.Replace(message))
	}
	if v.Outcome == conformance.Errored {
		pos := v.Scenario.Pos
		if sourceError, ok := errors.AsType[*source.Error](v.Err); ok && sourceError.Pos.File != nil {
			pos = sourceError.Pos
		}
		annotate(pos, source.FormatError(v.Err))
	}
	for _, failure := range ListFailures(v) {
		annotate(failure.Pos, strings.Join(append([]string{failure.Message}, failure.Details...), "\n"))
	}
	return out.String()
}

// NewCommandEscapingWriter returns a writer that inserts a space into ##[, the legacy
// workflow command prefix, which GitHub Actions executes anywhere in a log line.
func NewCommandEscapingWriter(log io.Writer) io.Writer { return &commandEscapingWriter{log: log} }

type commandEscapingWriter struct {
	log io.Writer
	// trailingHashCount is the number of consecutive # at the end of the output.
	trailingHashCount int
}

func (w *commandEscapingWriter) Write(text []byte) (int, error) {
	escaped := make([]byte, 0, len(text))
	for _, b := range text {
		if b == '[' && w.trailingHashCount >= 2 {
			escaped = append(escaped, ' ')
		}
		if w.trailingHashCount++; b != '#' {
			w.trailingHashCount = 0
		}
		escaped = append(escaped, b)
	}
	if _, err := w.log.Write(escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}
