package sim_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

// workloads holds an app for each operator. N is the number of keys, and of retained events.
// One event arrives each millisecond on S, and then on T if the app reads it; v is pseudo-random, and t is the clock.
var workloads = []struct{ name, app string }{
	{"filter", "from S[v > 500] select k, v * 2 as w insert into O"},
	{"group", "from S select k, count() as n group by k insert into O"},
	{"group-by-two", "from S select k, count() as n group by k, odd insert into O"},
	{"tumbling-time-folded", "from S#window.timeBatch(N) select k, sum(v) as s group by k insert into O"},
	{"tumbling-time-all", "from S#window.timeBatch(N) select k, sum(v) as s group by k insert all events into O"},
	{"tumbling-time-current", "from S#window.timeBatch(N, true) select sum(v) as s insert into O"},
	{"tumbling-length", "from S#window.lengthBatch(N) insert into O"},
	{"tumbling", "from S#window.batch() select sum(v) as s insert into O"},
	{"tumbling-external-time", "from S#window.externalTimeBatch(t, N) select max(v) as m insert into O"},
	{"tumbling-expression", "from S#window.expressionBatch('count() <= N') select sum(v) as s insert into O"},
	{"cron", "from S#window.cron('* * * * * ?') select sum(v) as s insert into O"},
	{"sliding-time-sum", "from S#window.time(N) select sum(v) as s, avg(v) as a insert into O"},
	{"sliding-length-min-max", "from S#window.length(N) select min(v) as low, max(v) as high insert into O"},
	{"sliding-time-length-stddev", "from S#window.timeLength(N, N) select stdDev(v) as s insert into O"},
	{"sliding-external-distinct", "from S#window.externalTime(t, N) select distinctCount(k) as n insert into O"},
	{"sliding-expression", "from S#window.expression('last.t - first.t < N') select and(odd) as a, maxForever(v) as m insert into O"},
	{"session", "from S#window.session(N, k) select k, count() as n group by k insert into O"},
	{"sort", "from S#window.sort(N, v) insert all events into O"},
	{"delay", "from S#window.delay(N) insert into O"},
	{"named-window", "define window W (k string, v double, t long, odd bool) length(N); from S insert into W; from W select sum(v) as s insert into O"},
	{"order-limit", "from S#window.lengthBatch(N) order by v limit 10 insert into O"},
	{"rate-all", "from S output every N events insert into O"},
	{"rate-last", "from S select k, v group by k output last every N millisec insert into O"},
	{"rate-first-events", "from S select k, v group by k output first every 3 events insert into O"},
	{"rate-first-interval", "from S select k, v group by k output first every N millisec insert into O"},
	{"snapshot", "from S#window.length(N) select count() as n output snapshot every 10 millisec insert into O"},
	{"partition", "partition with (k of S) begin from S#window.timeBatch(N) select k, sum(v) as s insert into O; end"},
	{"partition-sliding", "partition with (k of S) begin from S#window.length(2) select k, avg(v) as a insert into O; end"},
	{"partition-range", "partition with (v < 500 as 'low' or v >= 500 as 'high' of S) begin from S select count() as n insert into O; end"},
	{"join-windows", "from S#window.length(N) join T#window.length(N) on S.k == T.k select S.v, T.t insert into O"},
	{"join-table", "@PrimaryKey('k') define table X (k string); from S select k insert into X; from T join X on T.k == X.k select v insert into O"},
	{"in-table", "@PrimaryKey('k') define table X (k string); from S select k insert into X; from T[(X.k == k) in X] insert into O"},
	{"upsert", "@PrimaryKey('k') define table O (k string, v double); from S select k, v update or insert into O set O.v = O.v + v on O.k == k"},
	{"delete", "define table O (t long); from S select t insert into O; from T delete O on O.t == t - N"},
}

// workload is a running app and the events for it.
type workload struct {
	run     *sim.Run
	inputs  []*plan.Stream
	keys    []string
	row     value.Row
	now     int64
	emitted int
}

// newWarmWorkload returns a workload whose windows and tables have reached their steady size.
func newWarmWorkload(tb testing.TB, text string, size int) *workload {
	const attributes = " (k string, v double, t long, odd bool);\n"
	text = strings.NewReplacer("(N", "("+strconv.Itoa(size), " N", " "+strconv.Itoa(size)).Replace(text)
	app := loadApp(tb, "define stream S"+attributes+"define stream T"+attributes+text, "O")
	w := &workload{inputs: app.ListInputStreams(), keys: make([]string, size), row: make(value.Row, 4)}
	for i := range w.keys {
		w.keys[i] = "user-" + strconv.Itoa(i)
	}
	w.run = sim.New(app, sim.Options{Watch: app.Requested, MaxEvents: input.Unlimited, Emit: func(int64, *plan.Stream, value.Row) { w.emitted++ }})
	w.sendEvents(tb, 3*size+5000)
	if w.emitted == 0 {
		tb.Fatal("the app emits nothing")
	}
	return w
}

func (w *workload) sendEvents(tb testing.TB, events int) {
	for end := w.now + int64(events); w.now < end; w.now++ {
		noise := uint64(w.now) * 0x9E3779B97F4A7C15 >> 40
		key := w.keys[w.now*7919%int64(len(w.keys))]
		w.row[0], w.row[1] = value.OfString(key), value.OfDouble(float64(noise)/(1<<24)*1000)
		w.row[2], w.row[3] = value.OfLong(w.now), value.OfBool(w.now%2 == 1)
		for _, input := range w.inputs {
			if err := w.run.SendRow(w.now, input, w.row); err != nil {
				tb.Fatal(err)
			}
		}
	}
}

func BenchmarkWorkload(b *testing.B) {
	for _, c := range workloads {
		for _, size := range []int{1000, 10_000, 100_000, 1_000_000} {
			var w *workload
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				if w == nil {
					w = newWarmWorkload(b, c.app, size)
				}
				b.ReportAllocs()
				b.ResetTimer()
				w.sendEvents(b, b.N)
			})
		}
	}
}
