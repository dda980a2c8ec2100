package lint

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Suite merges the reports of several scenarios, which may share apps. The zero Suite is empty.
type Suite struct {
	findings       []Finding
	findingIndexes map[findingKey]int // indexes into findings
	apps           []*Report          // one per app, with the merged coverage of its scenarios
	byApp          map[appKey]*Report
}

type findingKey struct{ name, position, message string }

// appKey identifies an app by the hash of its source and by its query count, which vars can change.
type appKey struct {
	sourceHash [sha256.Size]byte
	queryCount int
}

// AddReport merges report into the suite.
func (s *Suite) AddReport(report *Report) {
	if s.findingIndexes == nil {
		s.findingIndexes, s.byApp = map[findingKey]int{}, map[appKey]*Report{}
	}
	for _, f := range report.Findings {
		key := findingKey{f.Name, f.Pos.String(), f.Message}
		if i, isDuplicate := s.findingIndexes[key]; isDuplicate {
			s.findings[i].Scenarios = append(s.findings[i].Scenarios, report.file)
		} else {
			s.findingIndexes[key], s.findings = len(s.findings), append(s.findings, f)
		}
	}
	key := appKey{report.appHash, len(report.queries)}
	if s.byApp[key] == nil {
		s.byApp[key] = &Report{file: report.file, queries: slices.Clone(report.queries)}
		s.apps = append(s.apps, s.byApp[key])
	}
	for i, q := range report.queries {
		merged := &s.byApp[key].queries[i]
		merged.isReachable = merged.isReachable || q.isReachable
		if q.isCovered {
			*merged = queryCoverage{isCovered: true} // clears pos, which would keep the file in memory
		}
	}
}

// ListFindings returns each finding once, followed by the queries that emit in none of their app's scenarios.
func (s *Suite) ListFindings() []Finding {
	findings := slices.Clone(s.findings)
	for _, app := range s.apps {
		for _, q := range app.queries {
			if !q.isCovered {
				findings = append(findings, q.newFinding(app.file))
			}
		}
	}
	return findings
}

func (c queryCoverage) newFinding(file string) Finding {
	f := Finding{Name: silentQuery, Pos: c.pos, Scenarios: []string{file}}
	if c.isReachable {
		f.Message = fmt.Sprintf("no scenario makes this query emit, so its output to %s is untested", c.target)
		f.Fix = "send an input that makes it emit; simulate explain shows where the current inputs are dropped"
	} else {
		f.Message = fmt.Sprintf("no scenario runs this query, so its output to %s is untested", c.target)
		f.Fix = "add a scenario that checks a downstream stream, and lint them together; if the query is unsupported, test it on a real engine"
	}
	return f
}
