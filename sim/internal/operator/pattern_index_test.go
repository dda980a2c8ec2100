package operator

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// indexedPatterns covers each way in which a match can change or leave while an index holds it.
var indexedPatterns = []string{
	"every a=A -> b=B[k == a.k]",
	"every a=A -> b=A[a.k == k and v > a.v]",
	"every a=A -> b=B[k == a.k][v + 0.0 == a.v % 3] -> C[k == b.k]",
	"every a=A -> B[k == a.k] -> b=C[k == a.k]",
	"every a=A -> every b=B[k == a.k]",
	"every (a=A -> b=B[k == a.k]) -> C[k == a.k]",
	"every a=A<1:3> -> b=B[k == a[last].k]",
	"every a=A<1:> -> every b=B[k == a[last].k]",
	"every a=A -> b=B[k == a.k]<2:4> -> C[k == b[0].k]",
	"every a=A -> b=B[k == a.k]<0:2> -> C[k == a.k]",
	"every a=A -> b=B[b[last] is null or k == b[last].k][v == a.v]<2>",
	"every a=A -> b=B[k == a.k] and C[k == a.k]",
	"every a=A -> C[k == b.k] and b=B[k == a.k]",
	"every a=A -> b=B[k == a.k] or C[k == a.k]",
	"every a=A -> b=B[k == a.k] and not C[k == a.k]",
	"every a=A -> not C[k == a.k] for 30 millisec -> b=B[k == a.k]",
	"every a=A -> b=B[k == a.k] -> not C[k == a.k] for 20 millisec",
	"every a=A -> not C[k == a.k] for 9 millisec or b=B[k == a.k]",
	"every a=A -> not C[k == a.k] for 9 millisec and b=B[k == a.k]",
	"every a=A -> every (b=B[k == a.k] and not C[k == a.k] for 7 millisec)",
	"every not C for 3 millisec -> a=A[v == 1] -> b=B[k == a.k]",
	"every (not C for 3 millisec and a=A -> b=B[k == a.k])",
}

// runRandomEvents returns the rows that app emits for the events of seed, and the number of indexed pending lists.
func runRandomEvents(t *testing.T, app *plan.App, config Config, seed uint64) (rows []string, indexCount int) {
	config.Watch, config.MaxDepth = app.Requested, 10
	config.Emit = func(at int64, _ *plan.Stream, row value.Row) { rows = append(rows, fmt.Sprint(at, row)) }
	r, random := BuildRuntime(app, config), rand.New(rand.NewPCG(seed, 0))
	r.ResetEventLimit(math.MaxInt64)
	keys := []value.Value{{}, value.OfString("a"), value.OfString("b"), value.OfString("c"), value.OfString("a long key")}
	now := int64(100)
	for range 150 {
		now += random.Int64N(3)
		timestamp := now
		if seed%2 == 1 && random.IntN(8) == 0 {
			timestamp += random.Int64N(120) - 60
		}
		r.FireTimersThrough(now)
		row := value.Row{keys[random.IntN(len(keys))], value.OfLong(random.Int64N(4))}
		if stream := app.FindStream(string("AAABBC"[random.IntN(6)])); stream != nil {
			r.GetStream(stream).SendChunk(now, timestamp, []value.Row{row})
		}
	}
	if r.FireTimersThrough(now + 100); r.GetError() != nil {
		t.Fatal(r.GetError())
	}
	for _, state := range r.instances[0].pattern.states {
		if state.pending.index != nil {
			indexCount++
		}
	}
	return append(rows, fmt.Sprint(r.patterns.entryCount, " entries")), indexCount
}

func TestPatternIndexEmitsRowsOfScan(t *testing.T) {
	const definitions = "define stream A (k string, v long); define stream B (k string, v long); define stream C (k string, v long);"
	for _, pattern := range indexedPatterns {
		t.Run(pattern, func(t *testing.T) {
			totalRowCount, totalIndexCount := 0, 0
			for _, within := range []string{"", " within 40 millisec"} {
				text := definitions + "from " + pattern + within + " select a[0].k as k, eventTimestamp(a) as start, b[0].v as v insert all events into O"
				app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
				if err != nil {
					t.Fatal(err)
				}
				for seed := range uint64(12) {
					options := semantics.Options{Mode: []semantics.Mode{semantics.Documented, semantics.Siddhi}[seed/6]}
					expected, _ := runRandomEvents(t, app, Config{Semantics: options, patternIndexThreshold: math.MaxInt}, seed)
					rows, indexCount := runRandomEvents(t, app, Config{Semantics: options, patternIndexThreshold: -1}, seed)
					if !slices.Equal(rows, expected) {
						t.Fatalf("%s, seed %d:\ngot      %s\nexpected %s", within, seed, strings.Join(rows, "; "), strings.Join(expected, "; "))
					}
					totalRowCount, totalIndexCount = totalRowCount+len(rows)-1, totalIndexCount+indexCount
				}
			}
			if totalRowCount == 0 || totalIndexCount == 0 {
				t.Errorf("expected rows and indexes, got %d rows and %d indexes", totalRowCount, totalIndexCount)
			}
		})
	}
}
