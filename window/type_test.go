package window

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/window/value"
)

func TestLookupAcceptsBothNamesInAnyCase(t *testing.T) {
	for _, typ := range ListTypes() {
		for _, name := range []string{typ.Name, typ.ClassicName, strings.ToLower(typ.Name), strings.ToUpper(typ.ClassicName)} {
			if got := Lookup(name); got != typ {
				t.Errorf("Lookup(%q) does not return %s", name, typ.Name)
			}
		}
	}
	if got := Lookup("hopping"); got != nil {
		t.Errorf("Lookup of an unknown name returns %s", got.Name)
	}
}

func TestUsage(t *testing.T) {
	for name, expected := range map[string]string{
		"batch":   "TUMBLING() or TUMBLING(n)",
		"session": "SESSION(gap), SESSION(gap, key) or SESSION(gap, key, latency)",
		"cron":    "CRON('schedule')",
		"sort":    "SORT(n, key [, 'asc' or 'desc'], ...)",
	} {
		if got := Lookup(name).FormatUsage(); got != expected {
			t.Errorf("got %s, expected %s", got, expected)
		}
	}
	if usage := Lookup("externalTimeBatch").FormatUsage(); strings.Count(usage, "(") != 4 {
		t.Errorf("the two forms of start should read as one: %s", usage)
	}
}

func TestPeriodOfTheOpenBatch(t *testing.T) {
	for _, c := range []struct {
		name     string
		args     Args
		at       int64
		from, to int64
	}{
		{"timeBatch", Args{Period: 10}, 13, 13, 23},
		{"timeBatch", Args{Period: 10, Start: 95, HasStart: true}, -7, -15, -5},
		{"timeBatch", Args{Period: math.MaxInt64, Start: -5, HasStart: true}, -7, math.MinInt64, -5},
		{"externalTimeBatch", Args{Period: 10, HasStart: true}, 20, 20, 30},
		{"externalTimeBatch", Args{Period: 10, HasStart: true}, math.MinInt64, math.MinInt64, math.MinInt64 + 8},
		{"externalTimeBatch", Args{Period: 10, HasStart: true}, math.MaxInt64, math.MaxInt64 - 7, math.MaxInt64},
		{"cron", Args{Cron: listSchedule{-40, 5, 30, 31}}, 5, 5, 30},
		{"cron", Args{Cron: listSchedule{30}}, 5, MinInstant, 30},
	} {
		w := Lookup(c.name).New(&c.args, Setup{})
		if _, _, ok := w.(Periodic).GetBatchInterval(); ok {
			t.Errorf("%s has a period before its first event", c.name)
		}
		w.Add(c.at, chunk{{Row: value.Row{value.OfLong(c.at)}}}, new(Output))
		if from, to, ok := w.(Periodic).GetBatchInterval(); !ok || from != c.from || to != c.to {
			t.Errorf("%s at %d: got %d to %d (%v), expected %d to %d", c.name, c.at, from, to, ok, c.from, c.to)
		}
	}
}

func TestRetainedEventsAreInOrder(t *testing.T) {
	for _, c := range []struct {
		name     string
		args     Args
		expected []int32 // negative for those that wait to expire
	}{
		{"lengthBatch", Args{N: 2}, []int32{-1, -2, 3}},
		{"delay", Args{Period: 1}, []int32{1, 2, 3}},
		{"sort", Args{N: 3, Order: value.Order{{Descending: true}}}, []int32{-2, -1, -3}},
		{"session", Args{Period: 1, HasKey: true}, []int32{-1, -3, -2}},
	} {
		w := Lookup(c.name).New(&c.args, Setup{})
		for i, key := range []string{"a", "b", "a"} {
			w.Add(0, chunk{{Row: value.Row{value.OfString(key)}, ID: int32(i + 1)}}, new(Output))
		}
		var got []int32
		for e := range w.IterateRetainedEvents() {
			if e.Kind == Expired {
				e.ID = -e.ID
			}
			got = append(got, e.ID)
		}
		if !slices.Equal(got, c.expected) {
			t.Errorf("%s: got %v, expected %v", c.name, got, c.expected)
		}
	}
}
