package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/semantics"
)

type outcome string

const (
	agrees              outcome = "agree, with rows"
	agreesWithoutRows   outcome = "agree, with no row"
	agreesOnRejection   outcome = "agree that Siddhi rejects the app"
	agreesUpToHashOrder outcome = "agree, except for hash order"
	followsHashOrder    outcome = "differ after an instant with hash order"
	predictsHang        outcome = "not compared: a hang is predicted"
	exceedsLimit        outcome = "not compared: past the event limit"
	unsupported         outcome = "not compared: the adapter does not support it"
	differs             outcome = "DIFFER"
)

// maxEvents keeps a generated cycle or cross join from occupying the real engine.
const maxEvents = 20_000

// emittedRow is a row in a form that both engines share. Floats are compared bit for bit.
type emittedRow struct {
	At   int64
	Text string
}

type runResult struct {
	Rows          []emittedRow
	Error         string
	IsUnsupported bool
}

type comparison struct {
	outcome             outcome
	simulated, observed runResult
}

func runJob(engine conformance.Engine, job conformance.Job) (result runResult, err error) {
	err = engine.Run(context.Background(), job, func(e conformance.Emission) {
		result.Rows = append(result.Rows, emittedRow{e.At, e.Stream.Name + e.Row.String()})
	})
	// Only the order within one stream is specified.
	getStreamName := func(row emittedRow) string { return row.Text[:strings.IndexByte(row.Text, '[')] }
	slices.SortStableFunc(result.Rows, func(a, b emittedRow) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(getStreamName(a), getStreamName(b)))
	})
	if err != nil {
		result.Error, result.IsUnsupported = err.Error(), errors.Is(err, conformance.ErrUnsupported)
	}
	return result, err
}

func compareCase(c *testCase, engine *realEngine) (result comparison) {
	var hashOrderInstants []int64
	job := c.newJob()
	job.Semantics = semantics.Options{Mode: semantics.Siddhi, OnHashOrder: func(at int64) { hashOrderInstants = append(hashOrderInstants, at) }}
	simulated, err := runJob(conformance.Core{MaxEvents: maxEvents}, job)
	fault, isFault := errors.AsType[*expr.Fault](err)
	switch {
	case isFault && fault.Effect == expr.Hangs:
		return comparison{outcome: predictsHang}
	case err != nil && !isFault:
		return comparison{outcome: exceedsLimit}
	}
	observed := engine.runCase(c)
	result = comparison{outcome: differs, simulated: simulated, observed: observed}
	switch isRejected := isFault && fault.Effect == expr.RejectsApp; {
	case observed.IsUnsupported:
		result.outcome = unsupported
	case isRejected && observed.Error != "":
		result.outcome = agreesOnRejection
	case !isRejected && observed.Error == "":
		result.outcome = compareRows(simulated.Rows, observed.Rows, hashOrderInstants)
	}
	return result
}

func compareRows(simulated, observed []emittedRow, hashOrderInstants []int64) outcome {
	switch {
	case len(simulated)+len(observed) == 0:
		return agreesWithoutRows
	case slices.Equal(simulated, observed):
		return agrees
	}
	sortHashedInstants := func(rows []emittedRow) []emittedRow {
		return slices.SortedStableFunc(slices.Values(rows), func(a, b emittedRow) int {
			if a.At == b.At && slices.Contains(hashOrderInstants, a.At) {
				return cmp.Compare(a.Text, b.Text)
			}
			return cmp.Compare(a.At, b.At)
		})
	}
	simulated, observed = sortHashedInstants(simulated), sortHashedInstants(observed)
	if slices.Equal(simulated, observed) {
		return agreesUpToHashOrder
	}
	if len(hashOrderInstants) > 0 && hashOrderInstants[0] <= findFirstDifference(simulated, observed) {
		return followsHashOrder
	}
	return differs
}

// findFirstDifference returns the earliest instant at which two unequal lists differ.
func findFirstDifference(a, b []emittedRow) int64 {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0:
		return b[0].At
	case len(b) == 0:
		return a[0].At
	}
	return min(a[0].At, b[0].At)
}

// shrinkTimeline removes sends, and rows of batches, while the case still differs.
func shrinkTimeline(c *testCase, engine *realEngine) {
	trySends := func(sends []timedSend) bool {
		previous := c.sends
		if c.sends = sends; compareCase(c, engine).outcome == differs {
			return true
		}
		c.sends = previous
		return false
	}
	for i := len(c.sends) - 1; i >= 0; i-- {
		if trySends(slices.Delete(slices.Clone(c.sends), i, i+1)) {
			continue
		}
		for j := len(c.sends[i].rows) - 1; j >= 0 && len(c.sends[i].rows) > 1; j-- {
			sends := slices.Clone(c.sends)
			sends[i].rows = slices.Delete(slices.Clone(sends[i].rows), j, j+1)
			trySends(sends)
		}
	}
}

func formatDifference(c *testCase, result comparison) string {
	formatResult := func(run runResult) string {
		const maxRowCount = 30
		var parts []string
		for _, row := range run.Rows[:min(len(run.Rows), maxRowCount)] {
			parts = append(parts, fmt.Sprint(row.At, " ", row.Text))
		}
		return strings.Join(append(parts, run.Error), "; ")
	}
	return fmt.Sprintf("seed %d\n%s%s\nsimulated: %s\nSiddhi:    %s\n",
		c.seed, strings.TrimPrefix(c.appText, streamDefinitions), c.formatTimeline(), formatResult(result.simulated), formatResult(result.observed))
}
