package scenario

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

var stepKeys = []string{"at", "timestamp", "send", "expect", "table", "batch", "every", "count"}

func checkStepKeys(step tomltree.Node) error {
	if err := validateKeys(step, stepKeys, "a step"); err != nil {
		return err
	}
	for _, key := range [...]string{"send", "expect", "table"} {
		if n := step.FindChild(key); n.IsPresent() && n.GetKind() != tomltree.Table {
			return source.Errorf(n.GetKeyPosition(), "%s does not name a stream", key).WithFix("write %s.Name = […]", key)
		}
	}
	return nil
}

func (l *loader) readBounds() error {
	start, until := l.root.FindChild("start"), l.root.FindChild("until")
	if err := getFirstError(readOptional(start, readInstant, &l.Start), readOptional(until, readInstant, &l.Until)); err != nil {
		return err
	}
	l.HasExplicitStart = start.IsPresent()
	l.chooseNotation()
	if l.HasExplicitStart && l.Until < l.Start {
		return source.Errorf(until.GetPosition(), "until, %s, is before start, %s", l.FormatInstant(l.Until), l.FormatInstant(l.Start))
	}
	return nil
}

// chooseNotation uses the notation of the first absolute step instant, or else that of start or until.
func (l *loader) chooseNotation() {
	sample := cmp.Or(l.root.FindChild("start"), l.root.FindChild("until"))
	for step := range l.root.FindChild("timeline").IterateChildren() {
		if at := step.FindChild("at"); at.IsPresent() && !isRelativeInstant(at) {
			sample = at
			break
		}
	}
	switch {
	case sample.IsPresent():
		l.AdoptInstantNotation(sample.GetText())
	case l.root.FindChild("input").IsPresent():
		l.Notation = instant.DateTime
	default:
		l.Notation = instant.TimeOfDay
	}
}

func (l *loader) readTimeline() error {
	timeline := l.root.FindChild("timeline")
	l.Steps = make([]Step, 0, timeline.CountChildren())
	budget := newEventBudget(l.options.MaxEvents)
	for n := range timeline.ConsumeChildren() {
		step, err := l.readStep(n)
		if err != nil {
			return err
		}
		if err := getFirstError(budget.addStep(&step), l.checkLastRepeat(&step, n.FindChild("count"))); err != nil {
			return err
		}
		l.Steps = append(l.Steps, step)
	}
	if !l.HasExplicitStart && len(l.Steps) > 0 {
		l.Start = l.Steps[0].At
	}
	return nil
}

func (l *loader) readStep(n tomltree.Node) (Step, error) {
	step := Step{Pos: n.GetPosition()}
	err := getFirstError(
		readRequired(n, "a step", "at", l.readStepInstant, &step.At),
		readOptional(n.FindChild("batch"), readBool, &step.Batch),
		readRepeat(n, &step),
		l.readEntries(n.FindChild("send"), sentRow, &step.Sends),
		l.readEntries(n.FindChild("expect"), expectedRow, &step.Expects),
		l.readEntries(n.FindChild("table"), tableRow, &step.Tables),
	)
	if timestamp := n.FindChild("timestamp"); err == nil && timestamp.IsPresent() {
		step.Lateness, err = readLateness(timestamp, &step)
	}
	return step, err
}

// readLateness reads the key timestamp of step. A relative instant, "+5s" or "-5s", counts from step.At.
func readLateness(n tomltree.Node, step *Step) (int64, error) {
	if !step.sendsRows() {
		return 0, source.Errorf(n.GetKeyPosition(), "timestamp is set on a step that sends no rows").
			WithFix("remove it, or move it to the step with send")
	}
	if n.GetKind() == tomltree.String {
		timestamp, err := instant.ParseTimestamp(n.GetText(), step.At)
		return step.At - timestamp, attachPosition(n, err)
	}
	timestamp, err := readInstant(n)
	return step.At - timestamp, err
}

