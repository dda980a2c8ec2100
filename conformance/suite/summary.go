package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/source"
)

// CaseStatus classifies an outcome against the known list.
type CaseStatus uint8

// The case statuses. Fixed and those after it fail the run.
const (
	Pass         CaseStatus = iota
	Skip                    // not listed, and allowed by AllowSkips
	Accepted                // a listed failure, skip or error
	Fixed                   // listed, and it passes
	RejectedSkip            // neither listed nor allowed
	Fail
	Error
	statusCount
)

func (s CaseStatus) String() string {
	return [...]string{"PASS", "SKIP", "KNOWN", "FIXED", "UNSUPPORTED", "FAIL", "ERROR"}[s]
}

// maxInitialErrorCount is the number of consecutive errors, starting at the first case, that aborts the run.
const maxInitialErrorCount = 10

// Summary aggregates results. Its zero value has no known failures.
type Summary struct {
	Known KnownList
	// AllowSkips accepts a skipped case that Known does not list.
	AllowSkips bool

	caseCount    int
	total        report.OutcomeCounts
	features     map[string]*featureCounts
	statusCounts [statusCount]int
}

type featureCounts struct {
	report.OutcomeCounts
	acceptedCount int
}

// AddResult counts r and returns its status.
func (s *Summary) AddResult(r Result) CaseStatus {
	if s.features == nil {
		s.features = map[string]*featureCounts{}
	}
	feature := cmp.Or(s.features[r.Case.Feature], &featureCounts{})
	s.features[r.Case.Feature] = feature
	feature.AddOutcome(r.Outcome)
	s.total.AddOutcome(r.Outcome)

	status := s.getStatus(r)
	s.caseCount++
	s.statusCounts[status]++
	if status == Accepted {
		feature.acceptedCount++
	}
	return status
}

func (s *Summary) getStatus(r Result) CaseStatus {
	entry, isListed := s.Known[r.Case.Name]
	switch {
	case r.Outcome == conformance.Skipped && isListed:
		return Accepted
	case r.Outcome == conformance.Skipped && s.AllowSkips:
		return Skip
	case r.Outcome == conformance.Skipped:
		return RejectedSkip
	case r.Outcome == conformance.Passed && isListed:
		return Fixed
	case r.Outcome == conformance.Passed:
		return Pass
	case isListed && !entry.isSkipOnly():
		return Accepted
	case r.Outcome == conformance.Failed:
		return Fail
	}
	return Error
}

// DescribeResult returns the reason for r's status, or "" for Pass.
func (s *Summary) DescribeResult(r Result) string {
	entry, isListed := s.Known[r.Case.Name]
	switch status := s.getStatus(r); {
	case status == Fixed:
		return "it passes now; remove it from " + entry.FileLine()
	case isListed && status >= Fail:
		return r.Reason + " (" + entry.FileLine() + " accepts only a skip)"
	}
	return r.Reason
}

// ShouldAbortRun reports whether there are at least maxInitialErrorCount results, and all have the status Error.
func (s *Summary) ShouldAbortRun() bool {
	return s.caseCount >= maxInitialErrorCount && s.statusCounts[Error] == s.caseCount
}

// GetOutcome returns the outcome of the run, and an error if the cause is not a single case's result.
func (s *Summary) GetOutcome() (conformance.Outcome, error) {
	switch {
	case s.ShouldAbortRun():
		return conformance.Errored, fmt.Errorf("run aborted: the first %d cases returned errors", maxInitialErrorCount)
	case s.statusCounts[Error] > 0:
		return conformance.Errored, nil
	case s.total.Skipped+s.total.Errors == s.caseCount:
		return conformance.Errored, errors.New("every case was unsupported or returned an error, so nothing was checked")
	case s.statusCounts[Fail]+s.statusCounts[Fixed]+s.statusCounts[RejectedSkip] > 0:
		return conformance.Failed, nil
	}
	return conformance.Passed, nil
}

// WriteTable writes one table row per window or feature, followed by the totals.
func (s *Summary) WriteTable(w io.Writer) error {
	header := []string{"Window or feature", "Passed", "Failed", "Skipped", "Known failures"}
	if s.Known == nil {
		header = header[:len(header)-1]
	}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(s.features)) { // window names are upper case, so they sort first
		f, row := s.features[name], []string{name}
		for _, count := range []int{f.Passed, f.Failed, f.Skipped, f.acceptedCount} {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row[:len(header)])
	}
	if err := report.WriteGrid(w, header, rows); err != nil {
		return err
	}
	var footer strings.Builder
	if s.Known != nil {
		fmt.Fprintf(&footer, "Against the known list: %d accepted, %d new, %d fixed\n",
			s.statusCounts[Accepted], s.statusCounts[Fail]+s.statusCounts[Error]+s.statusCounts[RejectedSkip], s.statusCounts[Fixed])
	}
	if count := s.statusCounts[RejectedSkip]; count > 0 {
		fmt.Fprintf(&footer, "The run fails on %s: list each in the --known file, or pass --allow-skips\n", source.FormatCount(count, "skipped case"))
	}
	_, err := fmt.Fprintln(w, footer.String()+s.total.String())
	return err
}
