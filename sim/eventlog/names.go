package eventlog

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/source"
)

// matchQuality is how closely a column name matches a requested name.
type matchQuality uint8

const (
	noMatch         matchQuality = iota
	normalizedMatch              // Sensor ID for sensorId
	caseInsensitiveMatch
	exactMatch
)

// normalizeName returns the form that two names share if they match with at least this quality.
func (l matchQuality) normalizeName(name string) string {
	switch l {
	case exactMatch:
		return name
	case caseInsensitiveMatch:
		return strings.ToLower(name)
	default:
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '_' || r == '-' {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
}

// nameIndex maps a column name to one of the requested names.
type nameIndex [exactMatch + 1]map[string]int

const noIndex = -1

func indexNames(requested ...string) *nameIndex {
	var index nameIndex
	for l := normalizedMatch; l <= exactMatch; l++ {
		index[l] = map[string]int{}
		for i, name := range requested {
			if _, exists := index[l][l.normalizeName(name)]; exists {
				i = noIndex // two requested names collide at this quality, so a column needs a higher one
			}
			index[l][l.normalizeName(name)] = i
		}
	}
	return &index
}

// match is an index, of a requested name or of a column, and the quality with which the name matches.
type match struct {
	index   int
	quality matchQuality
}

func (index *nameIndex) findMatch(column string) match {
	for l := exactMatch; l > noMatch && column != ""; l-- {
		if i, ok := index[l][l.normalizeName(column)]; ok && i != noIndex {
			return match{i, l}
		}
	}
	return match{}
}

// header is a candidate list of column names: a CSV line, or the keys of a JSON object.
type header struct {
	textBlock  *textBlock
	start, end int
	names      []string
	offsets    []int
}

// matchColumns returns the best-matching column, or noIndex, for each of the nameCount names in index.
// If two columns match one name equally well, duplicate is the second.
func (h *header) matchColumns(index *nameIndex, nameCount int) (columns []int, duplicate int) {
	columns = slices.Repeat([]int{noIndex}, nameCount)
	best := make([]matchQuality, nameCount)
	matches := make([]match, len(h.names))
	for column, name := range h.names {
		m := index.findMatch(name)
		if matches[column] = m; m.quality > best[m.index] {
			columns[m.index], best[m.index] = column, m.quality
		}
	}
	for column, m := range matches {
		if m.quality != noMatch && m.quality == best[m.index] && columns[m.index] != column {
			return columns, column
		}
	}
	return columns, noIndex
}

// findColumn returns the index of the column that best matches name, or noIndex.
func (h *header) findColumn(name string) int {
	columns, _ := h.matchColumns(indexNames(name), 1)
	return columns[0]
}

// listUnused returns the column names, with "" for each one that is an attribute, the time, the timestamp, or declared unrelated.
func (h *header) listUnused(in *Input, attributeColumns []int, timeColumn int) []string {
	unused := slices.Clone(h.names)
	for column, name := range unused {
		if column == timeColumn || slices.Contains(in.Unrelated, name) {
			unused[column] = ""
		}
	}
	if in.TimestampColumn != "" {
		attributeColumns = append(slices.Clip(attributeColumns), h.findColumn(in.TimestampColumn))
	}
	for _, column := range attributeColumns {
		if column != noIndex {
			unused[column] = ""
		}
	}
	return unused
}

func (in *Input) listTimeNames() []string {
	if in.TimeColumn != "" {
		return []string{in.TimeColumn}
	}
	return slices.DeleteFunc([]string{"time", "timestamp"}, func(name string) bool { return strings.EqualFold(name, in.TimestampColumn) })
}

func (h *header) newDuplicateColumnError(column int) error {
	return source.Errorf(h.textBlock.getPosition(h.offsets[column]), "two columns are named %.60q", h.names[column]).
		WithFix("rename or remove one")
}

// findTimeColumn returns the column of instants, or noIndex. Of time and timestamp, it selects the one that is not an attribute.
func (h *header) findTimeColumn(in *Input, attributes []int) (int, error) {
	requested := in.listTimeNames()
	found, duplicate := h.matchColumns(indexNames(requested...), len(requested))
	if duplicate != noIndex {
		return duplicate, h.newDuplicateColumnError(duplicate)
	}
	found = slices.DeleteFunc(found, func(column int) bool { return column == noIndex })
	switch {
	case len(found) == 0:
		return noIndex, nil
	case len(found) == 1:
		return found[0], nil
	case slices.Contains(attributes, found[0]) == slices.Contains(attributes, found[1]):
		return found[1], source.Errorf(h.textBlock.getPosition(h.offsets[found[1]]), "both time and timestamp could be the time column").
			WithFix("choose one with %s", in.formatOptionName("--time", "time"))
	case slices.Contains(attributes, found[0]):
		return found[1], nil
	default:
		return found[0], nil
	}
}

func (h *header) newNoTimeColumnError(in *Input) error {
	pos := h.textBlock.getPosition(h.start)
	if in.TimeColumn != "" {
		return source.Errorf(pos, "no column is named %s", in.TimeColumn).WithSuggestion(in.TimeColumn, h.names).
			WithFix("name one column; a separate date column is named with %s", in.formatOptionName("--date", "date"))
	}
	return source.Errorf(pos, "no column is named %s", strings.Join(in.listTimeNames(), " or ")).
		WithFix("name the time column with %s", in.formatOptionName("--time", "time"))
}

func describeStream(in *Input) string {
	return fmt.Sprintf("%s %.300s", in.Stream.Name, in.Stream.Attributes)
}
