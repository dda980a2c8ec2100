package markdown

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// timelineBuilder converts the rows of a table to steps.
type timelineBuilder struct {
	*scenario.Scenario
	header header
	// boundedCount counts the entries of Misplaced whose Before is set.
	boundedCount int
}

func (b *timelineBuilder) appendRow(cells []source.Excerpt) error {
	if !b.Untimed && !slices.ContainsFunc(cells, func(cell source.Excerpt) bool { return cell.Text != "" }) {
		return nil
	}
	instant, err := b.readTime(cells)
	if err != nil {
		return err
	}
	step := scenario.Step{Pos: cells[0].Locate(0), At: instant}
	if err := cmp.Or(b.readCells(cells, &step), b.readTimestamp(cells, &step)); err != nil {
		return err
	}
	if latest := b.getLatestInstant(); len(b.Steps) > 0 && step.At < latest {
		if len(step.Sends) > 0 {
			pos := cells[b.header.findColumn(timeRole)].Locate(0)
			return source.Errorf(pos, "time goes backwards, from %s to %s", b.FormatInstant(latest), b.FormatInstant(step.At))
		}
		b.OutOfOrder = append(b.OutOfOrder, scenario.OutOfOrderStep{Step: step, After: latest, Before: window.Never})
		return nil
	}
	for ; b.boundedCount < len(b.OutOfOrder); b.boundedCount++ {
		b.OutOfOrder[b.boundedCount].Before = step.At
	}
	b.Steps = append(b.Steps, step)
	return nil
}

func (b *timelineBuilder) getLatestInstant() int64 {
	if len(b.Steps) == 0 {
		return 0
	}
	return b.Steps[len(b.Steps)-1].At
}

// readTime returns the instant of a row. Without a Time column, that is the index of the row.
func (b *timelineBuilder) readTime(cells []source.Excerpt) (int64, error) {
	if b.Untimed {
		return int64(len(b.Steps)), nil
	}
	cell := cells[b.header.findColumn(timeRole)]
	if cell.Text == "" {
		return 0, source.Errorf(cell.Locate(0), "the row has no time").WithFix("write an instant in every row; several rows may have the same instant")
	}
	instant, err := instant.ParseAt(cell.Text, b.getLatestInstant())
	if err != nil {
		return 0, source.Errorf(cell.Locate(0), "%v", err)
	}
	if len(b.Steps) == 0 {
		b.AdoptInstantNotation(cell.Text)
	}
	return instant, nil
}

// readTimestamp sets the lateness of step, whose sends have been read.
func (b *timelineBuilder) readTimestamp(cells []source.Excerpt, step *scenario.Step) error {
	i := b.header.findColumn(timestampRole)
	if i < 0 || isBlank(cells[i]) {
		return nil
	}
	cell := cells[i]
	timestamp, err := instant.ParseTimestamp(cell.Text, step.At)
	switch {
	case b.Untimed:
		return source.Errorf(cell.Locate(0), "the Event Timestamp %q requires a Time column, for the arrival time", cell.Text)
	case err != nil:
		return source.Errorf(cell.Locate(0), "%v", err)
	case timestamp != step.At && len(step.Sends) == 0:
		return source.Errorf(cell.Locate(0), "the Event Timestamp %q is in a row that sends nothing", cell.Text).
			WithFix("leave it empty, or move it to the row of the input")
	}
	step.Lateness = step.At - timestamp
	return nil
}

func (b *timelineBuilder) readCells(cells []source.Excerpt, step *scenario.Step) error {
	for i, c := range b.header {
		if c.stream == nil {
			continue
		}
		rows, err := parseCell(cells[i], c)
		switch {
		case err != nil:
			return err
		case c.role == outputRole:
			step.Expects = append(step.Expects, rows)
		case len(rows.Rows) > 0:
			step.Sends = append(step.Sends, rows)
		}
	}
	slices.SortFunc(step.Sends, func(x, y scenario.Rows) int { return x.Stream.ID - y.Stream.ID })
	return nil
}
