package conformance

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// MinDifferenceTolerance is the least tolerance between the floats of the two semantics.
// It exceeds the rounding error of Siddhi's running sums.
const MinDifferenceTolerance = 1e-9

// Difference is the first point at which Siddhi's rows differ from the documented rows, as plain data.
type Difference struct {
	At int64
	// Stream is nil if Siddhi hangs at At, or rejects the app.
	Stream *plan.Stream
	// IsTableContent is true if the rows are the content of a table, not emitted rows.
	IsTableContent bool
	// Documented and Siddhi are the first rows of Stream at At that have no equal in the other run. One can be nil.
	Documented, Siddhi value.Row
	// IsOrderOnly is true if both runs have the same rows. Documented and Siddhi are then the first pair whose order differs.
	IsOrderOnly bool
	// Fault is the hang, the rejection or the lost event that explains the difference, or nil.
	Fault *expr.Fault
	// Causes has the sets of variants that are responsible. Each set is minimal, and causes the difference with no other variant.
	// It is empty with [DifferenceOptions.SkipAttribution].
	Causes [][]semantics.Site
}

// ListSites returns the sites of all causes.
func (d *Difference) ListSites() []semantics.Site { return slices.Concat(d.Causes...) }

// ListDeviations returns the deviations of all causes, without duplicates.
func (d *Difference) ListDeviations() (deviations []*deviation.Deviation) {
	for _, site := range d.ListSites() {
		if !slices.Contains(deviations, site.Deviation) {
			deviations = append(deviations, site.Deviation)
		}
	}
	return deviations
}

// GetColumn returns the column of a timeline to which the rows belong.
func (d *Difference) GetColumn() Column {
	if d.IsTableContent {
		return Column{d.Stream, Content}
	}
	return Column{d.Stream, Output}
}

// IsDocumentedRow reports whether a row of a timeline equals d.Documented, at the same instant and in the same column.
func (d *Difference) IsDocumentedRow(column Column, at int64, row value.Row) bool {
	return at == d.At && column == d.GetColumn() && MatchRow(scenario.Row{Values: d.Documented}, row, d.Stream.Attributes, 0)
}

// DifferenceOptions configures [FindDifference].
type DifferenceOptions struct {
	// MaxEvents bounds the work of each run. 0 means input.DefaultMaxEvents.
	MaxEvents int64
	// Tolerance applies to floats if it exceeds MinDifferenceTolerance.
	Tolerance float64
	// AnyOrder ignores the order of the rows within an instant.
	AnyOrder bool
	// Tables, if set, yields each instant at whose end the content of a table is compared, in time order.
	// It is iterated more than once.
	Tables iter.Seq2[int64, *plan.Stream]
	// SkipAttribution leaves Difference.Causes empty, which saves several runs.
	SkipAttribution bool
}

// NewDifferenceOptions returns the options that compare what the scenario checks.
func NewDifferenceOptions(s *scenario.Scenario, maxEvents int64) DifferenceOptions {
	options := DifferenceOptions{MaxEvents: maxEvents, Tolerance: s.Tolerance, AnyOrder: s.AnyOrder}
	if !hasTableSteps(s) {
		return options
	}
	options.Tables = func(yield func(int64, *plan.Stream) bool) {
		cursor := s.NewFilteredCursor((*scenario.Step).ListsTables)
		for at := cursor.GetNextInstant(); at != window.Never; at = cursor.GetNextInstant() {
			for step := range cursor.IterateStepsAt(at) {
				for _, rows := range step.Tables {
					if !yield(at, rows.Stream) {
						return
					}
				}
			}
		}
	}
	return options
}

// FindDifference runs a job on the core under both semantics, and returns the first difference on a watched stream, or nil.
// It ignores job.Semantics.Mode. job.Semantics.IsDisabled switches off the accepted variants, and if no variant remains, nothing runs.
// An error or a fault that ends the documented run before any difference is returned as the error.
// Memory grows with the rows of one instant, not with the length of the run.
func FindDifference(ctx context.Context, job Job, options DifferenceOptions) (*Difference, error) {
	search := newDifferenceSearch(job, options)
	if search == nil {
		return nil, nil
	}
	return search.completeSearch(ctx, search.compareRuns(ctx, job.Semantics.IsDisabled, window.Never))
}

