package deviation

const joinsArea = "Joins"

// The deviations of joins.
var (
	EndlessBatch = register(Deviation{
		Name: "endless-batch", Area: joinsArea,
		Construct: "a join with a tumbling window whose INSERT or OUTPUT clause lists only current events",
		Siddhi: "never expires a batch, so the join matches all past batches of TUMBLING_TIME and TUMBLING_LENGTH, " +
			"and no event of TUMBLING",
		Documented: "matches the events that are current and have not expired",
		Rewrite:    "Declare the window as a named window with OUTPUT ALL EVENTS, and join with that.",
	})
	JoinContent = register(Deviation{
		Name: "join-content", Area: joinsArea,
		Construct: "a join with SESSION, CRON, TUMBLING_EXPRESSION, SORT, or unique:TUMBLING_EXTERNAL_TIME with a timeout or in a partition",
		Siddhi: "matches no event of SESSION or CRON, and does not load a search of a named CRON window. In TUMBLING_EXPRESSION " +
			"it matches the events that are not current yet, which then never expire. " +
			"Without expired events in the output, it matches only those unique batches that a timeout has emitted, " +
			"and in a partition without a timeout it throws an exception. " +
			"It searches SORT in arrival order until an event has expired",
		Documented: "matches the events that are current and have not expired, in the window's order",
		Rewrite: "Insert the window's current events into a table, delete its expired events by a unique key, and join with the table. " +
			"For SORT, add ORDER BY to the join.",
	})
	MissingJoinReset = register(Deviation{
		Name: "missing-join-reset", Area: joinsArea,
		Construct: "an aggregate over a join with TUMBLING_EXPRESSION or TUMBLING",
		Siddhi: "does not reset the aggregates when a batch of TUMBLING_EXPRESSION, or the first batch of TUMBLING, closes, " +
			"so the unmatched pairs of an outer join stay in them",
		Documented: "resets the aggregates with each batch",
		Rewrite:    "Use TUMBLING_LENGTH or TUMBLING_TIME, which reset the aggregates with each batch.",
	})
	LostJoinRows = register(Deviation{
		Name: "lost-join-rows", Area: joinsArea,
		Construct:  "HAVING or LIMIT on a join",
		Siddhi:     "loses the rows of all later events in a chunk once it drops one event's last pair and keeps an earlier pair",
		Documented: "keeps the rows of the later events",
		Rewrite: "Move the HAVING condition into ON, or into a filter in a second query. " +
			"With LIMIT, pass the triggering stream through TUMBLING_LENGTH(1) in an earlier query, so that each chunk has one event.",
	})
	StaleStamp = register(Deviation{
		Name: "stale-stamp", Area: joinsArea,
		Construct:  "the timestamp of an expired event of SLIDING_LENGTH(0), of the included trigger of TUMBLING_EXPRESSION, or of a tumbling window that a join has searched",
		Siddhi:     "keeps the event's original timestamp",
		Documented: "sets the timestamp to the instant of expiry",
		Rewrite:    "Read the instant of expiry with currentTimeMillis() instead of eventTimestamp().",
	})
	DeferredSelfJoin = register(Deviation{
		Name: "deferred-self-join", Area: joinsArea,
		Construct: "a join of a stream with itself, given a chunk of several events",
		Siddhi: "emits no row until it has joined the whole chunk, so an exception loses the rows of the earlier events, " +
			"and a later event does not see what those rows write to a table",
		Documented: "emits the rows of each event before it joins the next",
		Rewrite:    "Pass the stream through TUMBLING_LENGTH(1) in an earlier query, so that each chunk has one event.",
	})
	SilentSelfJoin = register(Deviation{
		Name: "silent-self-join", Area: joinsArea,
		Construct:  "a join of a named window with itself whose right side is UNIDIRECTIONAL",
		Siddhi:     "delivers the window's events only to the left side, so the join emits no row",
		Documented: "pairs each event of the right side with the window's content",
		Rewrite:    "Swap the sides, so that the left side is UNIDIRECTIONAL.",
	})
)
