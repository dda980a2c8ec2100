package deviation

const patternsArea = "Patterns and sequences"

// The deviations of patterns and sequences.
var (
	AndOrder = register(Deviation{
		Name: "and-order", Area: patternsArea,
		Construct:  "a pattern whose only step is an AND of two events",
		Siddhi:     "emits no row if the event of the left operand arrives last",
		Documented: "accepts the two events in either order",
		Rewrite:    "Write one query for each order, with -> in place of AND.",
	})
	SequenceCountMin = register(Deviation{
		Name: "sequence-count-min", Area: patternsArea,
		Construct:  "a count with a minimum of 2 or more in a sequence",
		Siddhi:     "discards the match after the count's first event, so the sequence never completes",
		Documented: "collects consecutive events up to the minimum, and then continues",
		Rewrite:    "Repeat the operand once for each required event, as in B, B for B<2>.",
	})
	SequenceLastCount = register(Deviation{
		Name: "sequence-last-count", Area: patternsArea,
		Construct:  "a count with a minimum of 1 or more as the last step of a sequence",
		Siddhi:     "never completes the sequence",
		Documented: "completes the sequence when the count reaches its minimum",
		Rewrite:    "Repeat the operand once for each required event, as in B for B+.",
	})
	SequenceWithoutEvery = register(Deviation{
		Name: "sequence-without-every", Area: patternsArea,
		Construct:  "a sequence without EVERY whose second step has an absence",
		Siddhi:     "starts the sequence again after it has matched or failed",
		Documented: "matches once",
		Rewrite:    "Add EVERY to match repeatedly, or join the steps with -> to match once.",
	})
	SequenceIgnoredAbsence = register(Deviation{
		Name: "sequence-ignored-absence", Area: patternsArea,
		Construct:  "a sequence with EVERY and an absence between its first and last steps",
		Siddhi:     "extends EVERY over all steps but the last, and does not test events against the later steps of that group",
		Documented: "applies EVERY to the first step, and drops a match when an event violates the absence",
		Rewrite:    "Join the steps with ->.",
	})
	AbsenceRestart = register(Deviation{
		Name: "absence-restart", Area: patternsArea,
		Construct:  "NOT … FOR in the first step of a pattern, without EVERY",
		Siddhi:     "starts the duration again at each event that violates the absence",
		Documented: "measures the duration once, from the start of the app",
		Rewrite:    "Make a start trigger the first step, and the absence the second.",
	})
	SharedLastHit = register(Deviation{
		Name: "shared-last-hit", Area: patternsArea,
		Construct:  "NOT … FOR in an AND or an OR after the first step",
		Siddhi:     "skips the deadlines of all partial matches for one duration after an event violates the absence of one of them",
		Documented: "drops only the matches whose filter the event passes",
		Rewrite:    "Partition the streams by the key that the filter compares, so that each key has its own deadlines.",
	})
	PartitionIdleTimer = register(Deviation{
		Name: "partition-idle-timer", Area: patternsArea,
		Construct:  "NOT … FOR as a later step of a pattern in a partition",
		Siddhi:     "repeats the deadline of a dropped match, which in a sequence can discard a later match",
		Documented: "runs each partition instance like the same query outside a partition",
		Rewrite:    "Join the steps with ->.",
	})
	LostMatchRows = register(Deviation{
		Name: "lost-match-rows", Area: patternsArea,
		Construct: "a pattern whose last step reads the same stream as a NOT without FOR, or as an earlier count; a sequence with a count that ends in an AND; an EVERY group that starts with an absence in a pair and has a later AND",
		Siddhi: "tests a completed match again at that operand, and loses the rows of the later matches that the same event completed. " +
			"It emits one row for a match that an event completes several times, or the same values twice if both operands of an AND complete it. If the filter of the NOT is true for nulls, it can throw on that event and on all later ones",
		Documented: "emits a row for each completed match",
		Rewrite:    "Insert the events of that operand into a stream of their own in an earlier query, and read that stream.",
	})
	WithinOverrun = register(Deviation{
		Name: "within-overrun", Area: patternsArea,
		Construct:  "WITHIN on a pattern with a later EVERY, or whose partial matches or timestamps can be out of order",
		Siddhi:     "completes a match that is too old if EVERY has restarted it, or if it waits behind a younger match",
		Documented: "completes a match only if its events are within the duration",
		Rewrite:    "Also compare eventTimestamp() with the timestamp of the first event in HAVING.",
	})
	WithinStart = register(Deviation{
		Name: "within-start", Area: patternsArea,
		Construct:  "WITHIN on a pattern whose first step is an absence or an optional count",
		Siddhi:     "ignores WITHIN if the first step holds no event",
		Documented: "measures from the earliest step that holds an event",
		Rewrite:    "Also compare eventTimestamp() with the timestamp of the first event in HAVING.",
	})
	WithinMarker = register(Deviation{
		Name: "within-marker", Area: patternsArea,
		Construct:  "WITHIN on a pattern whose first step has NOT … FOR in an AND or an OR",
		Siddhi:     "drops a match as too old once the absence has elapsed before the other operand's event",
		Documented: "drops a match only if its events are too far apart",
		Rewrite:    "Remove WITHIN, and compare the timestamps of the events in HAVING.",
	})
)