// differenceSearch is a job that has variants.
type differenceSearch struct {
	DifferenceOptions
	job   Job
	sites []semantics.Site
}

// newDifferenceSearch returns nil if the job selects no variant.
func newDifferenceSearch(job Job, options DifferenceOptions) *differenceSearch {
	var sites []semantics.Site
	isListed := map[semantics.Site]bool{}
	siddhi := semantics.Options{Mode: semantics.Siddhi, IsDisabled: job.Semantics.IsDisabled}
	for _, site := range sim.New(job.App, sim.Options{Semantics: siddhi, StampsOnArrival: job.StampsOnArrival}).ListVariantSites() {
		if !isListed[site] {
			isListed[site], sites = true, append(sites, site)
		}
	}
	if len(sites) == 0 {
		return nil
	}
	options.Tolerance = max(options.Tolerance, MinDifferenceTolerance)
	return &differenceSearch{options, job, sites}
}

// compareRuns runs both semantics until they differ, or until lastInstant has been compared.
func (s *differenceSearch) compareRuns(ctx context.Context, isDisabled func(semantics.Site) bool, lastInstant int64) *runComparer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := s.newRunComparer(Core{MaxEvents: s.MaxEvents}, isDisabled)
	c.lastInstant, c.stopDocumentedRun = lastInstant, cancel
	if err := c.Run(ctx, s.job, func(Emission) {}); !c.isFinished {
		c.err = err
	}
	return c
}

// completeSearch returns the result of the first comparison, with its causes.
func (s *differenceSearch) completeSearch(ctx context.Context, c *runComparer) (*Difference, error) {
	if _, isEndless := errors.AsType[*sim.EndlessError](c.err); isEndless && c.isFinished {
		// Only the Siddhi run never becomes idle, so its first periods after the last activity are compared.
		s.job.Until = extendByTwoPeriods(s.job.App, c.getLastActivity())
		c = s.compareRuns(ctx, s.job.Semantics.IsDisabled, window.Never)
	}
	if c.difference == nil {
		return nil, c.err
	}
	if !s.SkipAttribution {
		c.difference.Causes = s.findCauses(ctx, c.difference)
	}
	if c.difference.Fault == nil {
		c.difference.Fault = selectLostEvent(c.lostEvents, c.difference)
	}
	return c.difference, ctx.Err()
}

// findCauses removes one minimal cause at a time from the enabled variants, until the others no longer cause d.
func (s *differenceSearch) findCauses(ctx context.Context, d *Difference) (causes [][]semantics.Site) {
	isCausedBy := func(enabled []semantics.Site) bool {
		other := s.compareRuns(ctx, func(site semantics.Site) bool { return !slices.Contains(enabled, site) }, d.At).difference
		return other != nil && other.At == d.At && other.Stream == d.Stream
	}
	for remaining := s.sites; ; {
		cause := findMinimalSubset(remaining, isCausedBy)
		causes = append(causes, cause)
		remaining = slices.DeleteFunc(slices.Clone(remaining), func(site semantics.Site) bool { return slices.Contains(cause, site) })
		if len(remaining) == 0 || !isCausedBy(remaining) {
			return causes
		}
	}
}

// findMinimalSubset returns a nonempty subset of items that satisfies isSufficient, and from which no single item can be removed.
// items must satisfy it. It removes blocks of decreasing size, so a small subset needs O(log n) calls.
func findMinimalSubset[T any](items []T, isSufficient func([]T) bool) []T {
	for blockSize := (len(items) + 1) / 2; ; blockSize = (blockSize + 1) / 2 {
		previousCount := len(items)
		for start := 0; start < len(items); {
			candidate := slices.Concat(items[:start], items[min(start+blockSize, len(items)):])
			if len(candidate) > 0 && isSufficient(candidate) {
				items = candidate
			} else {
				start += blockSize
			}
		}
		if blockSize == 1 && len(items) == previousCount {
			return items
		}
	}
}

// selectLostEvent returns the latest fault that belongs to a cause of d, or to no deviation.
func selectLostEvent(lostEvents []*expr.Fault, d *Difference) *expr.Fault {
	deviations := d.ListDeviations()
	for _, fault := range slices.Backward(lostEvents) {
		if len(deviations) == 0 || fault.Deviation == nil || slices.Contains(deviations, fault.Deviation) {
			return fault
		}
	}
	return nil
}
