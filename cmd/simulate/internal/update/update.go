// Package update rewrites a scenario's expectations from the rows that its app emits.
//
// It runs the scenario, computes the minimal edits, and applies them with [scenario.ApplyEdits].
// It replaces the file only if the result has the same inputs and passes.
package update

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/cmd/simulate/internal/lint"
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// RewriteExpectations rewrites the scenario file at path to expect the emitted rows.
// The file is unchanged if it passes, or if UpdateFile returns an error.
func RewriteExpectations(ctx context.Context, path string, options conformance.Options) (Summary, error) {
	file, err := source.ReadFile(path, source.MaxFileSize)
	if err != nil {
		return Summary{}, err
	}
	u := updater{Options: options, maxSize: source.MaxFileSize}
	text, summary, err := u.updateText(ctx, file)
	if err != nil || !summary.Rewritten {
		return summary, err
	}
	return summary, replaceFile(file, text)
}

type updater struct {
	conformance.Options
	maxSize int
}

// updateText returns the file's new text, which is valid if Summary.Rewritten is true.
func (u updater) updateText(ctx context.Context, file *source.File) (string, Summary, error) {
	old, err := scenario.Read(file, scenario.Options{MaxEvents: u.MaxEvents})
	hasAssertions := err == nil
	if !hasAssertions {
		if old, err = scenario.Read(file, scenario.Options{MaxEvents: u.MaxEvents, NoAssertions: true}); err != nil {
			return "", Summary{}, err
		}
	}
	if err := lint.CheckAccept(old); err != nil {
		return "", Summary{}, err
	}
	verdict := conformance.Check(ctx, conformance.Core{}, old, u.Options)
	switch {
	case verdict.Outcome == conformance.Errored:
		return "", Summary{}, verdict.Err
	case verdict.HasFaultOrViolation():
		verdict.Mismatches, verdict.MoreMismatches, verdict.Timeline = nil, 0, conformance.Timeline{}
		return "", Summary{Verdict: verdict}, nil
	case verdict.Outcome == conformance.Passed && hasAssertions:
		return "", Summary{Verdict: verdict}, nil
	}
	p, err := u.planEdits(ctx, old)
	if err != nil {
		return "", Summary{}, err
	}
	text, err := p.applyEdits()
	if err != nil {
		return "", Summary{}, err
	}
	p.Rewritten = true
	p.Verdict, err = u.verifyUpdate(ctx, old, source.NewFile(file.Name, text))
	return text, p.Summary, err
}

// verifyUpdate loads and runs the updated file, and returns an error unless it passes with the inputs of old.
func (u updater) verifyUpdate(ctx context.Context, old *scenario.Scenario, file *source.File) (*conformance.Verdict, error) {
	if len(file.Text) > u.maxSize {
		return nil, u.newSizeLimitError(old)
	}
	updated, err := scenario.Read(file, scenario.Options{MaxEvents: u.MaxEvents})
	if err != nil {
		return nil, newNotUpdatedError(old, err)
	}
	if !haveEqualInputs(old, updated) || !slices.EqualFunc(old.Check, updated.Check, isSameStream) {
		return nil, newNotUpdatedError(old, errors.New("the updated file would have different inputs or checked streams"))
	}
	verdict := conformance.Check(ctx, conformance.Core{}, updated, u.Options)
	switch {
	case verdict.Err != nil:
		return nil, newNotUpdatedError(old, verdict.Err)
	case len(verdict.Mismatches) > 0:
		m := verdict.Mismatches[0]
		cause := fmt.Errorf("the rows that %s emits at %s cannot be written as a matching expectation", m.Stream.Name, old.FormatInstant(m.At))
		return nil, newNotUpdatedError(old, cause)
	case verdict.Outcome != conformance.Passed:
		return nil, newNotUpdatedError(old, errors.New("the updated file would not pass"))
	}
	return verdict, nil
}

// newNotUpdatedError reports cause at the start of s, because its own position is in text that is never written.
func newNotUpdatedError(s *scenario.Scenario, cause error) error {
	if located, ok := errors.AsType[*source.Error](cause); ok {
		return &source.Error{Pos: s.Pos, Message: "not updated: " + located.Message, Fix: located.Fix}
	}
	return source.Errorf(s.Pos, "not updated: %v", cause)
}

func (u updater) newSizeLimitError(s *scenario.Scenario) error {
	limit := source.FormatByteSize(u.maxSize)
	return source.Errorf(s.Pos, "not updated: with all emitted rows, the file would exceed the size limit of %s", limit).
		WithFix("check fewer streams or a shorter time, or use an invariant")
}

func isSameStream(a, b *plan.Stream) bool { return a.Name == b.Name }

func haveEqualInputs(a, b *scenario.Scenario) bool {
	return a.Start == b.Start && a.Until == b.Until && len(a.Inputs) == len(b.Inputs) &&
		slices.EqualFunc(listSendingSteps(a), listSendingSteps(b), func(a, b *scenario.Step) bool {
			sameInstants := a.At == b.At && a.Every == b.Every && a.Count == b.Count && a.Lateness == b.Lateness
			return sameInstants && a.Batch == b.Batch && slices.EqualFunc(a.Sends, b.Sends, scenario.Rows.IsEqual)
		})
}

func listSendingSteps(s *scenario.Scenario) (steps []*scenario.Step) {
	for i := range s.Steps {
		if len(s.Steps[i].Sends) > 0 {
			steps = append(steps, &s.Steps[i])
		}
	}
	return steps
}
