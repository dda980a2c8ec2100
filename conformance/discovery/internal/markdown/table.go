package markdown

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// maxCellsPerByte bounds the padding of short rows, which would take quadratic memory in a very wide table.
const maxCellsPerByte = 4

// readTable converts a behaviour table with the header h to a scenario.
func (r *pageReader) readTable(table *rawTable, h header) (*scenario.Scenario, error) {
	if err := validateStructure(table, h); err != nil {
		return nil, err
	}
	if err := h.validateColumns(); err != nil {
		return nil, err
	}
	if r.worker == nil {
		return nil, h[0].newError("there is no app for this table").WithFix("put it above the table, in a block that starts with ```sql")
	}
	app, err := h.resolveStreams(r.worker)
	if err != nil {
		return nil, err
	}
	builder := &timelineBuilder{header: h, Scenario: r.newScenario(h, app)}
	if builder.Untimed {
		if err := rejectClockUse(h, app); err != nil {
			return nil, err
		}
	}
	builder.Steps = make([]scenario.Step, 0, len(table.rows)-1)
	for _, row := range table.rows[1:] {
		cells, err := resizeRow(table.readCells(row), len(h))
		if err != nil {
			return nil, err
		}
		if err := builder.appendRow(cells); err != nil {
			return nil, err
		}
	}
	if !builder.HasStimulus() {
		return nil, h[h.findColumn(inputRole)].newError("the table sends nothing, so it checks nothing")
	}
	if len(builder.Steps) == 0 {
		return nil, h[0].newError("the table has no rows")
	}
	builder.Start, builder.Until = builder.Steps[0].At, builder.Steps[len(builder.Steps)-1].At
	return builder.Scenario, nil
}

// validateStructure rejects a table whose cells cannot be assigned to the columns of h.
func validateStructure(table *rawTable, h header) error {
	switch {
	case table.defect != nil:
		return table.defect
	case !table.hasHeader:
		return source.Errorf(table.file.GetPosition(table.start), "this header of a behaviour table has no delimiter row").
			WithFix("make it the first row of a table, and put a row of |---| below it, with one cell for each column")
	case len(h)*len(table.rows) > maxCellsPerByte*(table.end-table.start):
		return h[0].newError("the table has %d columns, and its rows omit too many cells", len(h)).WithFix("write the empty cells")
	}
	for _, row := range table.rows {
		if row.hasMergedCell {
			return source.Errorf(table.file.GetPosition(row.cells[0].start), "a behaviour table cannot have colspan or rowspan").
				WithFix("write one cell for each column in every row")
		}
	}
	return nil
}

// resizeRow returns exactly columnCount cells. Missing cells are empty and have the position of the first cell.
func resizeRow(cells []source.Excerpt, columnCount int) ([]source.Excerpt, error) {
	for len(cells) < columnCount {
		cells = append(cells, source.Excerpt{Locate: cells[0].Locate})
	}
	for _, cell := range cells[columnCount:] {
		if cell.Text != "" {
			return nil, source.Errorf(cell.Locate(0), "the row has more cells than the header: expected %d, got %d", columnCount, len(cells)).
				WithFix(`write a pipe within a cell as \|`)
		}
	}
	return cells[:columnCount], nil
}

func (r *pageReader) newScenario(h header, app *plan.App) *scenario.Scenario {
	s := &scenario.Scenario{
		Pos: h[0].title.Locate(0), Name: r.title, AppText: r.worker.text, App: app,
		Tolerance: scenario.DefaultTolerance, Untimed: !h.hasRole(timeRole), DefaultSemantics: semantics.Documented,
	}
	for _, c := range h {
		switch c.role {
		case outputRole:
			s.Check = append(s.Check, c.stream)
		case innerStreamRole:
			s.Notes = append(s.Notes, "the column At "+c.streamName+" shows a partition's inner stream, and is not checked")
		}
	}
	slices.SortFunc(s.Check, func(a, b *plan.Stream) int { return a.ID - b.ID })
	return s
}

// rejectClockUse rejects an app whose output would depend on the synthetic instants of a table without a Time column.
func rejectClockUse(h header, app *plan.App) error {
	newError := func(construct string, pos source.Pos) error {
		return h[0].newError("the table needs a Time column, since %s on line %d uses the clock", construct, pos.Line())
	}
	for w := range app.IterateWindows() {
		if w.Properties.UsesClock {
			return newError(w.Type.Name, w.Syntax.Pos)
		}
	}
	for _, q := range app.Queries {
		if q.Rate != nil && !q.Rate.ByEvents {
			return newError("the output rate", q.Rate.Pos)
		}
	}
	for _, p := range app.Partitions {
		if p.Purge != nil {
			return newError("@purge", p.Purge.Syntax.Pos)
		}
	}
	for _, s := range app.Streams {
		if s.Aggregation != nil && s.IsReachable && s.Aggregation.Time == nil {
			return newError("the aggregation", s.Pos)
		}
		if s.Schedule != nil && (s.Schedule.Cron != nil || s.Schedule.IntervalMillis > 0) {
			return newError("the trigger", s.Pos)
		}
	}
	return nil
}
