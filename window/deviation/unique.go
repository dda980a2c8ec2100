package deviation

const uniqueArea = "Unique windows"

// The deviations of the unique windows.
var (
	ConcatenatedKey = register(Deviation{
		Name: "concatenated-key", Area: uniqueArea,
		Construct:  "unique:EVER or unique:FIRST with several keys, or with a string key",
		Siddhi:     "concatenates the keys as text, so ('a', 'bc') equals ('ab', 'c'), and null equals 'null'",
		Documented: "compares each key by value",
		Rewrite:    "Put a constant that no key contains between the keys, as in unique:EVER(a, '|', b). Filter out null keys.",
	})
	UniqueLengthChunk = register(Deviation{
		Name: "unique-length-chunk", Area: uniqueArea,
		Construct:  "unique:SLIDING_LENGTH with a chunk of several events",
		Siddhi:     "loses all events of the chunk but the first",
		Documented: "processes every event",
		Rewrite:    "Split the chunk with TUMBLING(1) in an earlier query.",
	})
	UniqueLengthCursor = register(Deviation{
		Name: "unique-length-cursor", Area: uniqueArea,
		Construct: "unique:SLIDING_LENGTH with more than n keys, or in a join",
		Siddhi: "never forgets a key, and often fails to remove a replaced event from its queue or to append a new one. " +
			"Events then expire twice or never, and a join finds replaced events",
		Documented: "retains the latest event of the n keys that arrived last",
		Rewrite:    "Use unique:EVER if the number of keys is bounded, and otherwise unique:SLIDING_TIME.",
	})
	RepeatedBatch = register(Deviation{
		Name: "repeated-batch", Area: uniqueArea,
		Construct:  "a chunk that closes several batches of unique:TUMBLING_LENGTH or unique:TUMBLING_FIRST",
		Siddhi:     "puts these batches in one chunk, and processes that chunk once for each batch",
		Documented: "emits each batch once, as its own chunk",
		Rewrite:    "Split the chunk with TUMBLING(1) in an earlier query.",
	})
	SharedUniqueBatch = register(Deviation{
		Name: "shared-unique-batch", Area: uniqueArea,
		Construct:  "a unique tumbling window in a partition",
		Siddhi:     "has one open batch for all partition keys, or in unique:TUMBLING_EXTERNAL_TIME one emitted batch",
		Documented: "has separate batches per partition key",
		Rewrite:    "Remove the partition, add its key to the window's key with str:concat, and use GROUP BY. A count then covers all keys.",
	})
	FullBatchDrop = register(Deviation{
		Name: "full-batch-drop", Area: uniqueArea,
		Construct:  "a batch of unique:TUMBLING_TIME_LENGTH that reaches n keys",
		Siddhi:     "drops all events until the next boundary, and expires nothing at that boundary",
		Documented: "opens a new batch, which closes at that boundary or at n keys",
		Rewrite:    "Use unique:TUMBLING_TIME or unique:TUMBLING_LENGTH.",
	})
	LongBatchStart = register(Deviation{
		Name: "long-batch-start", Area: uniqueArea,
		Construct:  "unique:TUMBLING_EXTERNAL_TIME with a start of type long, such as 0L or 5 sec",
		Siddhi:     "does not load the worker",
		Documented: "accepts it, as the other tumbling windows do",
		Rewrite:    "Write the start as an int: its offset within the period, in milliseconds.",
	})
)
