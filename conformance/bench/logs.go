package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/windowsim/windowsim/sim/semantics"
)

const (
	inputStream   = "TemperatureStream"
	overallStream = "OverallTemperatureStream"
	sensorStream  = "SensorIdTemperatureStream"

	// firstInstant is 2026-01-02T09:00:10Z.
	firstInstant int64   = 1767344410000
	threshold    float64 = 20
)

// temperatureApp is in classic syntax, which Siddhi also accepts.
const temperatureApp = `define stream TemperatureStream (sensorId string, temperature double);

from TemperatureStream#window.timeBatch(1 min)
select avg(temperature) as avgTemperature, max(temperature) as maxTemperature, count() as numberOfEvents
insert into OverallTemperatureStream;

from TemperatureStream#window.timeBatch(30 sec, 0)
select sensorId, avg(temperature) as avgTemperature, max(temperature) as maxTemperature
group by sensorId having avgTemperature > 20.0
insert into SensorIdTemperatureStream;
`

// duckDBQueries minimizes DuckDB's work: it reads the log once, has the types and the first instant as constants, and sorts nothing.
const duckDBQueries = `CREATE TEMP TABLE readings AS FROM read_csv('log.csv', header = true, auto_detect = false,
  columns = {time: 'BIGINT', sensorId: 'VARCHAR', temperature: 'DOUBLE'});
COPY (SELECT (time - %[1]d) // 60000 * 60000 + 60000 + %[1]d, avg(temperature), max(temperature), count(*)
  FROM readings GROUP BY 1) TO 'overall.csv' (HEADER false);
COPY (SELECT time // 30000 * 30000 + 30000, sensorId, avg(temperature), max(temperature)
  FROM readings GROUP BY 1, 2 HAVING avg(temperature) > 20.0) TO 'sensors.csv' (HEADER false);`

func (b *bench) writeLog(rows int) error {
	file, err := os.Create(b.getPath("log.csv"))
	if err != nil {
		return err
	}
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 0))
	fmt.Fprintln(w, "time,sensorId,temperature")
	for i := range int64(rows) {
		tenths := 100 + random.IntN(200)
		fmt.Fprintf(w, "%d,%d,%d.%d\n", firstInstant+i*b.Gap, 1001+random.IntN(b.Sensors), tenths/10, tenths%10)
	}
	return cmp.Or(w.Flush(), file.Sync(), file.Close(), b.writeFile("app.siddhi", temperatureApp))
}

func (b *bench) newReplayProgram(mode semantics.Mode) *program {
	return b.newSimulateProgram("replay", "app.siddhi", "--input", inputStream+"=log.csv", "--semantics", string(mode))
}

func (b *bench) measureLargeLog() error {
	if b.LargeRows <= 0 {
		return nil
	}
	if err := b.writeLog(b.LargeRows); err != nil {
		return err
	}
	return b.measurePrograms(fmt.Sprintf("a log of %d rows, once", b.LargeRows), 1, b.newReplayProgram(semantics.Siddhi))
}

func (b *bench) measureLog() error {
	if err := b.writeLog(b.Rows); err != nil {
		return err
	}
	findDuckDB := func() *program {
		return b.findPeer("DuckDB", "--duckdb", b.Duckdb, []string{"--version"}, "-c", fmt.Sprintf(duckDBQueries, firstInstant))
	}
	siddhi := b.findPeer("Siddhi", "--siddhi", b.Siddhi, nil, "replay", "app.siddhi", inputStream, "log.csv")
	if err := b.measureReplay(semantics.Siddhi, b.checkSiddhi, siddhi, findDuckDB()); err != nil {
		return err
	}
	return b.measureReplay(semantics.Documented, b.checkDuckDB, findDuckDB())
}

// measureReplay times one semantics against peers. The first peer must have the same rows, which checkRows verifies.
func (b *bench) measureReplay(mode semantics.Mode, checkRows func(resultSet) error, peers ...*program) error {
	title := fmt.Sprintf("a log of %d rows, %s semantics", b.Rows, mode)
	if err := b.measurePrograms(title, b.Runs, append([]*program{b.newReplayProgram(mode)}, peers...)...); err != nil || peers[0] == nil {
		return err
	}
	simulateResults := resultSet{}
	if err := simulateResults.readJSON(b.getPath("simulate.out")); err != nil {
		return err
	}
	return checkRows(simulateResults)
}

func (b *bench) checkDuckDB(simulateResults resultSet) error {
	peerResults := resultSet{}
	if err := cmp.Or(peerResults.readCSV(b.getPath("overall.csv"), overallStream), peerResults.readCSV(b.getPath("sensors.csv"), sensorStream)); err != nil {
		return err
	}
	// For an average equal to the threshold, the order of summation determines the result of HAVING.
	return b.checkAgreement("DuckDB", "rows, apart from averages on the threshold", simulateResults, peerResults, func(k rowKey, numbers []float64) bool {
		return k.stream == overallStream || !isWithinTolerance(numbers[0], threshold)
	})
}

// checkSiddhi excludes the last batch, which Siddhi does not emit.
func (b *bench) checkSiddhi(simulateResults resultSet) error {
	peerResults := resultSet{}
	if err := peerResults.readJSON(b.getPath("Siddhi.out")); err != nil {
		return err
	}
	last := firstInstant + int64(b.Rows-1)*b.Gap
	return b.checkAgreement("Siddhi", "rows", simulateResults, peerResults, func(k rowKey, _ []float64) bool { return k.at <= last })
}

func (b *bench) checkAgreement(peer, description string, simulateResults, peerResults resultSet, predicate func(rowKey, []float64) bool) error {
	rows, err := compareResults(simulateResults.filterRows(predicate), peerResults.filterRows(predicate))
	if err != nil {
		return fmt.Errorf("simulate and %s disagree: %w", peer, err)
	}
	b.table.addNote("%s agrees on all %d %s.", peer, rows, description)
	return nil
}
