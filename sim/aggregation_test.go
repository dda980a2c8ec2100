package sim_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

type aggregatedEvent struct {
	key           string
	arrival, time int64
}

// computeBucketRows scans all events for the rows of one search PER hour. If testsRecentEvents is true, it applies partial-bucket.
func computeBucketRows(events []aggregatedEvent, now int64, within calendar.Range, testsRecentEvents bool) (rows []string) {
	type group struct {
		start int64
		key   string
	}
	var groups []group
	times := map[group][]int64{}
	for _, e := range events {
		tested := calendar.Second
		for tested < calendar.Hour && (!testsRecentEvents || tested.Truncate(e.arrival) != tested.Truncate(now)) {
			tested++
		}
		if g := (group{calendar.Hour.Truncate(e.time), e.key}); within.Contains(tested.Truncate(e.time)) {
			if times[g] = append(times[g], e.time); len(times[g]) == 1 {
				groups = append(groups, g)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.start, b.start) })
	for _, g := range groups {
		var sum int64
		for _, time := range times[g] {
			sum += time
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(times[g])))
		rows = append(rows, fmt.Sprintf("%d [%d, '%s', %d, %d, %d, %d, %d]", now, g.start, g.key, len(times[g]), sum, distinct[0], len(distinct), distinct[len(distinct)-1]))
	}
	return rows
}

func TestAggregationAgreesWithScanOfEvents(t *testing.T) {
	const app = `define aggregation A from S select k, count() as n, sum(v) as s, min(v) as low, distinctCount(v) as d, v as latest
		group by k aggregate by v every sec ... day;
		from T as r join A %s within r.v, r.v + 4000000L per 'hour' select AGG_TIMESTAMP, A.k, n, s, low, d, latest insert into O`
	for seed := range uint64(200) {
		random, mode, isKeyed := rand.New(rand.NewPCG(seed, 0)), []semantics.Mode{semantics.Documented, semantics.Siddhi}[seed%2], seed%4 < 2
		r := startRun(t, fmt.Sprintf(app, map[bool]string{true: "on A.k == r.k"}[isKeyed]), sim.Options{Semantics: semantics.Options{Mode: mode}})
		var events []aggregatedEvent
		var expected []string
		var now int64
		for range 80 {
			now += []int64{0, 0, 0, 400, 400, 20_000, 1_500_000}[random.IntN(7)]
			e := aggregatedEvent{fmt.Sprint(random.IntN(7)), now, now + []int64{0, 0, -700, 90_000, -4_000_000}[random.IntN(5)]}
			if random.IntN(4) > 0 {
				events = append(events, e)
				r.sendRow(now, "S", e.key, e.time)
				continue
			}
			r.sendRow(now, "T", e.key, e.time)
			candidates := slices.DeleteFunc(slices.Clone(events), func(other aggregatedEvent) bool { return isKeyed && other.key != e.key })
			expected = append(expected, computeBucketRows(candidates, now, calendar.Range{From: e.time, To: e.time + 4_000_000}, mode == semantics.Siddhi)...)
		}
		r.assertRows(t, now, expected...)
	}
}

func TestAggregationOrdersLateBuckets(t *testing.T) {
	r := startRun(t, `define aggregation A from S select count() as n aggregate by v every sec;
		from T join A within 100000L, 1900000L per 'sec' select AGG_TIMESTAMP insert into O`, sim.Options{})
	var expected []string
	for i, second := range rand.New(rand.NewPCG(1, 0)).Perm(2000) {
		if r.sendRow(0, "S", "a", int64(second)*1000); 100 <= i && i < 1900 {
			expected = append(expected, fmt.Sprintf("0 [%d]", i*1000))
		}
	}
	r.sendRow(0, "T", "a", 0)
	r.assertRows(t, 0, expected...)
}

func TestAggregationFaults(t *testing.T) {
	for clauses, expected := range map[string]string{
		"within T.v, 5L per 'sec'": "expected a start before the end, got the start 5 and the end 5",
		"within T.k, 5L per 'sec'": "WITHIN: expected a long or a valid date",
		"within T.k per 'sec'":     "WITHIN: expected a valid date whose last fields may be **",
		"within 0L, 5L per T.k":    "PER: expected a granularity of A ('second'), got 'day'",
		"within 0L, 9L per 'sec'":  "AGGREGATE BY of A: expected a long or a valid date",
	} {
		r := startRun(t, "define aggregation A from S select count() as n aggregate by v every sec; from T join A "+clauses+" select n insert into O", sim.Options{})
		r.sendRow(0, "T", "day", 5)
		assertError(t, r.SendRow(0, r.app.FindStream("S"), make(value.Row, 2)), expected)
	}
}

func TestAggregationLimitCountsRowsAndNotEvents(t *testing.T) {
	r := startRun(t, `define aggregation A from S select k, count() as n aggregate every sec;
		from T join A within 0L, 1L per 'sec' select n insert into O`, sim.Options{})
	largeValue := strings.Repeat("x", 1<<20)
	for at := range int64(190_000) {
		r.sendRow(at, "S", largeValue, 0)
	}
	if err := r.AdvanceTo(190_000); err != nil {
		t.Fatalf("190 rows of 1 MiB: expected no error, got %v", err)
	}
	r.sendRow(190_000, "S", largeValue, 0)
	r.sendRow(191_000, "S", largeValue, 0)
	assertError(t, r.Finish(191_000), "the rows of the aggregation A exceed the limit of 192 MiB")
}
