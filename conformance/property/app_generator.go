package property

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance/generate"
)

const inputAttributes = "(k string, v long, t long, d double)"

// generateApp returns an app with random clauses around one window, which usually supports folding.
func generateApp(random generate.RandomSource) (appSource string, window windowCall) {
	window = generateWindowCall(random)
	call := window.String()
	appSource = "CREATE STREAM S " + inputAttributes + ";\n"
	q := queryTemplate{
		from: "S" + pickOptional(random, "[v > 0]", "[k != 'b']") + " WINDOW " + call, into: "Out",
		rates: []string{"LAST EVERY 2 EVENTS", "FIRST EVERY 3 EVENTS", "ALL EVERY 3 EVENTS", "ALL EVERY 1 min", "FIRST EVERY 1 sec", "LAST EVERY 1 sec"},
	}
	if random(8) == 7 { // a table that changes while a batch is open
		appSource += "CREATE TABLE Seen (v long);\nINSERT INTO Seen SELECT v FROM S;\n"
		q.items = []string{"(Seen.v > v) IN Seen AS found"}
	}
	if window.canReplaceTime {
		q.items = append(q.items, "t")
	}
	var downstreamQuery string
	if random(6) == 5 {
		q.into = "Middle"
		downstreamQuery = "INSERT INTO Out SELECT k, count() AS n, max(eventTimestamp()) AS stamp FROM Middle WINDOW " +
			random.PickOne("TUMBLING()", "SLIDING_TIME(10)", "TUMBLING_TIME(10, 0)") + ";\n"
	}
	generateStatements := random.PickOne(generateStreamQuery, generateStreamQuery, generateStreamQuery, generateStreamQuery, generateJoinQuery, generateNamedWindowQuery, generatePartitionedQuery)
	return appSource + generateStatements(random, q, call) + downstreamQuery, window
}

func generateWindowCall(random generate.RandomSource) windowCall {
	if random(8) == 7 {
		return random.PickOne(listEdgeCaseCalls()...)
	}
	windows := listWindowsUnderTest()
	return random.PickOne(windows[0], windows[0], windows[1], random.PickOne(windows...), random.PickOne(windows...)).generateCall(random)
}

// listEdgeCaseCalls returns calls with arguments that no window property generates. They have no reference model.
func listEdgeCaseCalls() []windowCall {
	newCall := func(window, args string) windowCall {
		return windowCall{windowName: window, formatLeadingArgs: func(windowCall) []string { return []string{args} }}
	}
	newExternalTimeCall := func(args string) windowCall {
		c := newCall("TUMBLING_EXTERNAL_TIME", args)
		c.canReplaceTime = true
		return c
	}
	return []windowCall{
		newCall("SORT", "2, k, 'desc', v"), newCall("SORT", "3, v, 'DESC', d, 'asc'"),
		newCall("TUMBLING_LENGTH", "0"), newCall("TUMBLING_LENGTH", "0, true"), newCall("SLIDING_LENGTH", "0"),
		newExternalTimeCall("t, 10, v"), newExternalTimeCall("t, 10, 0, 3"), newExternalTimeCall("t, 10, 0, 0, true"),
	}
}

// The app structures. Each function returns the statements for q and a formatted window call.

func generateStreamQuery(random generate.RandomSource, q queryTemplate, _ string) string {
	q.from += pickOptional(random, "[v < 5]", "[currentTimeMillis() % 2 == 0]")
	q.rates = append(q.rates, "SNAPSHOT EVERY 1 sec")
	return q.generateQuery(random)
}

func generateJoinQuery(random generate.RandomSource, q queryTemplate, _ string) string {
	q.from += random.PickOne("", " LEFT OUTER", " UNIDIRECTIONAL", " RIGHT OUTER", " FULL OUTER") + " JOIN U" +
		random.PickOne(" WINDOW SLIDING_LENGTH(2)", "", " WINDOW SLIDING_TIME(1 sec)") + " ON k == other"
	return "CREATE STREAM U (other string);\n" + q.generateQuery(random)
}

func generateNamedWindowQuery(random generate.RandomSource, q queryTemplate, call string) string {
	q.from = "W"
	output := random.PickOne("", " OUTPUT CURRENT EVENTS", " OUTPUT EXPIRED EVENTS")
	return fmt.Sprintf("CREATE WINDOW W %s %s%s;\nINSERT INTO W FROM S;\n%s", inputAttributes, call, output, q.generateQuery(random))
}

func generatePartitionedQuery(random generate.RandomSource, q queryTemplate, call string) string {
	key := random.PickOne("k", "k", "v > 0 AS 'high' OR v < 5 AS 'low'")
	return fmt.Sprintf("PARTITION WITH (%s OF S) BEGIN\n%sEND;\n", key, generateStreamQuery(random, q, call))
}

// queryTemplate is the part of a query that is fixed before its clauses are generated.
type queryTemplate struct {
	from, into string
	items      []string
	rates      []string // candidate OUTPUT rates
}

func (q queryTemplate) generateQuery(random generate.RandomSource) string {
	items := []string{"k", random.PickOne("sum(v)", "count()", "avg(v)", "max(v)", "min(v)", "distinctCount(v)", "v") + " AS x"}
	for i := range random(3) {
		items = append(items, fmt.Sprintf("%s AS y%d", random.PickOne(
			"sum(d)", "max(t)", "avg(d)", "stdDev(d)", "min(d)", "maxForever(v)", "minForever(d)", "and(v > 0)", "or(v > 5)",
			"v", "v + count()", "eventTimestamp()", "max(eventTimestamp())", "currentTimeMillis()", "max(currentTimeMillis())",
		), i))
	}
	rate := pickOptional(random, q.rates...)
	if rate != "" {
		rate = "OUTPUT " + rate
	}
	clauses := slices.DeleteFunc([]string{
		"INSERT" + pickOptional(random, " ALL EVENTS", " EXPIRED EVENTS") + " INTO " + q.into,
		"SELECT " + strings.Join(append(items, q.items...), ", "),
		"FROM " + q.from,
		random.PickOne("GROUP BY k", "", "GROUP BY k, v"),
		pickOptional(random, "HAVING x > 2", "HAVING x < 5", "HAVING currentTimeMillis() % 2 == 0"),
		pickOptional(random, "ORDER BY x DESC", "ORDER BY k"),
		pickOptional(random, "LIMIT 1", "LIMIT 2 OFFSET 1"),
		rate,
	}, func(clause string) bool { return clause == "" })
	return strings.Join(clauses, "\n") + ";\n"
}

// pickOptional returns "" in about 3 of 4 calls, and otherwise one of choices.
func pickOptional(random generate.RandomSource, choices ...string) string {
	if random(4) < 3 {
		return ""
	}
	return random.PickOne(choices...)
}
