package window

import (
	"runtime"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/window/value"
)

// newDeviatingEventSource is newEventSource with all variants that the window has in a query with expired events.
func newDeviatingEventSource(typ *Type, size int, latency int64) *eventSource {
	args := &Args{
		Period: int64(size), Latency: latency, N: size, Time: timeIndex, Key: keyIndex, HasKey: true, Order: value.Order{{Index: amountIndex}},
	}
	setup := Setup{
		Condition: &maxCountCondition{limit: size},
		Context:   &Context{OutputsExpired: true, ConditionHasAggregates: true, AttributeTypes: slices.Repeat([]value.Type{value.Long}, 3)},
	}
	for _, d := range typ.ListDeviations(args, setup.Context) {
		setup.Variants.Insert(d)
	}
	source := newEventSource(typ, size, false)
	source.window = typ.New(args, setup)
	return source
}

func TestVariantsAllocateNothingInSteadyState(t *testing.T) {
	for _, name := range []string{"batch", "expression", "expressionBatch", "session", "sort", "externalTime", "externalTimeBatch"} {
		for _, size := range []int{1, 100} {
			for latency := range int64(2) {
				source := newDeviatingEventSource(Lookup(name), size, latency)
				source.sendEvents(5000)
				if count := testing.AllocsPerRun(5, func() { source.sendEvents(1000) }); count > 0 {
					t.Errorf("%s of size %d, latency %d: expected 0 allocations in 1,000 events, got %v", name, size, latency, count)
				}
			}
		}
	}
}

func TestEmptyStuckSessionReleasesMemory(t *testing.T) {
	const size, maxBytes = 20_000, 50_000
	baseline := measureLiveBytes()
	source := newDeviatingEventSource(&sessionType, size, 1)
	source.sendEvents(size)
	source.now += 3 * size
	source.fireDue()
	w := source.window
	if retained := measureLiveBytes() - baseline; retained > maxBytes {
		t.Errorf("retained bytes: expected at most %d, got %d", maxBytes, retained)
	}
	runtime.KeepAlive(w)
}
