package eventlog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// StandardInput is the path that selects [Reader.Stdin].
const StandardInput = "-"

// noDateColumn is the [Input.DateColumn] that disables the detection of a date column.
const noDateColumn = "none"

// The values of [Input.Escape].
const (
	escapeQuotes    = "quotes"
	escapeBackslash = "backslash"
	escapeNone      = "none"
)

// Input is a log, and the stream that its rows are sent to.
// An empty format option is inferred from the log, and a log that leaves it ambiguous is an error.
type Input struct {
	Stream *plan.Stream
	Path   string
	// TimeColumn names the column of instants. The default is the column named time or timestamp.
	TimeColumn string
	// TimestampColumn, if set, names the column of event timestamps. TimeColumn is then only the arrival time.
	TimestampColumn string
	// DateColumn names the column of dates, for a TimeColumn that contains times of day. "none" disables its detection.
	DateColumn string
	// TimeUnit is the unit of a number in TimeColumn or TimestampColumn: s, ms, us or ns.
	TimeUnit string
	// DateOrder is the field order of a date such as 01/02/2026 or 20260102: dmy, mdy or ymd.
	DateOrder string
	// DecimalSeparator is "." or ",".
	DecimalSeparator string
	// Escape is how a CSV or TSV cell encodes a separator or a line break: quotes, backslash or none.
	Escape string
	// HeaderLine is the number, from 1, of the line at which the header or the first JSON record starts.
	HeaderLine int64
	// Defaults contains, by attribute index, the values for a column or key that a record lacks.
	Defaults map[int]Default
	// Unrelated lists columns and keys that resemble or contain an attribute's name by coincidence.
	Unrelated []string
	// Reorder is the maximum lateness of a row, in milliseconds before the latest preceding row.
	Reorder int64
	// Pos is the log's position in a scenario. If it is zero, messages name flags instead of keys.
	Pos source.Pos
}

// HasTimestampColumn reports whether a log can give its rows a timestamp that differs from their arrival time.
func HasTimestampColumn(inputs []Input) bool {
	return slices.ContainsFunc(inputs, func(in Input) bool { return in.TimestampColumn != "" })
}

// Default is the value of an attribute that a record lacks.
type Default struct {
	Value value.Value
	// IsNow replaces Value with the row's instant.
	IsNow bool
}

// ParseDefault parses text as a default for an attribute of type t.
// The word null is null, now is the row's instant for a long, and double quotes mark literal text.
func ParseDefault(text string, t value.Type) (parsed Default, err error) {
	switch {
	case text == "" || text == "null":
	case text == "now" && t == value.Long:
		parsed = Default{Value: value.OfLong(0), IsNow: true}
	case t == value.String || t == value.Object:
		if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
			text = text[1 : len(text)-1]
		}
		parsed.Value, err = newStringValue([]byte(text))
	default:
		in := &Input{DecimalSeparator: "."}
		d := decoder{layout: layout{in: in}, evidence: in.getOptionEvidence()}
		parsed.Value, err = d.parseValue([]byte(text), cell{}, t)
	}
	return parsed, err
}

// CheckDateOrder returns an error unless order is valid for [Input.DateOrder].
func CheckDateOrder(order string) error { return checkChoice("date order", order, "dmy", "mdy", "ymd") }

// CheckDecimalSeparator returns an error unless separator is valid for [Input.DecimalSeparator].
func CheckDecimalSeparator(separator string) error {
	return checkChoice("decimal separator", separator, ".", ",")
}

// CheckEscape returns an error unless style is valid for [Input.Escape].
func CheckEscape(style string) error {
	return checkChoice("escape style", style, escapeQuotes, escapeBackslash, escapeNone)
}

func checkChoice(option, actual string, choices ...string) error {
	if actual == "" || slices.Contains(choices, actual) {
		return nil
	}
	return fmt.Errorf(`expected the %s "%s", got %.60q`, option, strings.Join(choices, `" or "`), actual)
}

// formatOptionName returns flag or key, whichever configures this input.
func (in *Input) formatOptionName(flag, key string) string {
	if in.Pos.File == nil {
		return flag
	}
	return key + " in [[input]]"
}

// formatOption formats the option with this [[input]] key and a string value, as a flag or as a key.
func (in *Input) formatOption(key, text string) string {
	if in.Pos.File == nil {
		return "--" + strings.ReplaceAll(key, "_", "-") + " " + text
	}
	return fmt.Sprintf("%s = %q in [[input]]", key, text)
}

// formatDefaultOption formats the option that sets an attribute's default.
func (in *Input) formatDefaultOption(attribute string) string {
	if in.Pos.File == nil {
		return "--default " + attribute + "=VALUE"
	}
	return "defaults." + in.Stream.Name + "." + attribute
}

func (in *Input) hasDefault(attributeIndex int) bool {
	_, exists := in.Defaults[attributeIndex]
	return exists
}

func (in *Input) getDisplayName() string {
	if in.Path == StandardInput {
		return "<stdin>"
	}
	return in.Path
}
