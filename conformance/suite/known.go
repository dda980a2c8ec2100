package suite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/source"
)

// KnownList is a list of accepted failures and skips, by case name.
type KnownList map[string]KnownEntry

// KnownEntry is one line of a known list.
type KnownEntry struct {
	source.Pos
	// Remark is the text after the case name.
	Remark string
}

// skipMarker starts the remark of an entry that accepts a skip but no failure.
const skipMarker = "[unsupported]"

// isSkipOnly reports whether the entry accepts only a skip.
func (e KnownEntry) isSkipOnly() bool { return strings.HasPrefix(e.Remark, skipMarker) }

// maxErrorCount limits the reported invalid entries. A file with more is probably not a known list.
const maxErrorCount = 10

// ReadKnownList parses a list with one case per line: its name, followed by an optional remark.
// It ignores blank lines and lines that start with #.
func ReadKnownList(file *source.File) (KnownList, error) {
	var names []string
	for _, c := range ListCases() {
		names = append(names, c.Name)
	}
	known := KnownList{}
	var errs []error
	offset := 0
	for line := range strings.Lines(strings.ReplaceAll(file.Text, "\r", "\n")) {
		entry, remark := strings.TrimLeftFunc(line, isSeparator), ""
		pos := file.GetPosition(offset + len(line) - len(entry))
		offset += len(line)
		if end := strings.IndexFunc(entry, func(r rune) bool { return isSeparator(r) || r == '#' }); end >= 0 {
			entry, remark = entry[:end], strings.TrimSpace(strings.TrimLeftFunc(entry[end:], isSeparator))
		}
		if name := strings.TrimSuffix(entry, ".toml"); slices.Contains(names, name) {
			known[name] = KnownEntry{pos, remark}
		} else if name != "" {
			errs = append(errs, source.Errorf(pos, "unknown case %.100s", name).WithSuggestion(name, names).
				WithFix("start each line with a name that conform prints, or with # for a comment"))
		}
		if len(errs) == maxErrorCount {
			break
		}
	}
	return known, errors.Join(errs...)
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":,;", r) }

// RecordResult adds, replaces or removes the entry of r's case so that the list accepts r.
// An entry of the matching kind keeps its remark.
func (k KnownList) RecordResult(r Result) {
	entry, isListed := k[r.Case.Name]
	isSkipped := r.Outcome == conformance.Skipped
	reason, _, _ := strings.Cut(r.Reason, "\n")
	reason = source.EscapeUnprintable(reason)
	switch {
	case r.Outcome == conformance.Passed:
		delete(k, r.Case.Name)
	case isListed && entry.isSkipOnly() == isSkipped:
	case isSkipped:
		k[r.Case.Name] = KnownEntry{Remark: skipMarker + " " + strings.TrimPrefix(reason, conformance.ErrUnsupported.Error()+": ")}
	default:
		k[r.Case.Name] = KnownEntry{Remark: r.Outcome.String() + ": " + reason}
	}
}

// FormatList returns the list in the format of [ReadKnownList], sorted by case name.
func (k KnownList) FormatList() []byte {
	text := []byte("# Accepted failures and skips, for simulate conform --known.\n")
	for _, name := range slices.Sorted(maps.Keys(k)) {
		text = fmt.Appendln(text, strings.TrimSpace(fmt.Sprintf("%-40s %s", name, k[name].Remark)))
	}
	return text
}
