package scenario

import (
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

var inputKeys = []string{"stream", "file", "time", "timestamp", "date", "time_unit", "date_order", "decimal_separator", "escape", "header_line", "unrelated", "reorder"}

func (l *loader) readInputs() error {
	list := l.root.FindChild("input")
	if err := requireTableArray(list); err != nil || !list.IsPresent() {
		return err
	}
	for table := range list.IterateChildren() {
		input, err := l.readInput(table)
		if err != nil {
			return err
		}
		l.Inputs = append(l.Inputs, input)
	}
	return l.readFirstLogRow()
}

func (l *loader) readInput(table tomltree.Node) (eventlog.Input, error) {
	const description = "an input"
	var input eventlog.Input
	var name query.Name
	var unrelated []query.Name
	err := getFirstError(
		validateKeys(table, inputKeys, description),
		readRequired(table, description, "stream", readName, &name),
		readRequired(table, description, "file", l.readPath, &input.Path),
		readOptional(table.FindChild("time"), readString, &input.TimeColumn),
		readOptional(table.FindChild("timestamp"), readString, &input.TimestampColumn),
		readOptional(table.FindChild("date"), readString, &input.DateColumn),
		readOptional(table.FindChild("time_unit"), newCheckedReader(eventlog.CheckTimeUnit), &input.TimeUnit),
		readOptional(table.FindChild("date_order"), newCheckedReader(eventlog.CheckDateOrder), &input.DateOrder),
		readOptional(table.FindChild("decimal_separator"), newCheckedReader(eventlog.CheckDecimalSeparator), &input.DecimalSeparator),
		readOptional(table.FindChild("escape"), newCheckedReader(eventlog.CheckEscape), &input.Escape),
		readOptional(table.FindChild("header_line"), readCount, &input.HeaderLine),
		readOptional(table.FindChild("unrelated"), readNames, &unrelated),
		readOptional(table.FindChild("reorder"), readDuration, &input.Reorder),
	)
	if err != nil {
		return input, err
	}
	input.Pos = table.FindChild("file").GetPosition()
	if table.FindChild("file").GetText() == eventlog.StandardInput || input.Path == eventlog.StandardInput {
		return input, source.Errorf(input.Pos, "a scenario reads its logs more than once, so it cannot read standard input").
			WithFix("save the log to a file, or use simulate replay")
	}
	if info, err := os.Stat(input.Path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return input, source.Errorf(input.Pos, "a scenario reads its logs more than once, so it cannot read a pipe").
			WithFix("save the log to a file, or use simulate replay")
	}
	reader, err := l.getRowReader(name)
	if err != nil {
		return input, err
	}
	input.Stream, input.Defaults = reader.stream, convertDefaults(reader.defaults)
	input.Unrelated = mapToStrings(unrelated, func(n query.Name) string { return n.Text })
	return input, sentRow.validateStream(input.Stream, name.Pos)
}

// convertDefaults returns the values of a stream's defaults by attribute index.
func convertDefaults(row Row) map[int]eventlog.Default {
	defaults := map[int]eventlog.Default{}
	for i, v := range row.Values {
		if !row.OmitsAttribute(i) {
			defaults[i] = eventlog.Default{Value: v, IsNow: row.GetModifier(i).Now}
		}
	}
	return defaults
}

// newCheckedReader returns a function that reads a string and validates it with check.
func newCheckedReader(check func(string) error) func(tomltree.Node) (string, error) {
	return func(n tomltree.Node) (string, error) {
		text, err := readString(n)
		return text, getFirstError(err, attachPosition(n, check(text)))
	}
}

// readFirstLogRow reads the earliest log row. Its instant is Start, unless a step is earlier or the key start is set.
func (l *loader) readFirstLogRow() error {
	for first, err := range eventlog.IterateSends(l.Inputs) {
		l.logsHaveRows = true
		if !l.HasExplicitStart && (len(l.Steps) == 0 || first.At < l.Start) {
			l.Start = first.At
		}
		return getFirstError(err, l.checkLogBounds(first))
	}
	return nil
}

func (s *Scenario) checkLogBounds(send input.Send) error {
	if send.At >= s.Start && send.At <= s.Until {
		return nil
	}
	i := slices.IndexFunc(s.Inputs, func(input eventlog.Input) bool { return input.Stream == send.Stream })
	return s.newOutOfBoundsError(s.Inputs[max(i, 0)].Pos, "a log row", send.At)
}

// SendsTimestamps reports whether a step or a log can give its rows a timestamp that differs from their arrival time.
func (s *Scenario) SendsTimestamps() bool {
	return eventlog.HasTimestampColumn(s.Inputs) || slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Lateness != 0 })
}

// IterateSends yields all sends in time order, with repeats unrolled and logs merged.
// At one instant, steps precede logs. An error ends the iteration. A send's rows are valid until the next iteration.
func (s *Scenario) IterateSends() iter.Seq2[input.Send, error] {
	return func(yield func(input.Send, error) bool) {
		steps := stepSender{cursor: s.NewFilteredCursor((*Step).sendsRows), yield: yield}
		if len(s.Inputs) > 0 {
			for logSend, err := range eventlog.IterateSends(s.Inputs) {
				if err == nil {
					err = s.checkLogBounds(logSend)
				}
				if err != nil {
					yield(input.Send{}, err)
					return
				}
				if !steps.sendThrough(logSend.At) || !yield(logSend, nil) {
					return
				}
			}
		}
		steps.sendThrough(window.MaxInstant)
	}
}

// stepSender yields the sends of the steps.
type stepSender struct {
	cursor *Cursor
	yield  func(input.Send, error) bool
	rows   []value.Row
}

// sendThrough yields the sends up to and including the instant last. It returns false if the consumer stopped.
func (s *stepSender) sendThrough(last int64) bool {
	for s.cursor.GetNextInstant() <= last {
		at, step := s.cursor.nextStep()
		for _, entry := range step.Sends {
			s.rows = slices.Grow(s.rows[:0], len(entry.Rows))
			for i := range entry.Rows {
				s.rows = append(s.rows, entry.Rows[i].GetValuesAt(at))
			}
			if len(s.rows) > 0 && !s.yield(input.Send{At: at, Stream: entry.Stream, Rows: s.rows, Batch: step.Batch, Lateness: step.Lateness}, nil) {
				return false
			}
		}
	}
	return true
}
