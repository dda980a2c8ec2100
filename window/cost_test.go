package window

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"weak"

	"github.com/windowsim/windowsim/window/value"
)

// eventSource sends an event every millisecond to a window that then holds about size events or keys.
type eventSource struct {
	window Window
	rows   []value.Row // more than the window holds, so that they can be used again
	now    int64
	chunk  [1]Event
	out    Output
}

func newEventSource(typ *Type, size int, fold bool) *eventSource {
	args := &Args{
		Period: int64(size), N: size, Time: timeIndex, Key: keyIndex, HasKey: true,
		Order: value.Order{{Index: amountIndex}}, Cron: periodicSchedule(size), Support: 0.5, ErrorBound: 1 / float64(size),
	}
	f := &eventSource{window: typ.New(args, Setup{Condition: &maxCountCondition{limit: size}, Fold: fold, EvaluateKey: evaluateTestKey})}
	for i := range 2*size + 2 {
		f.rows = append(f.rows, value.Row{value.OfString(strconv.Itoa(i)), {}, {}})
	}
	return f
}

func (f *eventSource) sendEvents(count int) {
	for range count {
		f.now++
		f.fireDue()
		row := f.rows[f.now%int64(len(f.rows))]
		// Falling amounts make every event displace one in SORT.
		row[amountIndex], row[timeIndex] = value.OfLong(-f.now), value.OfLong(f.now)
		f.chunk[0] = Event{Row: row, Time: f.now, Kind: Current}
		f.window.Add(f.now, f.chunk[:], &f.out)
		f.out.Clear()
	}
}

func (f *eventSource) fireDue() {
	for f.window.Deadline() <= f.now {
		f.window.Tick(f.now, &f.out)
		f.out.Clear()
	}
}

// periodicSchedule is a Schedule with a fixed period in milliseconds.
type periodicSchedule int64

func (m periodicSchedule) Next(t int64) int64 { return GetNextBoundary(t, 0, int64(m)) }

// maxCountCondition is the Condition count() <= limit.
type maxCountCondition struct{ count, limit int }

func (c *maxCountCondition) Add(Event)                 { c.count++ }
func (c *maxCountCondition) Remove(Event)              { c.count-- }
func (c *maxCountCondition) Reset()                    { c.count = 0 }
func (c *maxCountCondition) CommitUpdate()             {}
func (c *maxCountCondition) IsTrue(_, _, _ Event) bool { return c.count <= c.limit }

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, typ := range ListTypes() {
		for _, size := range []int{1, 100} {
			f := newEventSource(typ, size, false)
			f.sendEvents(5000)
			if allocations := testing.AllocsPerRun(5, func() { f.sendEvents(1000) }); allocations > 0 {
				t.Errorf("%s of size %d allocates %v times in 1,000 events", typ.Name, size, allocations)
			}
		}
	}
}

func TestRefilledWindowReusesMemory(t *testing.T) {
	f := newEventSource(&tumblingTimeType, 100, false)
	f.window = tumblingTimeType.New(&Args{Period: 100, Current: true}, Setup{}) // empty at every boundary
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	if allocations := testing.AllocsPerRun(5, func() { f.sendEvents(1000) }); allocations > 0 {
		t.Errorf("got %v allocations in ten batches", allocations)
	}
}

func TestExpiredRowsAreNotKeptAlive(t *testing.T) {
	for _, typ := range ListTypes() {
		f := newEventSource(typ, 40, false)
		first := weak.Make(&f.rows[1][0])
		f.sendEvents(1)
		f.rows[1] = value.Row{f.rows[1][keyIndex], {}, {}}
		for slices.ContainsFunc(slices.Collect(f.window.IterateRetainedEvents()), func(e Event) bool { return &e.Row[0] == first.Value() }) {
			f.sendEvents(1)
		}
		f.out, f.chunk[0] = Output{}, Event{}
		runtime.GC()
		if first.Value() != nil {
			t.Errorf("%s keeps a row that has left it", typ.Name)
		}
		runtime.KeepAlive(f)
	}
}

func measureLiveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestEmptyWindowsReleaseMemory(t *testing.T) {
	const size, allowance = 20_000, 50_000 // the events alone take 800,000 bytes
	for _, name := range []string{"timeBatch", "time", "timeLength", "session", "delay", "unique:time", "unique:timeBatch"} {
		before := measureLiveBytes()
		f := newEventSource(Lookup(name), size, false)
		f.sendEvents(size)
		f.now += 3 * size
		f.fireDue()
		w := f.window
		if kept := measureLiveBytes() - before; kept > allowance {
			t.Errorf("%s keeps %d bytes when empty", name, kept)
		}
		runtime.KeepAlive(w)
	}
}

// BenchmarkAdd measures the cost of one event, for several numbers of retained events or keys.
func BenchmarkAdd(b *testing.B) {
	for _, typ := range ListTypes() {
		for _, size := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", typ.Name, size), func(b *testing.B) { benchmarkAdd(b, typ, size, false) })
		}
	}
}

func BenchmarkAddFolded(b *testing.B) {
	for _, typ := range ListTypes() {
		if typ.GetProperties(&Args{N: 1}).SupportsFold {
			b.Run(typ.Name, func(b *testing.B) { benchmarkAdd(b, typ, 1000, true) })
		}
	}
}

func benchmarkAdd(b *testing.B, typ *Type, size int, fold bool) {
	f := newEventSource(typ, size, fold)
	f.sendEvents(3 * size)
	b.ReportAllocs()
	for b.Loop() {
		f.sendEvents(1)
	}
}
