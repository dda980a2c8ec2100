package lint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// Options configures [Check] and [CheckWorker].
type Options struct {
	// MaxEvents bounds each run. 0 means the default limits.
	MaxEvents int64
	// Semantics selects the run that yields the general findings. The default is the documented semantics.
	Semantics semantics.Mode
	// Accept lists finding names to suppress, in addition to those of the scenario.
	Accept []string
	// TimelineCount is the number of timelines to generate. 0 means DefaultTimelineCount, or fewer if timers fire very often.
	TimelineCount int
	Seed          uint64
}

func (o Options) isAccepted(sc *scenario.Scenario, name string) bool {
	return slices.Contains(o.Accept, name) || slices.ContainsFunc(sc.Accept, func(a scenario.Accepted) bool { return a.Name == name })
}

// Report is the lint result of one scenario.
type Report struct {
	// Findings is sorted by position, and excludes the findings that the scenario accepts.
	Findings []Finding
	// Err is an input error or an exceeded limit. Findings then covers only the part of the run before the error.
	Err error
	// Notes names the parts of a worker that were not linted.
	Notes []string

	file    string
	appHash [sha256.Size]byte
	queries []queryCoverage
}

// queryCoverage records whether scenarios exercise one query.
type queryCoverage struct {
	pos                    source.Pos
	target                 string
	isReachable, isCovered bool // isCovered: it emits, or silent-query is accepted, or the run ended early
}

// CheckWorker returns the findings that need no timeline. sc has a worker and no steps.
func CheckWorker(ctx context.Context, sc *scenario.Scenario, options Options) *Report {
	return newReport(ctx, analyzeApp(sc), options, nil)
}

func newReport(ctx context.Context, analysis *appAnalysis, options Options, runFindings []Finding) *Report {
	sc := analysis.scenario
	findings := slices.Concat(searchDeviations(ctx, analysis, options), analysis.listStaticFindings(), runFindings)
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return options.isAccepted(sc, f.Name) })
	sortByPosition(findings)
	for i := range findings {
		findings[i].Scenarios = []string{sc.Pos.File.Name}
	}
	return &Report{Findings: findings, file: sc.Pos.File.Name, appHash: sha256.Sum256([]byte(sc.AppText.Text))}
}

// Check runs sc and returns its findings, except silent-query, which [Suite] reports. It ignores the verdict's outcome.
func Check(ctx context.Context, sc *scenario.Scenario, options Options) *Report {
	if err := CheckAccept(sc); err != nil {
		return &Report{Err: err}
	}
	analysis := analyzeApp(sc)
	w := newRunAnalyzer(analysis)
	verdict := conformance.Check(ctx, conformance.Core{MaxEvents: options.MaxEvents, Tracer: w}, sc, conformance.Options{
		MaxEvents: options.MaxEvents, SkipValidation: true, Semantics: cmp.Or(options.Semantics, semantics.Documented),
	})
	findings := w.listFindings()
	if fault := verdict.Fault; fault != nil {
		findings = append(findings, Finding{
			Name: "fault", Pos: fault.Pos, Message: fault.FormatMessage(sc.FormatInstant(fault.At)),
			Fix: "guard the call, or change the input; the run ends here, so later events are not linted",
		})
	}
	result := newReport(ctx, analysis, options, findings)
	result.Err = verdict.Err

	isExempt := options.isAccepted(sc, silentQuery) || verdict.Err != nil || verdict.Fault != nil
	emits := make(map[*query.Query]bool, len(sc.App.Queries))
	for _, q := range sc.App.Queries {
		emits[q.Syntax] = w.hasEmitted[q.ID]
	}
	for _, q := range sc.App.Syntax.ListQueries() {
		if q.Action.Kind == query.Return {
			continue
		}
		emitted, isReachable := emits[q]
		result.queries = append(result.queries, queryCoverage{pos: q.Pos, target: q.Action.Target.Text, isReachable: isReachable, isCovered: emitted || isExempt})
	}
	return result
}
