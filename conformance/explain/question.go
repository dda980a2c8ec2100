package explain

import (
	"context"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// Question selects what to explain. Its fields are those of [Options] and [conformance.Options].
type Question struct {
	At         *int64
	Stream     string
	MaxEntries int
	MaxEvents  int64
	Semantics  semantics.Mode
}

// OutOfScopeError reports that a question names an instant or a stream that the scenario does not have.
type OutOfScopeError struct{ message string }

func (e *OutOfScopeError) Error() string { return e.message }

// AnswerQuestion explains a scenario. It first runs the scenario without tracing,
// so that one that exceeds a limit is rejected before the lineage uses memory.
func AnswerQuestion(ctx context.Context, s *scenario.Scenario, q Question) (*Explanation, error) {
	options := Options{At: q.At, MaxEntries: q.MaxEntries, Semantics: q.Semantics}
	var message string
	switch {
	case q.At != nil && *q.At < s.Start:
		message = formatSentence("%s is before the scenario starts, at %s", s.FormatInstant(*q.At), s.FormatInstant(s.Start))
	case q.At != nil && *q.At > s.Until:
		message = formatSentence("%s is after the scenario ends, at %s", s.FormatInstant(*q.At), s.FormatInstant(s.Until))
	case q.Stream != "":
		options.Stream, message = findStream(s.App, q.Stream)
	}
	if message != "" {
		return nil, &OutOfScopeError{s.Pos.String() + ": " + message}
	}
	checkOptions := conformance.Options{MaxEvents: q.MaxEvents, SkipValidation: true, Semantics: q.Semantics}
	v := conformance.Check(ctx, conformance.Core{}, s, checkOptions)
	if v.Outcome == conformance.Errored {
		return nil, v.Err
	}
	explanation, err := TraceScenario(ctx, s, options)
	if err == nil {
		explanation.Difference = v.Difference
	}
	return explanation, err
}

// findStream returns the named stream, which can be a partition's inner stream, or an error message.
func findStream(app *plan.App, name string) (stream *plan.Stream, message string) {
	var running []string
	for _, s := range app.Streams {
		switch {
		case s.Name == name && s.IsReachable:
			return s, ""
		case s.Name == name:
			return nil, formatSentence("%s is not upstream of a checked stream, so it does not run; add it to check", name)
		case s.IsReachable:
			running = append(running, s.Name)
		}
	}
	if nearest, ok := source.FindNearestName(name, running); ok {
		return nil, formatSentence("the scenario runs no stream named %s; did you mean %s?", name, nearest)
	}
	return nil, formatSentence("the scenario runs no stream named %s; expected one of: %s", name, strings.Join(running, ", "))
}
