package deviation

const ratesArea = "Output rates"

// The deviations of output rates.
var (
	FirstMiscount = register(Deviation{
		Name: "first-miscount", Area: ratesArea,
		Construct:  "`OUTPUT FIRST` without aggregates over a tumbling window or a join, or `FIRST EVERY 1 EVENTS`",
		Siddhi:     "takes each reset for a row; with a count of 1, passes one row and no more",
		Documented: "counts only rows",
		Rewrite:    "Insert the rows into a stream, and apply `OUTPUT FIRST` to that stream. Remove `FIRST EVERY 1 EVENTS`.",
	})
	StaleSnapshot = register(Deviation{
		Name: "stale-snapshot", Area: ratesArea,
		Construct:  "`OUTPUT SNAPSHOT`",
		Siddhi:     "repeats saved rows, which can be missing, out of date, unsorted or unlimited; it rejects `CURRENT EVENTS` and `EXPIRED EVENTS`",
		Documented: "computes the rows again at each tick",
		Rewrite:    "Join a periodic trigger with the window, and aggregate in that join.",
	})
)
