package aggregate_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

var driftEvents = flag.Int("drift", 100_000, "how many events slide through the window in TestNoDriftOverManyEvents")

// aggregateAfterExpiry returns the aggregate of last, after expired has been added and removed.
func aggregateAfterExpiry(name string, expired, last []float64) value.Value {
	accumulator := aggregate.Lookup(name).New(value.Double, true)
	for _, f := range append(expired, last...) {
		accumulator.Add(value.OfDouble(f))
	}
	for _, f := range expired {
		accumulator.Remove(value.OfDouble(f))
	}
	return accumulator.GetResult()
}

func TestRemovedValuesDoNotAffectResult(t *testing.T) {
	inf, huge := math.Inf(1), math.MaxFloat64
	for _, c := range []struct {
		name          string
		expired, last []float64
		expected      float64
	}{
		{"sum", []float64{1e16}, []float64{1, 1, 1}, 3},
		{"sum", []float64{1e300, 1e150, 1e-300}, []float64{0.1}, 0.1},
		{"sum", []float64{math.NaN(), inf, -inf}, []float64{1, 2}, 3},
		{"sum", []float64{huge, huge}, []float64{1}, 1},
		{"sum", nil, []float64{1, inf}, inf},
		{"sum", nil, []float64{inf, -inf}, math.NaN()},
		{"avg", []float64{1e18}, []float64{1, 2}, 1.5},
		{"avg", nil, []float64{huge, huge}, huge},
		{"stdDev", []float64{1e18, math.NaN()}, []float64{0.1, 0.1, 0.1}, 0},
		{"stdDev", nil, []float64{1e15 + 1, 1e15 + 3}, 1},
		{"stdDev", nil, []float64{-huge, huge}, huge},
		{"stdDev", nil, []float64{1, inf}, math.NaN()},
		{"max", []float64{math.NaN(), 7}, []float64{5, 1}, 5},
		{"min", nil, []float64{0, math.Copysign(0, -1), math.NaN()}, math.Copysign(0, -1)},
		{"maxForever", []float64{7}, []float64{5}, 7},
	} {
		if got := aggregateAfterExpiry(c.name, c.expired, c.last); !value.Equal(got, value.OfDouble(c.expected)) {
			t.Errorf("%s of %v after %v: got %v, expected %v", c.name, c.last, c.expired, got, c.expected)
		}
	}
}

// TestNoDriftOverManyEvents is worth running with -drift 10000000.
func TestNoDriftOverManyEvents(t *testing.T) {
	for _, name := range []string{"sum", "avg", "stdDev"} {
		random := rand.New(rand.NewPCG(1, 2))
		accumulator, held := aggregate.Lookup(name).New(value.Double, true), make([]value.Value, 1000)
		for i := range *driftEvents {
			scale := 1.0
			if i < *driftEvents-len(held) {
				scale = math.Pow10(random.IntN(36) - 18)
			}
			oldest := &held[i%len(held)]
			accumulator.Remove(*oldest)
			*oldest = value.OfDouble(random.NormFloat64() * scale)
			accumulator.Add(*oldest)
		}
		fresh := new(model)
		for _, v := range held {
			fresh.updateCount(v, 1)
		}
		if got, expected := accumulator.GetResult(), fresh.computeResult(name, value.Double); !areResultsEqual(name, got, expected) {
			t.Errorf("%s: got %v, expected %v", name, got, expected)
		}
	}
}

func TestNegativeCountIsNotInitial(t *testing.T) {
	for _, name := range []string{"distinctCount", "sum", "avg", "stdDev", "min", "max"} {
		accumulator := aggregate.Lookup(name).New(value.Double, true)
		accumulator.Add(value.OfDouble(1))
		accumulator.Remove(value.OfDouble(2))
		if accumulator.IsInitial() {
			t.Errorf("%s is idle while it holds 1.0 and owes 2.0", name)
		}
		accumulator.Add(value.OfDouble(2))
		accumulator.Remove(value.OfDouble(1))
		if !accumulator.IsInitial() {
			t.Errorf("%s is not idle once all is settled", name)
		}
	}
}

// generateReadings returns typical sensor values.
func generateReadings(n int) []value.Value {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]value.Value, n)
	for i := range values {
		values[i] = value.OfDouble(float64(random.IntN(100*n)) / 100)
	}
	return values
}

// newSlideFunction returns a function that slides a window of size values by one. If shuffled, removal is out of order.
func newSlideFunction(name string, size int, shuffled bool) func() value.Value {
	values, leaving := generateReadings(size), rand.New(rand.NewPCG(5, 6)).Perm(size)
	accumulator := aggregate.Lookup(name).New(value.Double, true)
	for i, v := range values {
		accumulator.Add(v)
		if !shuffled {
			leaving[i] = i
		}
	}
	next := 0
	return func() value.Value {
		v := values[leaving[next]]
		next = (next + 1) % size
		accumulator.Remove(v)
		accumulator.Add(v)
		return accumulator.GetResult()
	}
}

func TestSlidingAllocatesNothing(t *testing.T) {
	for _, name := range []string{"count", "sum", "avg", "min", "max", "maxForever"} {
		slide := newSlideFunction(name, 100, false)
		round := func() {
			for range 1000 {
				slide()
			}
		}
		if n := testing.AllocsPerRun(3, round); n > 0 {
			t.Errorf("%s: %v allocations in 1,000 events", name, n)
		}
	}
}

func BenchmarkSliding(b *testing.B) {
	for _, name := range []string{"sum", "avg", "stdDev", "distinctCount", "max"} {
		for _, size := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) { runSteps(b, newSlideFunction(name, size, false)) })
		}
	}
}

func BenchmarkMaxOutOfOrder(b *testing.B) {
	for _, size := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { runSteps(b, newSlideFunction("max", size, true)) })
	}
}

func BenchmarkAdd(b *testing.B) {
	values := generateReadings(1024)
	for _, name := range []string{"count", "sum", "stdDev", "max"} {
		b.Run(name, func(b *testing.B) {
			accumulator := aggregate.Lookup(name).New(value.Double, false)
			for i := 0; b.Loop(); i++ {
				accumulator.Add(values[i%1024])
			}
		})
	}
}

func runSteps(b *testing.B, step func() value.Value) {
	b.ReportAllocs()
	step() // the first removal out of order builds the tree
	for b.Loop() {
		step()
	}
}

func Example() {
	sum := aggregate.Lookup("sum").New(value.Double, true)
	sum.Add(value.OfDouble(1e18))
	sum.Add(value.OfDouble(0.1))
	sum.Remove(value.OfDouble(1e18))
	fmt.Println(sum.GetResult())
	// Output: 0.1
}
