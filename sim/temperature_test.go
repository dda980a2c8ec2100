package sim_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/value"
)

const temperatureApp = `
CREATE STREAM Readings (sensorId string, temperature double);

INSERT INTO Overall
SELECT avg(temperature) AS mean, max(temperature) AS highest, count() AS n
FROM Readings WINDOW TUMBLING_TIME(1 min);

INSERT INTO PerSensor
SELECT sensorId, avg(temperature) AS mean, max(temperature) AS highest
FROM Readings WINDOW TUMBLING_TIME(30 sec, 0)
GROUP BY sensorId WHERE mean > 20.0;
`

type reading struct {
	sensor      string
	temperature float64
}

// readings holds values from 1,000 sensors. They are sent cyclically, one per millisecond.
var readings = func() *[1 << 16]reading {
	var sensors [1000]string
	for i := range sensors {
		sensors[i] = strconv.Itoa(1000 + i)
	}
	var sequence [1 << 16]reading
	random := rand.New(rand.NewPCG(1, 2))
	for i := range sequence {
		sequence[i] = reading{sensors[random.IntN(len(sensors))], float64(100+random.IntN(200)) / 10}
	}
	return &sequence
}()

// outputSummary is what the core and the loop must agree on.
type outputSummary struct {
	rows    int
	highest float64
}

// temperatureCore sends the readings through the Go API.
type temperatureCore struct {
	outputSummary
	run   *sim.Run
	input *plan.Stream
	row   value.Row
	now   int64
}

func newTemperatureCore(tb testing.TB, mode semantics.Mode) *temperatureCore {
	app := loadApp(tb, temperatureApp)
	c := &temperatureCore{input: app.FindStream("Readings"), row: make(value.Row, 2)}
	highest := map[*plan.Stream]int{app.FindStream("Overall"): 1, app.FindStream("PerSensor"): 2}
	c.run = sim.New(app, sim.Options{Semantics: semantics.Options{Mode: mode}, Watch: app.Requested, MaxEvents: input.Unlimited, Emit: func(_ int64, s *plan.Stream, row value.Row) {
		c.rows++
		c.highest += row[highest[s]].Float()
	}})
	return c
}

func (c *temperatureCore) sendEvents(tb testing.TB, n int) {
	for end := c.now + int64(n); c.now < end; c.now++ {
		r := &readings[uint16(c.now)]
		c.row[0], c.row[1] = value.OfString(r.sensor), value.OfDouble(r.temperature)
		if err := c.run.SendRow(c.now, c.input, c.row); err != nil {
			tb.Fatal(err)
		}
	}
}

type runningStatistics struct {
	sum, highest float64
	n            int
}

func (t *runningStatistics) addReading(temperature float64) {
	if t.n == 0 || temperature > t.highest {
		t.highest = temperature
	}
	t.sum += temperature
	t.n++
}

// runTemperatureLoop computes the same two queries in specialized Go code.
func runTemperatureLoop(n int) (d outputSummary) {
	var overall runningStatistics
	var sensors []runningStatistics
	indexes := map[string]int{}
	minuteEnd, halfEnd := 60_000, 30_000
	for now := range n {
		if now >= minuteEnd {
			d.rows++
			d.highest += overall.highest
			overall, minuteEnd = runningStatistics{}, minuteEnd+60_000
		}
		if now >= halfEnd {
			for _, t := range sensors {
				if t.sum/float64(t.n) > 20+1e-12 { // a plain sum can be off in its last bits
					d.rows++
					d.highest += t.highest
				}
			}
			clear(indexes)
			sensors, halfEnd = sensors[:0], halfEnd+30_000
		}
		r := &readings[uint16(now)]
		index, found := indexes[r.sensor]
		if !found {
			index, sensors = len(sensors), append(sensors, runningStatistics{})
			indexes[r.sensor] = index
		}
		overall.addReading(r.temperature)
		sensors[index].addReading(r.temperature)
	}
	return d
}

func TestTemperatureCoreAgreesWithTheLoop(t *testing.T) {
	core := newTemperatureCore(t, semantics.Documented)
	core.sendEvents(t, 130_000)
	if expected := runTemperatureLoop(130_000); core.outputSummary != expected || expected.rows < 1000 {
		t.Errorf("got %+v, expected %+v", core.outputSummary, expected)
	}
}

func BenchmarkTemperature(b *testing.B) {
	newBenchmark := func(mode semantics.Mode) func(*testing.B) {
		return func(b *testing.B) {
			core := newTemperatureCore(b, mode)
			core.sendEvents(b, 200_000)
			b.ReportAllocs()
			b.ResetTimer()
			core.sendEvents(b, b.N)
		}
	}
	b.Run("core", newBenchmark(semantics.Documented))
	b.Run("siddhi", newBenchmark(semantics.Siddhi))
	b.Run("loop", func(b *testing.B) {
		if d := runTemperatureLoop(b.N); d.rows < b.N/60_000-1 {
			b.Fatal("the loop gave too few rows")
		}
	})
}
