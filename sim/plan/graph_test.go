package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/plan"
)

func joinQueryLabels(queries []*plan.Query) string {
	var labels []string
	for _, q := range queries {
		labels = append(labels, q.Label)
	}
	return strings.Join(labels, " ")
}

func TestGraphEdges(t *testing.T) {
	app := loadApp(t, `
		@name('store') from S select k, n as a insert into T;
		@name('left') from S[(T.k == k) in T] select k insert into A;
		@name('right') from R as x join R as y select x.k insert into A;
		@name('merge') from A insert into O;
		@name('other') from S insert into P`)
	for name, expected := range map[string][3]string{
		"S":    {"", "store left other", ""},
		"R":    {"", "right", ""},
		"T":    {"store", "left", "store"},
		"A":    {"left right", "merge", "left right store"},
		"O":    {"merge", "", "merge left right store"},
		"Busy": {"", "", ""},
	} {
		stream := app.FindStream(name)
		assertEqual(t, "writers, readers and upstream queries of "+name, [3]string{
			joinQueryLabels(app.ListWriters(stream)), joinQueryLabels(app.ListReaders(stream)), joinQueryLabels(app.ListUpstreamQueries(stream)),
		}, expected)
	}
	upstream := app.ListUpstreamQueries(app.FindStream("P"), app.FindStream("A"), app.FindStream("T"))
	assertEqual(t, "upstream queries of P, A and T", joinQueryLabels(upstream), "other left right store")
}

func TestGraphCycles(t *testing.T) {
	for _, c := range []struct {
		name, source string
		// downstreamOfCycle lists the labels of the queries on or downstream of an event cycle.
		downstreamOfCycle string
		sortedStreams     string
		isSortComplete    bool
	}{
		{
			name:          "acyclic",
			source:        "from Busy select k, 1.0 as w insert into R; from R insert into O; from S select k, n insert into Busy",
			sortedStreams: "S T W Busy R O", isSortComplete: true,
		},
		{
			name: "stream cycle",
			source: `@name('entry') from S select k, n insert into Busy; @name('forward') from Busy insert into A;
				@name('back') from A insert into Busy; @name('exit') from A insert into O`,
			downstreamOfCycle: "forward back exit", sortedStreams: "S R T W",
		},
		{
			name:              "self-loop",
			source:            "@name('loop') from R insert into R; @name('exit') from R insert into O; @name('other') from S insert into P",
			downstreamOfCycle: "loop exit", sortedStreams: "S T W Busy P",
		},
		{
			name:          "cycle through a table",
			source:        "@name('read') from S join T select S.k, a insert into A; @name('write') from A insert into T; from A insert into O",
			sortedStreams: "S R W Busy",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			app := loadApp(t, c.source)
			downstream := slices.DeleteFunc(slices.Clone(app.Queries), func(q *plan.Query) bool { return !app.IsDownstreamOfCycle(q) })
			assertEqual(t, "IsDownstreamOfCycle", joinQueryLabels(downstream), c.downstreamOfCycle)
			assertEqual(t, "HasEventCycle", app.HasEventCycle(), c.downstreamOfCycle != "")
			sorted, isComplete := app.SortStreams()
			assertEqual(t, "sorted streams", joinStreamNames(sorted), c.sortedStreams)
			assertEqual(t, "isComplete", isComplete, c.isSortComplete)
			assertEqual(t, "upstream query count", len(app.ListUpstreamQueries(app.Requested...)), len(app.Queries))
		})
	}
}
