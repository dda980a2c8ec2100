package main

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/source"
)

// logFormatFlags describe the format of the logs that replay reads.
type logFormatFlags struct {
	Time             string          `placeholder:"COL" help:"The time column (default: the one named time or timestamp)."`
	Timestamp        string          `placeholder:"COL" help:"The column of event timestamps, if they differ from the time column, which is then the arrival time."`
	Date             string          `placeholder:"COL" help:"The date column, if the time column contains times of day, or none (default: the one named date)."`
	TimeUnit         string          `placeholder:"s|ms|us|ns" help:"The unit of a number in the time column (default: ms)."`
	DateOrder        string          `placeholder:"dmy|mdy|ymd" help:"The field order of a date such as 01/02/2026 or 20260102."`
	DecimalSeparator string          `placeholder:".|," help:"The decimal separator, for a number such as 1.250 (default: inferred)."`
	Escape           string          `placeholder:"quotes|backslash|none" help:"How a cell escapes a separator or a line break (default: inferred)."`
	HeaderLine       positiveInteger `placeholder:"N" help:"The line number of the header. The lines above it are skipped."`
	Defaults         []string        `name:"default" sep:"none" placeholder:"NAME=VALUE" help:"The value of an attribute that a log lacks. Repeat it for more."`
	Unrelated        []string        `sep:"none" placeholder:"KEY" help:"A column or key that resembles or contains an attribute's name by coincidence. Repeat it for more."`
}

// createInput validates the flags, and returns an input that has no stream, path or defaults yet.
func (f *logFormatFlags) createInput() (eventlog.Input, error) {
	for _, flag := range []struct {
		name string
		err  error
	}{
		{"--time-unit", eventlog.CheckTimeUnit(f.TimeUnit)},
		{"--date-order", eventlog.CheckDateOrder(f.DateOrder)},
		{"--decimal-separator", eventlog.CheckDecimalSeparator(f.DecimalSeparator)},
		{"--escape", eventlog.CheckEscape(f.Escape)},
	} {
		if flag.err != nil {
			return eventlog.Input{}, fmt.Errorf("%s: %w", flag.name, flag.err)
		}
	}
	return eventlog.Input{
		TimeColumn: f.Time, TimestampColumn: f.Timestamp, DateColumn: f.Date, TimeUnit: f.TimeUnit, DateOrder: f.DateOrder,
		DecimalSeparator: f.DecimalSeparator, Escape: f.Escape, HeaderLine: int64(f.HeaderLine), Unrelated: f.Unrelated,
	}, nil
}

// assignDefaults assigns each --default to the inputs that have its attribute, which is NAME or STREAM.NAME.
func (f *logFormatFlags) assignDefaults(inputs []eventlog.Input) error {
	var knownNames []string
	for i := range inputs {
		inputs[i].Defaults = map[int]eventlog.Default{}
		knownNames = append(knownNames, inputs[i].Stream.Attributes.ListNames()...)
	}
	for _, argument := range f.Defaults {
		name, text, hasValue := strings.Cut(argument, "=")
		if !hasValue {
			return fmt.Errorf("--default: expected NAME=VALUE, got %q", argument)
		}
		isAssigned := false
		for _, in := range inputs {
			index := in.Stream.Attributes.FindIndex(strings.TrimPrefix(name, in.Stream.Name+"."))
			if index < 0 {
				continue
			}
			parsed, err := eventlog.ParseDefault(text, in.Stream.Attributes[index].Type)
			if err != nil {
				return fmt.Errorf("--default %s: %w", name, err)
			}
			in.Defaults[index], isAssigned = parsed, true
		}
		if !isAssigned {
			return source.Errorf(source.Pos{}, "--default: no stream of an --input has the attribute %q", name).WithSuggestion(name, knownNames)
		}
	}
	return nil
}
