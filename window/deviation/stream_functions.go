package deviation

const streamFunctionsArea = "Stream functions"

// The deviations of stream functions.
var (
	ReorderTimeout = register(Deviation{
		Name: "reorder-timeout", Area: streamFunctionsArea,
		Construct: "the `timeout` of `reorder:kslack`",
		Siddhi: "releases the buffered events whose time is below now plus `timeout`, and never a pending event. " +
			"`discard` ignores these releases",
		Documented: "releases every retained event whose time is more than `timeout` before now",
		Rewrite:    "Omit the timeout, and release the events with a periodic event that has a greater time.",
	})
	EmptyChunk = register(Deviation{
		Name: "empty-chunk", Area: streamFunctionsArea,
		Construct: "`TUMBLING` with expired events, directly after a stream function",
		Siddhi: "passes an empty chunk to the window for each timer, and for each chunk of which no event passes. " +
			"The window then loses the expiry and the reset of its last batch",
		Documented: "passes only chunks that have events",
		Rewrite:    "Put a filter such as `[true]` between the stream function and the window.",
	})
	IntDuration = register(Deviation{
		Name: "int-duration", Area: streamFunctionsArea,
		Construct:  "an `int` constant as a duration of `unique:deduplicate` or `reorder:kslack`",
		Siddhi:     "does not load the worker",
		Documented: "reads it as milliseconds",
		Rewrite:    "Write the duration with a unit, such as `500 millisec`, or as a `long`, such as `500L`.",
	})
)
