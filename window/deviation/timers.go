package deviation

const timersArea = "Timers and partitions"

// The deviations of timers and partitions.
var (
	BoundaryRace = register(Deviation{
		Name: "boundary-race", Area: timersArea,
		Construct:  "a row that one timer releases just as the timer of another window or output rate is due",
		Siddhi:     "runs the timers in source order (in production, on racing threads), so the row can join the period that is ending",
		Documented: "fires the receiver's timer first, so the row opens the next period",
		Rewrite:    "Offset the boundaries, for example with a start of 1 millisecond for the later window, or define the receiving query before the one that feeds it.",
	})
	LateFirstBatch = register(Deviation{
		Name: "late-first-batch", Area: timersArea,
		Construct:  "a start that is later than the first event",
		Siddhi:     "makes the first period too long",
		Documented: "keeps all periods equal",
		Rewrite:    "Subtract whole periods from the start, so that it is a constant that precedes all events.",
	})
	LateTimer = register(Deviation{
		Name: "late-timer", Area: timersArea,
		Construct:  "an event with an old timestamp in SLIDING_TIME, SLIDING_TIME_LENGTH or DELAY; unique:SLIDING_TIME with such an event or in a partition",
		Siddhi:     "sets no timer for an event that is not the newest so far, and fires timers in the order of their requests, so the event stays too long",
		Documented: "releases each event when it is due",
		Rewrite:    "Use separate windows for events with different delays. For SLIDING_TIME, SLIDING_TIME_LENGTH with a length that is never reached also sets a timer for each event.",
	})
	DelayHang = register(Deviation{
		Name: "delay-hang", Area: timersArea,
		Construct:  "DELAY with a chunk of several events",
		Siddhi:     "hangs",
		Documented: "delays all of them",
		Rewrite:    "Replace DELAY with SLIDING_TIME of the same period, and insert its expired events.",
	})
	SharedPartitionTimer = register(Deviation{
		Name: "shared-partition-timer", Area: timersArea,
		Construct:  "TUMBLING_TIME, or a unique window that tumbles on the clock, in a partition",
		Siddhi:     "has one timer for all keys, which closes only the first key's batches",
		Documented: "closes the batches of each key",
		Rewrite:    "Remove the partition and use GROUP BY on its key. All keys then share their boundaries.",
	})
	StolenRows = register(Deviation{
		Name: "stolen-rows", Area: timersArea,
		Construct:  "a stream or named window that a partition reads before another query or partition does",
		Siddhi:     "delivers only the first row of each emitted chunk to the later readers",
		Documented: "delivers all rows to every reader",
		Rewrite:    "Move the other readers before the partition, or use a separate copy of the stream for each partition.",
	})
	UnroutedStream = register(Deviation{
		Name: "unrouted-stream", Area: timersArea,
		Construct:  "a partition with a key for a stream that none of its queries reads",
		Siddhi:     "does not deliver those events to the partition, so they create no instance",
		Documented: "creates an instance for each of their keys",
		Rewrite:    "Add a query to the partition that reads the stream.",
	})
	CorruptedPartitionKey = register(Deviation{
		Name: "corrupted-partition-key", Area: timersArea,
		Construct:  "a query in a partition that inserts into a named window",
		Siddhi:     "continues with a corrupted key after the insertion, so later queries and later chunks of that delivery use the state of another instance. OUTPUT SNAPSHOT in that instance emits one snapshot for each period since 1970",
		Documented: "keeps the key",
		Rewrite:    "Insert into a stream, and copy that stream into the named window outside the partition.",
	})
	BareRangeCondition = register(Deviation{
		Name: "bare-range-condition", Area: timersArea,
		Construct:  "a partition range whose condition is a bare bool attribute or constant",
		Siddhi:     "does not load the worker",
		Documented: "uses it as the condition",
		Rewrite:    "Compare the condition with true.",
	})
	RepeatedRangeLabel = register(Deviation{
		Name: "repeated-range-label", Area: timersArea,
		Construct:  "an event that matches two partition ranges with one label",
		Siddhi:     "delivers a single event as two chunks and an event of a larger chunk once, and can hang on a sent batch",
		Documented: "delivers it twice in one chunk",
		Rewrite:    "Make the ranges of one label disjoint, or merge them into one condition.",
	})
	Playback = register(Deviation{
		Name: "playback", Area: timersArea,
		Construct:  "@app:playback",
		Siddhi:     "moves the clock only with an event or a heartbeat, so a timer waits for the next one",
		Documented: "ignores the annotation, and fires each timer at its deadline",
		Rewrite:    `Remove the annotation, or state semantics = "siddhi" in the scenario if the worker is meant to run on event time.`,
	})
	WallClock = register(Deviation{
		Name: "wall-clock", Area: timersArea, IsNondeterministic: true,
		Construct:  "a timed output rate, CRON or a trigger under @app:playback",
		Siddhi:     "schedules them from the server's clock, so they are unrelated to old event timestamps",
		Documented: "schedules them on the timeline, which the siddhi semantics also takes as the server's clock",
		Rewrite:    "In playback, use TUMBLING_TIME instead of a timed output rate, CRON or a trigger.",
	})
	HashOrder = register(Deviation{
		Name: "hash-order", Area: timersArea, IsNondeterministic: true,
		Construct: "partition keys, sessions or named windows that are due together; a broadcast to a partition; the rows of a keyed table or of an aggregation; " +
			"a unique batch without external time; a join with unique:EVER or unique:FIRST",
		Siddhi:     "takes them in the order of a hash table",
		Documented: "takes them in order of creation, as the siddhi semantics does",
		Rewrite:    "Do not depend on their order, or sort the rows with ORDER BY over a tumbling window.",
	})
)
