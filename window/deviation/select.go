package deviation

const selectArea = "Select stage and aggregates"

// The deviations of the select stage and of aggregates.
var (
	RunningHaving = register(Deviation{
		Name: "running-having", Area: selectArea,
		Construct:  "`HAVING` or `WHERE` on the aggregates of a batch",
		Siddhi:     "tests the running values after each event, emits the last row that passed, and orders groups by when they first passed",
		Documented: "tests the finished row of each group",
		Rewrite: "To test finished batches, remove the condition and filter the rows in a second query. " +
			"To test each running value, as with a streaming batch, keep it and pass the input through `WINDOW TUMBLING_LENGTH(1)` in an earlier query.",
	})
	ExpiredLimit = register(Deviation{
		Name: "expired-limit", Area: selectArea,
		Construct:  "`LIMIT` on expired rows",
		Siddhi:     "counts expired rows, but never drops one",
		Documented: "limits both kinds of row",
		Rewrite:    "Insert the expired rows into an intermediate stream, and apply `LIMIT` in a second query, where they are current.",
	})
	SplitOrder = register(Deviation{
		Name: "split-order", Area: selectArea,
		Construct:  "`ORDER BY` after `SLIDING_LENGTH(0)`",
		Siddhi:     "sorts only between reset events, and one follows each row",
		Documented: "sorts the rows of a chunk",
		Rewrite:    "Insert the rows into an intermediate stream, and apply `ORDER BY` in a second query.",
	})
	UTF16Order = register(Deviation{
		Name: "utf16-order", Area: selectArea,
		Construct:  "sorting strings that have characters above U+FFFF, such as emoji",
		Siddhi:     "compares UTF-16 code units, so those characters sort before U+E000 to U+FFFF",
		Documented: "compares code points",
		Rewrite:    "Sort by a number, or by a string that has no character above U+FFFF.",
	})
	TextKey = register(Deviation{
		Name: "text-key", Area: selectArea,
		Construct:  "`GROUP BY` on strings, or the key of a frequency window",
		Siddhi:     "joins the keys into one text with `:-:`, so null and `'null'` are one group, as are keys that contain parts of that delimiter",
		Documented: "compares the key values",
		Rewrite:    "In an earlier query, replace a null key with `default(key, 'none')`, and remove `:-` and `-:` from the parts of a composite key.",
	})
	FilteredReset = register(Deviation{
		Name: "filtered-reset", Area: selectArea,
		Construct:  "a filter after a tumbling window",
		Siddhi:     "applies the filter to the reset, which is a copy of one event, so that batches can add up",
		Documented: "always passes the reset",
		Rewrite:    "Insert the window's events into an intermediate stream, and aggregate them in a second query that filters before `WINDOW TUMBLING()`.",
	})
	ResetEvent = register(Deviation{
		Name: "reset-event", Area: selectArea,
		Construct:  "a function that rejects null in the select list of a tumbling window",
		Siddhi:     "also evaluates the select list on the reset, where aggregates can be null, and loses the batch if that throws",
		Documented: "evaluates nothing on a reset",
		Rewrite:    "Select the aggregates into an intermediate stream, and call the function in a second query.",
	})
	DiscardedRow = register(Deviation{
		Name: "discarded-row", Area: selectArea,
		Construct:  "a function that can fail, in a query that aggregates or that inserts only one kind of event",
		Siddhi:     "evaluates it for events that yield no row; if it throws, the chunk is lost and later aggregates miss the event",
		Documented: "evaluates the select list only for the inserted kinds, and `HAVING` only on finished rows",
		Rewrite:    "Select the arguments into an intermediate stream, and call the function in a second query.",
	})
	SkippedAggregate = register(Deviation{
		Name: "skipped-aggregate", Area: selectArea,
		Construct:  "an aggregate after `AND` or `OR`, or in a branch of `ifThenElse`",
		Siddhi:     "updates or resets it only when that operand is evaluated",
		Documented: "updates it for every event",
		Rewrite:    "Select the aggregate by itself and combine it in a second query. In a window condition, use one aggregate, as the first operand.",
	})
	LostExtreme = register(Deviation{
		Name: "lost-extreme", Area: selectArea,
		Construct:  "`min` or `max` of expiring events with duplicates or NaN, or over a named window, `SESSION`, `SORT` or a unique window without batches",
		Siddhi:     "forgets values that are still in the window",
		Documented: "returns the extreme of the values in the window",
		Rewrite:    "Aggregate in the query that has the sliding window, and make the values distinct, for example by adding a sequence number as low-order digits.",
	})
	NaNExtreme = register(Deviation{
		Name: "nan-extreme", Area: selectArea,
		Construct:  "`min`, `max`, `minForever` or `maxForever` of NaN, or of both 0.0 and -0.0",
		Siddhi:     "keeps the earlier value whenever one of the two is NaN or both are zeros",
		Documented: "orders NaN above all numbers, and -0.0 below 0.0",
		Rewrite:    "Filter out NaN before the window with `[x == x]`, and aggregate `x + 0.0`.",
	})
	ForeverReset = register(Deviation{
		Name: "forever-reset", Area: selectArea,
		Construct:  "`minForever` or `maxForever` over a tumbling window",
		Siddhi:     "starts again with each batch",
		Documented: "never starts again",
		Rewrite:    "Select `min` or `max` of each batch, and apply `minForever` or `maxForever` in a second query without a window.",
	})
	Drift = register(Deviation{
		Name: "drift", Area: selectArea,
		Construct:  "`sum`, `avg` or `stdDev` of values far apart in size, or a sliding `stdDev`",
		Siddhi:     "rounds after each event and keeps the error of expired values, so the `stdDev` of equal values can be NaN",
		Documented: "computes exactly, and rounds once",
		Rewrite:    "Filter out extreme values before the window, or sum integers whose total stays below 2^53. Round a result before comparing it.",
	})
	UnmatchedExpiry = register(Deviation{
		Name: "unmatched-expiry", Area: selectArea,
		Construct:  "an aggregate of an event that expires without having been added, or with another value",
		Siddhi:     "throws in `distinctCount`, and returns other results for `sum`, `stdDev` and `and`",
		Documented: "keeps a signed count of each value",
		Rewrite:    "Let the aggregate receive both the current and the expired event, with the same argument: declare a named window with `OUTPUT ALL EVENTS`.",
	})
	NullCrash = register(Deviation{
		Name: "null-crash", Area: selectArea,
		Construct: "a null argument of `and()` or `or()`, `eventTimestamp(e)` of a missing event, a null where `SORT`, `SESSION` or an external-time window reads an attribute, " +
			"or a null key in a unique sliding window, `unique:TUMBLING_FIRST` or `unique:TUMBLING_FIRST_TIME`",
		Siddhi:     "throws, and loses the chunk",
		Documented: "skips the null, sorts it last, or takes it as a key",
		Rewrite:    "Filter out the nulls before the window with `[not (x is null)]`, or replace them with `default`.",
	})
)
