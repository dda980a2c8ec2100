//go:build !race

// Under the race detector, sync.Pool drops objects at random, so allocations cannot be counted.

package sim_test

import (
	"runtime"
	"strconv"
	"testing"
)

func TestSteadyStateAllocatesNothing(t *testing.T) {
	const events = 10_000
	for _, c := range workloads {
		w := newWarmWorkload(t, c.app, 100)
		// Some buffer may still grow, so allow one allocation in a hundred events.
		if allocations := testing.AllocsPerRun(1, func() { w.sendEvents(t, events) }); allocations > events/100 {
			t.Errorf("%s: %v allocations in %d events", c.name, allocations, events)
		}
	}
}

func measureLiveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestEmptyKeysRetainNoMemory(t *testing.T) {
	for _, app := range []string{
		"from S#window.time(10) select k, max(v) as m group by k insert into O",
		"from S#window.timeBatch(10) select k, sum(v) as s group by k insert all events into O",
		"from S#window.timeBatch(10) select k, sum(v) as s group by k insert into O",
		"from S#window.session(10, k) select k, count() as n group by k insert into O",
		"from S select k group by k output first every 10 millisec insert into O",
		"from S#window.time(10) join T#window.time(10) on S.k == T.k select S.k insert into O",
	} {
		w := newWarmWorkload(t, app, 50)
		w.keys = make([]string, 50_000)
		for i := range w.keys {
			w.keys[i] = strconv.Itoa(i)
		}
		before := measureLiveBytes()
		w.sendEvents(t, len(w.keys))
		if grown := measureLiveBytes() - before; grown > int64(len(w.keys)) {
			t.Errorf("%s holds %d bytes more after %d keys", app, grown, len(w.keys))
		}
		runtime.KeepAlive(w)
	}
}
