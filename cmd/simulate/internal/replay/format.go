package replay

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Format is an output format, and the extension of its files.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// encoder encodes the rows of one stream. Their constant parts are precomputed.
type encoder struct {
	prefix, suffix string
	fields         []field
	appendValue    func([]byte, value.Value) []byte

	// cachedPrefix is prefix followed by cachedInstant, which consecutive rows often share.
	cachedPrefix  []byte
	cachedInstant int64
}

// field is the index of a value in a row, and the constant string that precedes it.
type field struct {
	prefix string
	index  int
}

func (e *encoder) appendRow(dst []byte, at int64, row value.Row) []byte {
	if at != e.cachedInstant || e.cachedPrefix == nil {
		e.cachedPrefix, e.cachedInstant = strconv.AppendInt(append(e.cachedPrefix[:0], e.prefix...), at, 10), at
	}
	dst = append(dst, e.cachedPrefix...)
	for _, f := range e.fields {
		dst = e.appendValue(append(dst, f.prefix...), row[f.index])
	}
	return append(dst, e.suffix...)
}

// createEncoders returns the header of a destination, and an encoder for each of its streams.
// isShared is true if the destination is not one stream's file, so that each row must name its stream.
func (f Format) createEncoders(streams []*plan.Stream, isShared bool) (header []byte, encoders []encoder) {
	if f == CSV {
		return createCSVEncoders(streams, isShared)
	}
	for _, stream := range streams {
		encoders = append(encoders, newJSONEncoder(stream))
	}
	return nil, encoders
}

func newJSONEncoder(stream *plan.Stream) encoder {
	e := encoder{prefix: `{"at":`, suffix: "}}\n", appendValue: value.AppendJSON}
	prefix := `,"stream":` + string(value.AppendJSONString(nil, stream.Name)) + `,"row":{`
	for i, a := range stream.Attributes {
		e.fields = append(e.fields, field{prefix + string(value.AppendJSONString(nil, a.Name)) + ":", i})
		prefix = ","
	}
	return e
}

// createCSVEncoders lays out one table, with a column for each distinct attribute name of streams.
func createCSVEncoders(streams []*plan.Stream, isShared bool) (header []byte, encoders []encoder) {
	header = []byte("at")
	if isShared {
		header = append(header, ",stream"...)
	}
	columns := map[string]int{}
	for _, stream := range streams {
		for _, a := range stream.Attributes {
			if _, exists := columns[a.Name]; !exists {
				columns[a.Name] = len(columns)
				header = appendCSVString(append(header, ','), a.Name)
			}
		}
	}
	for _, stream := range streams {
		encoders = append(encoders, newCSVEncoder(stream, columns, isShared))
	}
	return append(header, '\n'), encoders
}

func newCSVEncoder(stream *plan.Stream, columns map[string]int, isShared bool) encoder {
	e := encoder{appendValue: appendCSV}
	for i := range stream.Attributes {
		e.fields = append(e.fields, field{index: i})
	}
	getColumn := func(f field) int { return columns[stream.Attributes[f.index].Name] }
	slices.SortFunc(e.fields, func(a, b field) int { return getColumn(a) - getColumn(b) })
	lastColumn := -1
	for i, f := range e.fields {
		e.fields[i].prefix = strings.Repeat(",", getColumn(f)-lastColumn)
		lastColumn = getColumn(f)
	}
	if isShared {
		e.fields[0].prefix = "," + string(appendCSVString(nil, stream.Name)) + e.fields[0].prefix
	}
	e.suffix = strings.Repeat(",", len(columns)-1-lastColumn) + "\n"
	return e
}

func appendCSV(dst []byte, v value.Value) []byte {
	switch v.Type() {
	case value.Null:
		return dst
	case value.String:
		return appendCSVString(dst, v.Str())
	case value.Object:
		return appendCSVString(dst, string(value.AppendJSON(nil, v)))
	default:
		return v.AppendText(dst)
	}
}

// appendCSVString escapes text so that neither a spreadsheet, with any separator, nor a terminal interprets it.
func appendCSVString(dst []byte, text string) []byte {
	if first := strings.TrimSpace(text); first != "" && (strings.IndexByte("=+-@", first[0]) >= 0 || text[0] == '\t' || text[0] == '\r') {
		text = "'" + text
	}
	needsQuotes := func(r rune) bool { return r == ',' || r == ';' || r == '"' || unicode.IsControl(r) }
	if text != "" && !strings.ContainsFunc(text, needsQuotes) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"':
			dst = append(dst, `""`...)
		case unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t':
			dst = append(dst, source.EscapeUnprintable(string(r))...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
