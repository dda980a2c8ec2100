package deviation

const aggregationsArea = "Incremental aggregations"

// The deviations of incremental aggregations.
var (
	IntegerAverage = register(Deviation{
		Name: "integer-average", Area: aggregationsArea,
		Construct:  "avg of an int or a long in an incremental aggregation",
		Siddhi:     "divides as integers, so the average of 1 and 2 is 1.0",
		Documented: "keeps the fraction",
		Rewrite:    "Convert the attribute to a double in a query before the aggregation.",
	})
	NullDivisor = register(Deviation{
		Name: "null-divisor", Area: aggregationsArea,
		Construct:  "avg in an incremental aggregation, given a null",
		Siddhi:     "divides the sum by the number of all events, including those with a null",
		Documented: "ignores nulls, as avg does in a query",
		Rewrite:    "Drop the nulls with a filter in a query before the aggregation.",
	})
	PartialBucket = register(Deviation{
		Name: "partial-bucket", Area: aggregationsArea,
		Construct: "a WITHIN range that starts or ends inside a PER bucket, over an aggregation with BY and a finer granularity",
		Siddhi: "tests the events that arrived in the current PER bucket at a finer granularity, " +
			"so a row can contain part of a bucket, and changes as the clock moves",
		Documented: "selects a whole bucket if its start is in the range",
		Rewrite:    "Start and end the range on PER boundaries, or declare no granularity that is finer than PER.",
	})
	EpochRow = register(Deviation{
		Name: "epoch-row", Area: aggregationsArea,
		Construct:  "a WITHIN range that includes 0 and the present, over an aggregation with neither BY nor GROUP BY",
		Siddhi:     "adds a row with AGG_TIMESTAMP 0 and nulls while the current PER bucket is empty",
		Documented: "has rows only for buckets with events",
		Rewrite:    "Start the range after 0.",
	})
	MistypedAggregate = register(Deviation{
		Name: "mistyped-aggregate", Area: aggregationsArea,
		Construct:  "comparing, sorting or aggregating an aggregation's distinctCount, or its avg of integers",
		Siddhi:     "throws an exception, because the value does not have its declared type",
		Documented: "uses the value",
		Rewrite:    "Multiply the value by 1 before you use it.",
	})
	LeftAggregation = register(Deviation{
		Name: "left-aggregation", Area: aggregationsArea, LosesEveryEvent: true,
		Construct:  "an aggregation on the left side of a join",
		Siddhi:     "usually throws an exception for every triggering event, or does not load the worker",
		Documented: "accepts it on either side",
		Rewrite:    "Swap the sides of the join.",
	})
	SplitCondition = register(Deviation{
		Name: "split-condition", Area: aggregationsArea,
		Construct: "ON in a join with an aggregation, with an aggregate under OR or NOT, or, with BY, a test of AGG_TIMESTAMP or of a plain item",
		Siddhi: "first filters the closed buckets by ON without its aggregates. With BY, that filter sees " +
			"the events of each arrival period separately, and the start of that period as AGG_TIMESTAMP",
		Documented: "evaluates ON once, on the whole row",
		Rewrite:    "Keep only equalities of GROUP BY attributes in ON, and filter the rows in a second query.",
	})
)
