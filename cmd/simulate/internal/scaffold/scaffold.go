// Package scaffold generates a first scenario for a worker: typical inputs, and the rows that it emits for them.
package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// Options configures GenerateScaffold.
type Options struct {
	// Vars contains the values that the user provided. Other variables of the worker get placeholders.
	Vars map[string]string
	// AppFile is the worker's path relative to the scenario's directory. If it is empty, the scenario embeds a copy.
	AppFile string
	// Semantics, if set, is the only semantics that runs, and the value of the scenario's key semantics.
	Semantics semantics.Mode
}

// Scaffold is a generated scenario file. It is deterministic for a given worker.
type Scaffold struct {
	Text []byte
	// Notes describes omitted streams and placeholder values. Text also contains them, as comments.
	Notes []string
	// Fault is set if every candidate timeline faults. Text then has no expectations.
	Fault *source.Error
	// Difference is set if Siddhi's rows differ from the documented rows, which Text expects.
	// The choice of the timeline ignores differences, because preferring one without any would hide a deviation.
	Difference *report.Failure
}

// GenerateScaffold generates timelines for a worker, and records the one that exercises the most of it.
func GenerateScaffold(ctx context.Context, app *source.File, options Options) (*Scaffold, error) {
	w, err := loadWorker(app.GetFullExcerpt(), options.Vars)
	if err != nil {
		return nil, err
	}
	name, base := filepath.Base(app.Name), w.newEmptyScenario(app)
	base.AppFile, base.Semantics = options.AppFile, options.Semantics
	best, err := findBestCandidate(ctx, base, nil)
	if err == nil && (best.err != nil || best.hasEdgeCases) {
		if domain := findSafeDomain(ctx, base); domain != nil {
			best, err = findBestCandidate(ctx, base, domain)
		}
	}
	if err != nil {
		return nil, err
	}
	best = addTimestamps(ctx, best)
	result := &Scaffold{Notes: w.notes}
	fault, faulted := errors.AsType[*expr.Fault](best.err)
	switch _, exceedsEventLimit := errors.AsType[*sim.EventLimitError](best.err); {
	case faulted:
		result.Fault = describeFault(fault, best.Scenario)
	case exceedsEventLimit:
		return nil, source.Errorf(app.GetPosition(0), "on every generated timeline, %v", best.err).
			WithFix("write a scenario with an early until, and record it with simulate run --update")
	case best.err != nil:
		return nil, best.err
	default:
		best.Steps = generate.AddExpectations(best.Steps, best.rows)
		result.Notes = append(result.Notes, best.describeEmptyOutputs()...)
		if result.Difference, err = findDifference(ctx, best.Scenario); err != nil {
			return nil, err
		}
	}
	if options.AppFile == "" {
		result.Notes = append(result.Notes, fmt.Sprintf(
			"app is a copy of %s. To test that file itself, put its path in app_file instead, as init --out FILE does.", name))
	}
	result.Text, err = result.formatScenario(best.Scenario)
	return result, err
}

// findDifference compares the two semantics, unless s selects one.
func findDifference(ctx context.Context, s *scenario.Scenario) (*report.Failure, error) {
	if s.Semantics != semantics.Unset {
		return nil, nil
	}
	difference, err := conformance.FindDifference(ctx, conformance.NewJob(s), conformance.NewDifferenceOptions(s, 0))
	if difference == nil || err != nil {
		return nil, err
	}
	return new(report.DescribeDifference(difference, s)), nil
}

const (
	recordedHeader = `# The inputs are generated, and the expected rows are the worker's current output for them: review them.
# After a change to the inputs or the worker, "simulate run --update" records the rows again.
`
	faultHeader = `# The inputs are generated, and they make the worker fault: "simulate run" shows where.
# After you fix that, "simulate run --update" records the rows that it emits.
`
)

func (s *Scaffold) formatScenario(generated *scenario.Scenario) ([]byte, error) {
	var text bytes.Buffer
	if s.Fault == nil {
		text.WriteString(recordedHeader)
	} else {
		text.WriteString(faultHeader)
	}
	writeComment := func(line string) { fmt.Fprintln(&text, "#", source.EscapeUnprintable(line)) }
	if s.Difference != nil {
		writeComment(`Siddhi's rows differ from these documented rows, so the scenario fails: "simulate run" shows where.`)
	}
	for _, note := range s.Notes {
		writeComment(note)
	}
	text.WriteString("#\n")
	writeLegend := func(key string, streams []*plan.Stream) {
		for _, stream := range streams {
			writeComment(fmt.Sprintf("  %s.%s %s", key, stream.Name, stream.Attributes))
		}
	}
	writeLegend("send", generate.ListInputStreams(generated.App))
	writeLegend("expect", generated.Check)
	text.WriteString("\n")
	err := scenario.Write(&text, generated)
	return text.Bytes(), err
}

func (c *candidate) describeEmptyOutputs() []string {
	var emptyNames []string
	instants := c.groupInstantsByStream()
	for _, stream := range c.Check {
		if len(instants[stream]) == 0 {
			emptyNames = append(emptyNames, stream.Name)
		}
	}
	if len(emptyNames) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(`These inputs produce no row on %s; "simulate explain" shows where they are dropped.`, strings.Join(emptyNames, ", "))}
}
