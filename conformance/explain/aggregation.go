package explain

import (
	"slices"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window/calendar"
)

// bucketSelection is the evaluated WITHIN and PER of a join, or the bucket of one row that it read.
type bucketSelection struct {
	trace.Interval
	granularity calendar.Granularity
}

// describeBucketedEvent names the buckets that an aggregation adds an event to.
func (c *traceCollector) describeBucketedEvent(e *Entry, record *trace.Record) {
	spec, time := record.Stream.Aggregation, record.Event.Time
	finest := spec.Granularities[0]
	e.Headline = formatSentence("%s adds %s to the %s.", e.Stream.Name, e.Row, c.formatBucket(finest, time))
	var coarser []string
	for _, g := range spec.Granularities[1:] {
		coarser = append(coarser, g.String())
	}
	if len(coarser) > 0 {
		e.Details = append(e.Details, "It also counts in the "+joinWithAnd(coarser)+" of that "+finest.String()+".")
	}
	switch {
	case spec.Time == nil:
	case finest.Next(time) <= record.At:
		e.Details = append(e.Details, formatSentence("It is late: its %s is %s, and that %s has ended. It still counts.", spec.Time.Syntax, c.formatInstant(time), finest))
	case finest.Truncate(time) > record.At:
		e.Details = append(e.Details, formatSentence("It is early: its %s is %s, and that %s has not begun. It counts at once.", spec.Time.Syntax, c.formatInstant(time), finest))
	}
}

// formatBucket formats the bucket of g that contains time.
func (s *Explanation) formatBucket(g calendar.Granularity, time int64) string {
	return formatSentence("%s from %s up to %s", g, s.formatInstant(g.Truncate(time)), s.formatInstant(g.Next(time)))
}

// describeBucketRow describes a row of an aggregation that a join has read. It returns nil for any other event.
func (c *traceCollector) describeBucketRow(eventID int32) []string {
	e := c.getEvent(eventID)
	if e.bucket == nil {
		return nil
	}
	return []string{formatSentence("It reads %s from %s, for the %s.", e.row, e.stream.Name, c.formatBucket(e.bucket.granularity, e.bucket.From))}
}

func (b *lineageBuilder) addBucketRow(record *trace.Record) {
	b.lineage.appendEvent(Origin{}, record.ParentIDs, event{
		at: record.At, stream: record.GetInput().Stream, row: slices.Clone(record.Event.Row), bucket: &bucketSelection{record.Interval, record.Granularity},
	})
}

// describeUnmatchedBuckets explains an event that matches no row of an aggregation.
func (c *traceCollector) describeUnmatchedBuckets(record *trace.Record) string {
	selection := c.lastBucketSelection
	prefix := capitalizeSentence(formatSentence("the join in %s finds no match: among the %ss that start from %s up to %s, %s has ",
		formatQueryInstance(record.Location), selection.granularity, c.formatInstant(selection.From), c.formatInstant(selection.To),
		record.Query.GetBucketSelection().Input.Stream.Name))
	switch {
	case record.Condition == nil:
		return prefix + "no row."
	case record.Count == 0:
		return prefix + formatSentence("no row for ON %s.", record.Condition.Syntax)
	}
	return prefix + formatSentence("%s to test, and ON %s is true for none.", source.FormatCount(record.Count, "row"), record.Condition.Syntax)
}
