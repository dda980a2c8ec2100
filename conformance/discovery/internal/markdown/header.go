package markdown

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

// columnRole is the purpose of a column.
type columnRole uint8

const (
	unknownRole columnRole = iota
	timeRole
	inputRole
	outputRole
	innerStreamRole
	timestampRole
)

// column is one column of a behaviour table.
type column struct {
	title      source.Excerpt
	role       columnRole
	streamName string
	stream     *plan.Stream
}

func parseColumnTitle(title string) (role columnRole, streamName string) {
	words := strings.Join(strings.Fields(title), " ")
	trimPrefix := func(prefix string) string { return strings.TrimSpace(words[len(prefix):]) }
	switch {
	case strings.EqualFold(words, "Time"):
		return timeRole, ""
	case strings.EqualFold(words, "Event Timestamp"):
		return timestampRole, ""
	case hasPrefixFold(words+" ", "Input to "):
		return inputRole, trimPrefix("Input to")
	case hasPrefixFold(words+" ", "Output at "):
		return outputRole, trimPrefix("Output at")
	case hasPrefixFold(words, "At #"):
		return innerStreamRole, trimPrefix("At")
	}
	return unknownRole, ""
}

func (c column) isStreamColumn() bool { return c.role == inputRole || c.role == outputRole }

func (c column) newError(format string, args ...any) *source.Error {
	return source.Errorf(c.title.Locate(0), format, args...)
}

// header is the columns of a table.
type header []column

func parseHeader(cells []source.Excerpt) header {
	h := make(header, len(cells))
	for index, cell := range cells {
		if strings.Contains(cell.Text, "[") {
			cell.Text = linkPattern.ReplaceAllString(cell.Text, "$1")
		}
		h[index].title = cell
		h[index].role, h[index].streamName = parseColumnTitle(cell.Text)
	}
	return h
}

// findColumn returns the index of the first column with role, or -1.
func (h header) findColumn(role columnRole) int {
	return slices.IndexFunc(h, func(c column) bool { return c.role == role })
}

func (h header) hasRole(role columnRole) bool { return h.findColumn(role) >= 0 }

// hasStreamColumn reports whether a title is "Input to" or "Output at" with at most one word after it.
func (h header) hasStreamColumn() bool {
	return slices.ContainsFunc(h, func(c column) bool { return c.isStreamColumn() && !strings.ContainsAny(c.streamName, " (") })
}

func (h header) listStreamNames(role columnRole) (names []string) {
	for _, c := range h {
		if c.role == role {
			names = append(names, c.streamName)
		}
	}
	return names
}

// validateColumns rejects a header that would leave a column unchecked.
func (h header) validateColumns() error {
	type columnKey struct {
		role       columnRole
		streamName string
	}
	seen := map[columnKey]bool{}
	for _, c := range h {
		switch {
		case c.role == unknownRole:
			return c.newError("unknown column %q", c.title.Text).WithFix("expected %s", c.describeExpectedTitle())
		case c.streamName == "" && c.isStreamColumn():
			return c.newError("the column %q names no stream", c.title.Text)
		case seen[columnKey{c.role, c.streamName}]:
			return c.newError("the table has the column %q twice", c.title.Text)
		}
		seen[columnKey{c.role, c.streamName}] = true
	}
	if !h.hasRole(inputRole) {
		return h[max(h.findColumn(outputRole), 0)].newError("the table has no input column").
			WithFix("add a column with the header Input to Stream")
	}
	if !h.hasRole(outputRole) {
		return h[h.findColumn(inputRole)].newError("the table has no output column, so it checks nothing").
			WithFix("add a column with the header Output at Stream")
	}
	return nil
}

func (c column) describeExpectedTitle() string {
	switch c.guessRole() {
	case inputRole:
		return `"Input to" and a stream name`
	case outputRole:
		return `"Output at" and a stream name`
	}
	return "Time, Input to Stream, Output at Stream, At #Stream or Event Timestamp"
}

// resolveStreams loads the queries of w that the output columns depend on, and sets the stream of each column.
func (h header) resolveStreams(w *worker) (*plan.App, error) {
	outline, err := w.loadOutline()
	if err != nil {
		return nil, err
	}
	for _, c := range h {
		if c.role == outputRole && !outline.HasName(c.streamName) {
			return nil, c.newError("the app has no stream %s", c.streamName).WithSuggestion(c.streamName, outline.ListNames())
		}
	}
	app, err := outline.ResolveApp(plan.Options{Requested: h.listStreamNames(outputRole)})
	if err != nil {
		return nil, err
	}
	for index, c := range h {
		if !c.isStreamColumn() {
			continue
		}
		stream := app.FindStream(c.streamName)
		if c.role == inputRole && (stream == nil || stream.Kind == plan.Trigger) {
			var inputNames []string
			for _, input := range app.ListInputStreams() {
				inputNames = append(inputNames, input.Name)
			}
			return nil, c.newError("the app has no input %s", c.streamName).WithSuggestion(c.streamName, inputNames).
				WithFix("its inputs are: %s", strings.Join(inputNames, ", "))
		}
		h[index].stream = stream
	}
	return app, nil
}
