// Package simtest runs scenarios, and the conformance suite, from go test.
package simtest

import (
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// Run checks each scenario in the files, directories and Markdown pages of paths as a subtest, on the built-in core.
// A subtest's name is its file's path relative to the directory, without the extension. The test fails if there is no scenario.
func Run(t *testing.T, paths ...string) {
	t.Helper()
	RunOn(t, conformance.Core{}, paths...)
}

// Options configures [Options.RunOn] and [Options.Conform].
type Options struct {
	// AllowSkips skips a subtest that the engine does not support instead of failing it.
	// The test still fails if every subtest is skipped.
	AllowSkips bool
	// Semantics is that of [conformance.Options], for [Options.RunOn].
	Semantics semantics.Mode
}

const allowSkipsOption = "simtest.Options{AllowSkips: true}"

// RunOn is [Run] on any engine. A scenario that the engine does not support fails.
func RunOn(t *testing.T, engine conformance.Engine, paths ...string) {
	t.Helper()
	Options{}.RunOn(t, engine, paths...)
}

// RunOn is the function [RunOn] with options.
func (o Options) RunOn(t *testing.T, engine conformance.Engine, paths ...string) {
	t.Helper()
	r := subtestRunner{t: t}
	for _, file := range discovery.FindFiles(paths) {
		for s, err := range file.IterateScenarios(scenario.Options{}) {
			name := file.Label
			if err == nil && file.IsPage() {
				name += "/" + s.Name
			}
			r.runSubtest(name, func(t *testing.T) (conformance.Outcome, string) {
				if err != nil {
					return conformance.Errored, source.FormatError(err)
				}
				v := conformance.Check(t.Context(), engine, s, conformance.Options{Timeline: conformance.CutTimeline, Semantics: o.Semantics})
				if !o.AllowSkips {
					v.RejectSkip(allowSkipsOption)
				}
				return v.Outcome, formatFailure(v)
			})
		}
	}
	r.assertSubtestsRan()
}

// formatFailure returns the text report of v, or "" if v is nil or passed.
func formatFailure(v *conformance.Verdict) string {
	var out strings.Builder
	if v != nil && v.Outcome != conformance.Passed {
		_ = report.Text(&out, v, report.Options{}) // a strings.Builder never returns an error
	}
	return out.String()
}

// subtestRunner converts outcomes to subtest results.
type subtestRunner struct {
	t                          *testing.T
	subtestCount, skippedCount int
}

func (r *subtestRunner) runSubtest(name string, evaluate func(*testing.T) (outcome conformance.Outcome, reason string)) {
	r.t.Helper()
	r.subtestCount++
	r.t.Run(name, func(t *testing.T) {
		t.Helper()
		switch outcome, reason := evaluate(t); outcome {
		case conformance.Passed:
		case conformance.Skipped:
			r.skippedCount++
			t.Skip(reason)
		default:
			t.Error("\n" + reason)
		}
	})
}

func (r *subtestRunner) assertSubtestsRan() {
	r.t.Helper()
	if r.subtestCount == 0 {
		r.t.Error("no scenario found")
	} else if r.skippedCount == r.subtestCount {
		r.t.Error("every subtest is unsupported by the engine, so nothing was checked")
	}
}
