package main

import "testing"

func TestCompareResultsChecksEveryRow(t *testing.T) {
	first, second := rowKey{overallStream, "", 1}, rowKey{overallStream, "", 2}
	simulateResults := resultSet{first: {21.5, 3}}
	if rows, err := compareResults(simulateResults, resultSet{first: {21.5 + 1e-12, 3}}); rows != 1 || err != nil {
		t.Errorf("equal results: expected 1 row and no error, got %d and %v", rows, err)
	}
	for name, peerResults := range map[string]resultSet{
		"another number":  {first: {21.6, 3}},
		"another instant": {second: {21.5, 3}},
		"an extra row":    {first: {21.5, 3}, second: {1, 1}},
		"no row":          {},
	} {
		if _, err := compareResults(simulateResults, peerResults); err == nil {
			t.Errorf("%s: expected an error, got nil", name)
		}
	}
	if _, err := compareResults(resultSet{}, resultSet{}); err == nil {
		t.Error("empty results: expected an error, got nil")
	}
}
