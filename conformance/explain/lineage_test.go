package explain

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/windowsim/windowsim/window/rapidseed"
)

// The inputs listed for a row must be exactly those that its aggregates were computed from.
func TestLineageMatchesAggregates(t *testing.T) {
	windows := []string{
		"timeBatch(4)", "timeBatch(4, true)", "lengthBatch(3)", "lengthBatch(2, true)", "batch(2)", "externalTimeBatch(v, 8, 0, 2)",
		"expressionBatch('count() < 3')", "time(4)", "length(2)", "length(0)", "timeLength(4, 3)", "externalTime(v, 8)",
		"expression('sum(v) < 40')", "session(2 millisec, k)", "sort(2, v)", "delay(3)", "cron('* * * * * ?')",
	}
	shapes := []string{
		"from S#window.%s select count() as n, sum(v) as s group by k insert all events into O;",
		"define window W (k string, v long) %s; from S insert into W; from W select count() as n, sum(v) as s insert all events into O;",
		"partition with (k of S) begin from S#window.%s select count() as n, sum(v) as s output last every 3 millisec insert into O; end;",
	}
	rapid.Check(t, func(r *rapid.T) {
		queries := fmt.Sprintf(rapid.SampledFrom(shapes).Draw(r, "shape"), rapid.SampledFrom(windows).Draw(r, "window"))
		var sends []string
		for at, left := 0, rapid.IntRange(1, 20).Draw(r, "events"); left > 0; left-- {
			at += rapid.IntRange(0, 3).Draw(r, "gap")
			sends = append(sends, fmt.Sprintf(`%d S "%d", %d`, at, rapid.IntRange(0, 2).Draw(r, "k"), rapid.IntRange(0, 50).Draw(r, "v")))
		}
		explanation, err := TraceScenario(t.Context(), loadScenario(t, queries, formatTimeline(sends...)), Options{MaxEntries: math.MaxInt})
		if err != nil {
			r.Fatal(err)
		}
		for _, e := range explanation.Entries {
			if e.Kind != Emitted || e.Stream.Name != "O" {
				continue
			}
			members, sum := explanation.listMemberIDs(e.EventID, math.MaxInt, false), int64(0)
			for _, id := range members {
				sum += explanation.getEvent(id).row[1].Int()
			}
			if int64(len(members)) != e.Row[0].Int() || sum != e.Row[1].Int() {
				r.Fatalf("at %d: expected the count and sum %s, got %d inputs with sum %d", e.At, e.Row, len(members), sum)
			}
		}
	})
}

func TestWindowIntervals(t *testing.T) {
	for window, expected := range map[string]string{
		"timeBatch(10, 0)":            "[0-10 20-30]",
		"lengthBatch(2)":              "[1-3 4-25]",
		"lengthBatch(2, true)":        "[1-4 4-25 open]",
		"externalTimeBatch(v, 20, 0)": "[1-25 25-25 open]",
		"time(5)":                     "[1-9 25-30]",
	} {
		s := loadScenario(t, "from S#window."+window+" insert into O;", formatTimeline(`1 S "a", 1`, `3 S "a", 3`, `4 S "a", 4`, `25 S "a", 25`))
		explanation, err := TraceScenario(t.Context(), s, Options{MaxEntries: 100})
		if err != nil {
			t.Fatal(err)
		}
		var actual []string
		for _, b := range explanation.Intervals {
			if actual = append(actual, fmt.Sprint(b.From, "-", b.To)); b.IsOpen {
				actual = append(actual, "open")
			}
		}
		if fmt.Sprint(actual) != expected {
			t.Errorf("%s: expected %s, got %v", window, expected, actual)
		}
	}
}
