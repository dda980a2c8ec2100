package operator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// EndlessError reports an app that emits forever, and therefore needs a last instant.
type EndlessError struct {
	Pos source.Pos
	// Subject names the cause: "the trigger Tick", "this SNAPSHOT".
	Subject string
}

func (e *EndlessError) Error() string { return e.Pos.String() + ": " + e.Subject + " emits for ever" }

// EventLimitError reports a run that exceeded its event limit.
type EventLimitError struct {
	Limit int64
	// IsDraining is true if the run had no last instant, and was past its last input.
	IsDraining bool
}

func (e *EventLimitError) Error() string {
	message := fmt.Sprintf("the events sent, rows made and join pairs formed exceed the limit of %d", e.Limit)
	if e.IsDraining {
		message += " (an app that never stops needs until)"
	}
	return message
}

// ResetEventLimit restarts the event count with a new limit.
func (r *Runtime) ResetEventLimit(limit int64) { r.maxEvents, r.remainingEvents = limit, limit }

// countEvents charges eventCount against the limit, and reports whether the run continues.
func (r *Runtime) countEvents(eventCount int) bool {
	if r.remainingEvents -= int64(eventCount); r.remainingEvents < 0 {
		r.stopAtEventLimit()
	}
	return !r.IsStopped()
}

func (r *Runtime) stopAtEventLimit() {
	r.Stop(&EventLimitError{Limit: r.maxEvents, IsDraining: r.IsDraining})
}

// newDepthError follows the most recent rows upstream from query, to name the cycle that they traversed.
func (r *Runtime) newDepthError(query *compiledQuery) error {
	message := fmt.Sprintf("queries feed each other more than the limit of %d deep in one instant", r.config.MaxDepth)
	var path []*compiledQuery
	pathIndexes := map[*compiledQuery]int{}
	for current := query; current != nil; current = r.GetStream(current.lastInput.Stream).lastWriter {
		if start, isVisited := pathIndexes[current]; isVisited {
			return newCycleError(message, path[start:])
		}
		pathIndexes[current] = len(path)
		path = append(path, current)
	}
	return source.Errorf(query.Syntax.Pos, "%s", message)
}

// newCycleError takes the cycle in upstream order, and lists it downstream from its first query in the source text.
func newCycleError(message string, cycle []*compiledQuery) error {
	slices.Reverse(cycle)
	first := slices.Index(cycle, slices.MinFunc(cycle, func(a, b *compiledQuery) int { return a.ID - b.ID }))
	cycle = slices.Concat(cycle[first:], cycle[:first])
	names := []string{cycle[len(cycle)-1].Target.Name}
	for _, query := range cycle {
		names = append(names, query.Target.Name)
	}
	return source.Errorf(cycle[0].Syntax.Pos, "%s: %s", message, strings.Join(names, " -> ")).
		WithFix("end the cycle with a filter, or insert into another stream")
}
