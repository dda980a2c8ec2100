package deviation

const windowsArea = "Windows"

// The deviations of windows.
var (
	LatePieceExpiry = register(Deviation{
		Name: "late-piece-expiry", Area: windowsArea,
		Construct: "TUMBLING(n) with expired events, or TUMBLING in a partition",
		Siddhi: "resets the aggregates for each batch of a chunk, but expires all of these batches with the next chunk, so it " +
			"removes them twice. In a partition that inserts only current events, it does not reset the aggregates between chunks",
		Documented: "removes each batch from the aggregates once, when the next batch closes",
		Rewrite: "Split the chunk with TUMBLING(n) in a query without aggregates, and aggregate over TUMBLING() in a second query. " +
			"Replace the partition with GROUP BY.",
	})
	ProjectedKey = register(Deviation{
		Name: "projected-key", Area: windowsArea,
		Construct:  "`frequent` or `lossyFrequent` without a key, in a query with a select list",
		Siddhi:     "forms the key from only the attributes that the select list copies unchanged",
		Documented: "forms the key from all attributes",
		Rewrite:    "Pass a string attribute as the key, or select all attributes and project them in a second query.",
	})
	UnreplacedCopy = register(Deviation{
		Name: "unreplaced-copy", Area: windowsArea,
		Construct:  "TUMBLING_EXTERNAL_TIME with `replace`, and a select list that copies the time attribute more than once",
		Siddhi:     "replaces only the first copy with the end of the batch, so the other copies keep the event's time",
		Documented: "replaces the attribute, so all copies are equal",
		Rewrite:    "Compute the other copies: write `t + 0L` for `t`.",
	})
	TriggerCountedTwice = register(Deviation{
		Name: "trigger-counted-twice", Area: windowsArea,
		Construct:  "an aggregate in the condition of TUMBLING_EXPRESSION, if the triggering event closes with its batch",
		Siddhi:     "counts the triggering event in the condition of the next batch too",
		Documented: "starts the condition of the next batch with no event",
		Rewrite:    "Select the running count or sum in an earlier query, and subtract first from last in the condition.",
	})
	EarlyExpiry = register(Deviation{
		Name: "early-expiry", Area: windowsArea,
		Construct:  "an event that alone makes the condition of SLIDING_EXPRESSION or TUMBLING_EXPRESSION false, or that is already due in unique:SLIDING_TIME",
		Siddhi:     "expires the event before it is current, so no aggregate includes it",
		Documented: "makes the event current before it expires",
		Rewrite:    "Filter out such events before the window, and handle them in a separate query.",
	})
	SharedPartitionCondition = register(Deviation{
		Name: "shared-partition-condition", Area: windowsArea,
		Construct:  "an aggregate in a window's condition, in a partition",
		Siddhi:     "has one aggregate for all partition keys",
		Documented: "has one aggregate per key",
		Rewrite:    "Select the running count or sum into an inner stream, and subtract first from last in the condition.",
	})
	ConditionTimestamp = register(Deviation{
		Name: "condition-timestamp", Area: windowsArea,
		Construct:  "eventTimestamp() without an argument in a window's condition",
		Siddhi:     "returns -1",
		Documented: "returns the event's timestamp",
		Rewrite:    "Write eventTimestamp(last), or select the timestamp as an attribute in an earlier query.",
	})
	BoundaryAggregate = register(Deviation{
		Name: "boundary-aggregate", Area: windowsArea,
		Construct:  "first or last inside an aggregate in a window's condition",
		Siddhi:     "reads the window's oldest or newest event at each update, so it can remove another value than it added",
		Documented: "reads the event that is added or removed",
		Rewrite:    "Remove the first or last qualifier from the aggregate's argument.",
	})
	StuckSession = register(Deviation{
		Name: "stuck-session", Area: windowsArea,
		Construct: "SESSION with a latency, with old timestamps, or with a duration of type int",
		Siddhi: "skips the check at the end of a latency if any key has a later check pending, so a session can expire late. " +
			"It reorders several late events of one session, and can lose expired events in a chunk that ends with a dropped event. It does not load an int duration",
		Documented: "expires an ended session when its latency has elapsed, with its late events in front",
		Rewrite: "Put the query in a partition by the session key, keep the latency below the gap, write both with a unit, " +
			"and read a stream that no earlier window delays.",
	})
	NamedSession = register(Deviation{
		Name: "named-session", Area: windowsArea, LosesEveryEvent: true,
		Construct:  "SESSION as a named window",
		Siddhi:     "throws an exception on every event, and loses it",
		Documented: "runs it like any other named window",
		Rewrite:    "Write the SESSION window in each query that reads it.",
	})
	PreEpochBatch = register(Deviation{
		Name: "pre-epoch-batch", Area: windowsArea,
		Construct: "TUMBLING_EXTERNAL_TIME with a negative time",
		Siddhi: "restarts the period with each chunk while the batch ends before 1970, and throws an exception on its timeout. " +
			"Once a batch closes, it continues as if the time were at least 0",
		Documented: "treats negative times like positive ones",
		Rewrite:    "Add a constant to the time in an earlier query, so that it is never negative.",
	})
	TimeOverflow = register(Deviation{
		Name: "time-overflow", Area: windowsArea,
		Construct:  "an external time near the limits of a long",
		Siddhi:     "lets the end of a batch, or the age of an event, wrap around",
		Documented: "compares the exact values",
		Rewrite:    "Filter out times that are not real instants before the window.",
	})
	SortArguments = register(Deviation{
		Name: "sort-arguments", Area: windowsArea,
		Construct:  "SORT with a bool key, or with no direction before its second key or before a later string key",
		Siddhi:     "does not load the worker",
		Documented: "sorts by all keys, in ascending order by default",
		Rewrite:    "Write 'asc' or 'desc' after each key, and convert a bool key to a number in an earlier query.",
	})
)
