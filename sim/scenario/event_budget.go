package scenario

import (
	"cmp"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/source"
)

// eventBudget rejects, at load time, a timeline that would reach the event limit only after a long run, or never finish.
type eventBudget struct {
	sent boundedCounter
	// compared limits repeated expectations, which a run does not count as events. Its limit is never below the default.
	compared boundedCounter
}

type boundedCounter struct{ limit, count int64 }

func newEventBudget(maxEvents int64) eventBudget {
	return eventBudget{
		sent:     boundedCounter{limit: cmp.Or(maxEvents, input.DefaultMaxEvents)},
		compared: boundedCounter{limit: max(maxEvents, input.DefaultMaxEvents)},
	}
}

func (b *eventBudget) addStep(step *Step) error {
	sent, compared := countRows(step.Sends), countRows(step.Expects)+countRows(step.Tables)
	if sent+compared == 0 {
		compared = 1 // an empty repeat also costs CPU time
	}
	return getFirstError(
		b.sent.addRows(step, sent, "the events sent"),
		b.compared.addRows(step, compared, "the repeats and expected rows"),
	)
}

func (a *boundedCounter) addRows(step *Step, rowCount int64, description string) error {
	occurrenceCount := max(step.Count, 1)
	if rowCount > 0 && occurrenceCount > (a.limit-a.count)/rowCount {
		return source.Errorf(step.Pos, "with this step, %s exceed the limit of %d", description, a.limit).
			WithFix("raise it with --max-events")
	}
	a.count += occurrenceCount * rowCount
	return nil
}

func countRows(all []Rows) (count int64) {
	for _, rows := range all {
		count += int64(len(rows.Rows))
	}
	return count
}