// readStepInstant reads the instant of the step that follows l.Steps.
func (l *loader) readStepInstant(n tomltree.Node) (int64, error) {
	previous := l.Start
	if len(l.Steps) > 0 {
		previous = l.Steps[len(l.Steps)-1].At
	}
	at, err := readInstantAfter(n, previous)
	if err != nil {
		return 0, err
	}
	if len(l.Steps) > 0 && at < previous {
		return 0, source.Errorf(n.GetPosition(), "time goes backwards: %s is before the previous step's %s",
			l.FormatInstant(at), l.FormatInstant(previous))
	}
	if at < l.Start && l.HasExplicitStart || at > l.Until {
		return 0, l.newOutOfBoundsError(n.GetPosition(), "the step", at)
	}
	return at, nil
}

func (s *Scenario) newOutOfBoundsError(pos source.Pos, description string, at int64) *source.Error {
	if at > s.Until {
		return source.Errorf(pos, "%s at %s is after until, %s", description, s.FormatInstant(at), s.FormatInstant(s.Until))
	}
	return source.Errorf(pos, "%s at %s is before start, %s", description, s.FormatInstant(at), s.FormatInstant(s.Start))
}

func readRepeat(n tomltree.Node, step *Step) error {
	if !n.FindChild("count").IsPresent() && !n.FindChild("every").IsPresent() {
		return nil
	}
	const description = "a step that repeats"
	return getFirstError(readRequired(n, description, "every", readPeriod, &step.Every), readRequired(n, description, "count", readCount, &step.Count))
}

func (l *loader) checkLastRepeat(step *Step, count tomltree.Node) error {
	switch {
	case !count.IsPresent():
	case step.Count-1 > (window.MaxInstant-max(step.At, step.At-step.Lateness))/step.Every:
		return source.Errorf(count.GetPosition(), "%d repeats end after the limit of the year 9999", step.Count)
	case step.GetLastInstant() > l.Until:
		return l.newOutOfBoundsError(count.GetPosition(), "the last repeat", step.GetLastInstant())
	}
	return nil
}

func readPeriod(n tomltree.Node) (int64, error) {
	ms, err := readDuration(n)
	if err == nil && ms == 0 {
		return 0, source.Errorf(n.GetPosition(), "every: expected at least 1ms, got %s", describeValue(n)).WithFix("for several rows at one instant, send a list")
	}
	return ms, err
}

func readCount(n tomltree.Node) (int64, error) {
	if n.GetKind() == tomltree.Integer {
		if count, err := n.ParseInt(); count > 0 || err != nil {
			return count, err
		}
	}
	return 0, newTypeError(n, "an integer of at least 1")
}

func readDuration(n tomltree.Node) (int64, error) {
	if n.GetKind() != tomltree.String {
		return 0, newTypeError(n, `a duration with its unit, such as "1s"`)
	}
	ms, err := instant.ParseDuration(n.GetText())
	return ms, attachPosition(n, err)
}

// attachPosition adds the position of n to err, which may be nil.
func attachPosition(n tomltree.Node, err error) error {
	if err == nil {
		return nil
	}
	return source.Errorf(n.GetPosition(), "%v", err)
}

// readEntries reads a step's send, expect or table.
func (l *loader) readEntries(table tomltree.Node, role rowRole, target *[]Rows) error {
	if !table.IsPresent() {
		return nil
	}
	all := make([]Rows, 0, table.CountChildren())
	for n := range table.IterateChildren() {
		reader, err := l.getRowReader(getKeyName(n))
		if err != nil {
			return err
		}
		if err := role.validateStream(reader.stream, n.GetKeyPosition()); err != nil {
			return err
		}
		rows, err := reader.readRows(n, role)
		if err != nil {
			return err
		}
		all = append(all, Rows{Pos: n.GetKeyPosition(), Stream: reader.stream, Rows: rows})
	}
	slices.SortFunc(all, func(a, b Rows) int { return a.Stream.ID - b.Stream.ID })
	*target = all
	return nil
}

// rowRole is the role of a row in a scenario.
type rowRole uint8

const (
	sentRow rowRole = iota
	expectedRow
	tableRow
)

func (r rowRole) validateStream(s *plan.Stream, pos source.Pos) error {
	switch {
	case r == sentRow && s.Kind == plan.Trigger:
		return source.Errorf(pos, "%s is a trigger, to which only the clock sends", s.Name)
	case r == tableRow && s.Kind != plan.Table:
		return source.Errorf(pos, "%s is not a table", s.Name).WithFix("write expect.%s for the rows that it emits", s.Name)
	}
	return nil
}
