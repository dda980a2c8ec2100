package report

import (
	"fmt"

	"github.com/windowsim/windowsim/conformance"
)

// OutcomeCounts counts outcomes.
type OutcomeCounts struct {
	Passed int `json:"passed"`
	// Failed includes Errors, so that a run with an invalid file never reports 0 failed.
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Errors  int `json:"errors"`
}

// AddOutcome counts one outcome.
func (t *OutcomeCounts) AddOutcome(outcome conformance.Outcome) {
	switch outcome {
	case conformance.Passed:
		t.Passed++
	case conformance.Skipped:
		t.Skipped++
	case conformance.Failed:
		t.Failed++
	case conformance.Errored:
		t.Failed++
		t.Errors++
	}
}

// String returns the last line of a run's report.
func (t OutcomeCounts) String() string {
	line := fmt.Sprintf("%d passed, %d failed", t.Passed, t.Failed)
	if t.Skipped > 0 {
		line += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	return line
}

// Summary is the end of a run's report.
type Summary struct {
	OutcomeCounts
	// RunError is set if the run fails although no scenario does, because none was checked.
	RunError string `json:"error,omitempty"`
}
