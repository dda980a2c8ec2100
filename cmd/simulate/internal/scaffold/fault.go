package scaffold

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// findSafeDomain returns a domain for the attributes whose typical values make the app fault, or nil if none prevents it.
// It restricts numbers to 0 and 1, and strings to a value that some call in the app is known to accept.
func findSafeDomain(ctx context.Context, base scenario.Scenario) []scenario.Domain {
	for _, text := range listSafeStrings(base.App) {
		var domain []scenario.Domain
		for {
			generator := generate.New(base.App, generate.Options{Domain: domain, TypicalValuesOnly: true})
			c := newCandidate(base, generator, timelineShape{eventCount: min(generator.GetSuggestedEventCount(), generate.LongTimeline)}, 0)
			c.runAndScore(ctx)
			fault, faulted := errors.AsType[*expr.Fault](c.err)
			if !faulted {
				return domain
			}
			previousCount := len(domain)
			if domain = restrictDomain(domain, base.App, listAttributesReadAt(base.App, fault.Pos), text); len(domain) == previousCount {
				break
			}
		}
	}
	return nil
}

// listSafeStrings returns the strings to try. The first is "", which leaves string attributes unrestricted.
func listSafeStrings(app *plan.App) []string {
	const maxCount = 12
	samples := []string{""}
	for root := range app.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			for arg := range e.Args {
				if text, ok := expr.FormatSampleArgument(e, arg, sampleInstant); ok && len(samples) < maxCount && !slices.Contains(samples, text) {
					samples = append(samples, text)
				}
			}
		})
	}
	return append(samples, "a-long-enough-text")
}

// sampleInstant is 2026-01-02T09:00:00Z.
const sampleInstant = 1767344400000

func restrictDomain(domain []scenario.Domain, app *plan.App, names []string, text string) []scenario.Domain {
	for _, stream := range generate.ListInputStreams(app) {
		for i, a := range stream.Attributes {
			isRestricted := func(d scenario.Domain) bool { return d.Stream == stream && d.Index == i }
			switch {
			case !slices.Contains(names, a.Name) || slices.ContainsFunc(domain, isRestricted):
			case a.Type.IsNumber():
				small := []value.Value{expr.ConvertValue(value.OfInt(0), a.Type), expr.ConvertValue(value.OfInt(1), a.Type)}
				domain = append(domain, scenario.Domain{Stream: stream, Index: i, Values: small})
			case a.Type != value.Bool && text != "":
				domain = append(domain, scenario.Domain{Stream: stream, Index: i, Values: []value.Value{value.OfString(text)}})
			}
		}
	}
	return domain
}

// describeFault returns an error whose fix names the generated values to change.
func describeFault(fault *expr.Fault, s *scenario.Scenario) *source.Error {
	err := source.Errorf(fault.Pos, "%s", fault.FormatMessage(s.FormatInstant(fault.At)))
	const nextStep = "then record the rows with simulate run --update"
	readNames := listAttributesReadAt(s.App, fault.Pos)
	sent := slices.DeleteFunc(slices.Clone(s.Steps), func(step scenario.Step) bool { return step.At > fault.At })
	for _, step := range slices.Backward(sent) {
		rows := step.Sends[0]
		var inputValues []string
		for i, a := range rows.Stream.Attributes {
			if slices.Contains(readNames, a.Name) {
				inputValues = append(inputValues, fmt.Sprintf("%s.%s (%s)", rows.Stream.Name, a.Name, rows.Rows[0].FormatCellTOML(rows.Stream.Attributes, i)))
			}
		}
		if len(inputValues) > 0 {
			return err.WithFix("change %s in the step at %s, and in similar steps; %s", strings.Join(inputValues, " or "), s.FormatInstant(step.At), nextStep)
		}
	}
	if len(readNames) > 0 {
		return err.WithFix("change the inputs from which %s is derived; %s", strings.Join(readNames, " or "), nextStep)
	}
	return err.WithFix("change the worker, its vars or the inputs; %s", nextStep)
}

// listAttributesReadAt returns the names of the attributes that the call at pos reads.
func listAttributesReadAt(app *plan.App, pos source.Pos) []string {
	var names []string
	collectName := func(e *expr.Expr) {
		if ref, ok := e.Syntax.(*query.AttributeRef); ok && !slices.Contains(names, ref.Name.Text) {
			names = append(names, ref.Name.Text)
		}
	}
	for root := range app.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			if call, ok := e.Syntax.(*query.Call); ok && call.Pos == pos {
				e.VisitNodes(collectName)
			}
		})
	}
	return names
}
