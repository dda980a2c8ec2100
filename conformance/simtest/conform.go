package simtest

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/property"
	"github.com/windowsim/windowsim/conformance/suite"
	"github.com/windowsim/windowsim/sim/source"
)

// Conform runs the cases of simulate conform on engine, with one subtest per scenario and property.
// A subtest listed in known is skipped while it fails or is unsupported, and fails once it passes.
// Any other subtest that the engine does not support fails.
func Conform(t *testing.T, engine conformance.Engine, known ...string) {
	t.Helper()
	Options{}.Conform(t, engine, known...)
}

// Conform is the function [Conform] with options.
func (o Options) Conform(t *testing.T, engine conformance.Engine, known ...string) {
	t.Helper()
	accepted, err := suite.ReadKnownList(source.NewFile("known", strings.Join(known, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	r, summary := subtestRunner{t: t}, suite.Summary{Known: accepted, AllowSkips: o.AllowSkips}
	for _, c := range suite.ListCases() {
		r.runSubtest(c.Name, func(t *testing.T) (conformance.Outcome, string) {
			result := c.Check(t.Context(), engine, property.Options{Seed: 1})
			switch summary.AddResult(result) {
			case suite.Accepted:
				return conformance.Skipped, "a known failure: " + result.Reason
			case suite.Fixed:
				return conformance.Failed, "this is listed as a known failure, but it passes"
			case suite.RejectedSkip:
				return conformance.Failed, result.Reason + "; list the case in known, or use " + allowSkipsOption
			case suite.Fail:
				return result.Outcome, summary.DescribeResult(result) + "\n" + formatFailure(result.Evidence)
			}
			return result.Outcome, result.Reason
		})
	}
	r.assertSubtestsRan()
}
