package main

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// resultSet contains the numeric columns of each row that a program wrote.
type resultSet map[rowKey][]float64

type rowKey struct {
	stream, sensor string
	at             int64
}

func (r resultSet) addRow(stream string, at int64, cells []string) error {
	k := rowKey{stream: stream, at: at}
	if stream == sensorStream {
		k.sensor, cells = cells[0], cells[1:]
	}
	if _, exists := r[k]; exists {
		return fmt.Errorf("duplicate row for %v", k)
	}
	for _, cell := range cells {
		number, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			return err
		}
		r[k] = append(r[k], number)
	}
	return nil
}

func forEachLine(path string, read func(line string) error) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(text)) {
		if err := read(strings.TrimSpace(line)); err != nil {
			return fmt.Errorf("%s: %.200q: %w", path, line, err)
		}
	}
	return nil
}

func (r resultSet) readCSV(path, stream string) error {
	return forEachLine(path, func(line string) error {
		cells := strings.Split(line, ",")
		at, err := strconv.ParseInt(cells[0], 10, 64)
		if err != nil {
			return err
		}
		return r.addRow(stream, at, cells[1:])
	})
}

// readJSON reads rows that are objects (simulate) or arrays (the Siddhi adapter).
func (r resultSet) readJSON(path string) error {
	return forEachLine(path, func(line string) error {
		var record struct {
			Stream string         `json:"stream"`
			At     int64          `json:"at"`
			Row    jsontext.Value `json:"row"`
		}
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			return err
		}
		var cells []string
		decoder := jsontext.NewDecoder(bytes.NewBuffer(record.Row))
		for token, err := decoder.ReadToken(); err == nil && decoder.StackDepth() > 0; token, err = decoder.ReadToken() {
			// In an object, names are at odd token counts.
			if kind, tokenCount := decoder.StackIndex(1); tokenCount > 0 && (kind == jsontext.KindBeginArray || tokenCount%2 == 0) {
				cells = append(cells, token.String())
			}
		}
		return r.addRow(record.Stream, record.At, cells)
	})
}

func (r resultSet) filterRows(predicate func(rowKey, []float64) bool) resultSet {
	filtered := maps.Clone(r)
	maps.DeleteFunc(filtered, func(k rowKey, numbers []float64) bool { return !predicate(k, numbers) })
	return filtered
}

// peerTolerance allows for the peers' sums, which are rounded after each addition.
const peerTolerance = 1e-12

func isWithinTolerance(a, b float64) bool { return value.IsWithinTolerance(a, b, peerTolerance) }

func compareResults(simulateResults, peerResults resultSet) (rows int, err error) {
	for k, numbers := range simulateResults {
		if !slices.EqualFunc(numbers, peerResults[k], isWithinTolerance) {
			return 0, fmt.Errorf("row %v: expected %v, got %v", k, numbers, peerResults[k])
		}
	}
	switch {
	case len(peerResults) != len(simulateResults):
		return 0, fmt.Errorf("row count: expected %d, got %d", len(simulateResults), len(peerResults))
	case len(simulateResults) == 0:
		return 0, errors.New("there is no row to compare; raise --rows")
	default:
		return len(simulateResults), nil
	}
}
