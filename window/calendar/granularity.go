// Package calendar implements the UTC calendar periods and the dates of incremental aggregations. Its API is not stable.
package calendar

import (
	"slices"
	"strings"
	"time"
)

// Granularity is a calendar unit. A coarser one is greater, and each of its buckets consists of whole buckets of the finer ones.
type Granularity uint8

// The granularities.
const (
	Second Granularity = iota
	Minute
	Hour
	Day
	Month
	Year
	// GranularityCount is the length of an array that a Granularity indexes.
	GranularityCount
)

// granularityNames lists the spellings that PER accepts. The first is the canonical one.
var granularityNames = [GranularityCount][]string{
	{"second", "seconds", "sec"}, {"minute", "minutes", "min"}, {"hour", "hours", "h"}, {"day", "days"}, {"month", "months"}, {"year", "years"},
}

// fixedMillis contains the lengths of the granularities up to Day.
var fixedMillis = [...]int64{Second: 1000, Minute: 60_000, Hour: 3_600_000, Day: 86_400_000}

// MaxTime bounds the magnitude of the times that Truncate and Next accept: about 146 million years.
const MaxTime int64 = 1 << 62

func (g Granularity) String() string { return granularityNames[g][0] }

// LookupGranularity returns the granularity with this name, in any letter case.
func LookupGranularity(name string) (g Granularity, ok bool) {
	matchesName := func(candidate string) bool { return len(name) == len(candidate) && strings.EqualFold(name, candidate) }
	for g := range GranularityCount {
		if slices.ContainsFunc(granularityNames[g], matchesName) {
			return g, true
		}
	}
	return 0, false
}

// Truncate returns the start of the bucket that contains t.
func (g Granularity) Truncate(t int64) int64 {
	if g <= Day {
		length := fixedMillis[g]
		return t - (t%length+length)%length
	}
	year, month, _ := time.UnixMilli(t).UTC().Date()
	if g == Year {
		month = time.January
	}
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
}

// Next returns the start of the bucket after the one that contains t.
func (g Granularity) Next(t int64) int64 {
	switch start := g.Truncate(t); g {
	case Month:
		return time.UnixMilli(start).UTC().AddDate(0, 1, 0).UnixMilli()
	case Year:
		return time.UnixMilli(start).UTC().AddDate(1, 0, 0).UnixMilli()
	default:
		return start + fixedMillis[g]
	}
}

// RoundUp returns the first bucket start that is t or later.
func (g Granularity) RoundUp(t int64) int64 { return g.Next(t - 1) }
