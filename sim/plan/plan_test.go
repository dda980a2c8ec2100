package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func buildSymbolTable(t testing.TB, text string) *plan.SymbolTable {
	t.Helper()
	syntax, err := query.Parse(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
	if err != nil {
		t.Fatal(err)
	}
	symbolTable, err := plan.BuildSymbolTable(syntax, nil)
	if err != nil {
		t.Fatal(err)
	}
	return symbolTable
}

func resolveApp(t *testing.T, text string, options plan.Options) *plan.App {
	t.Helper()
	app, err := buildSymbolTable(t, text).ResolveApp(options)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func loadApp(t *testing.T, text string) *plan.App {
	t.Helper()
	return resolveApp(t, prelude+text, plan.Options{Requested: buildSymbolTable(t, prelude+text).ListDefaultChecks()})
}

func joinStreamNames(streams []*plan.Stream) string {
	var all []string
	for _, s := range streams {
		all = append(all, s.Name)
	}
	return strings.Join(all, " ")
}

func joinReachableNames(app *plan.App) string {
	return joinStreamNames(slices.DeleteFunc(slices.Clone(app.Streams), func(s *plan.Stream) bool { return !s.IsReachable }))
}

func assertEqual[T any](t *testing.T, description string, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-expected +got):\n%s", description, diff)
	}
}

func ExampleLoad() {
	text := source.NewFile("app.sql", `
		CREATE STREAM Taps (gate string, ok bool);
		INSERT INTO Busy SELECT gate, count() AS n FROM Taps[ok] WINDOW TUMBLING_TIME(1 min) GROUP BY gate;`)
	app, err := plan.Load(text.GetFullExcerpt(), nil)
	if err != nil {
		fmt.Println(source.FormatError(err))
		return
	}
	fmt.Println(app.ListInputStreams()[0].Name, "->", app.Requested[0].Name, app.Requested[0].Attributes)
	// Output: Taps -> Busy (gate string, n long)
}

const pipelineSource = `
	from In[(Known.k == k) in Known] insert into Mid;
	@source(type = 'http') define stream In (k string);
	define stream In2 (k string);
	define stream Unused (k string);
	define table Known (k string);
	define table Log (k string);
	create sink Out (k string);
	define trigger Tick at every 5 sec;
	from Mid insert into Out;
	from Out insert into Tail;
	from In2 insert into Known;
	from In2 delete Log on Log.k == k;
	from In2 insert into Seen;
	from every a = Seen -> b = Seen select a.k insert into Alarms;
	partition with (k of In) begin from In insert into #Dead end`

func TestSymbolTable(t *testing.T) {
	symbolTable := buildSymbolTable(t, pipelineSource)
	assertEqual(t, "names", strings.Join(symbolTable.ListNames(), " "), "In In2 Unused Known Log Out Tick Mid Tail Seen Alarms")
	assertEqual(t, "default checks", strings.Join(symbolTable.ListDefaultChecks(), " "), "Log Out Tail Alarms")
	assertEqual(t, "HasName", []bool{symbolTable.HasName("Mid"), symbolTable.HasName("mid"), symbolTable.HasName("Dead"), symbolTable.HasName("#Dead")}, []bool{true, false, false, false})
	if _, err := symbolTable.ResolveApp(plan.Options{Requested: []string{"Tale"}}); err == nil || !strings.Contains(err.Error(), "did you mean Tail?") {
		t.Errorf("expected a suggestion of Tail, got %v", err)
	}
}

func TestReachability(t *testing.T) {
	app := resolveApp(t, pipelineSource, plan.Options{Requested: []string{"Out", "Out"}})
	assertEqual(t, "streams", joinStreamNames(app.Streams), "In In2 Unused Known Log Out Tick Mid")
	assertEqual(t, "reachable", joinReachableNames(app), "In In2 Known Out Mid")
	assertEqual(t, "requested", joinStreamNames(app.Requested), "Out")
	assertEqual(t, "inputs", joinStreamNames(app.ListInputStreams()), "In In2")
	assertEqual(t, "reads", joinStreamNames(app.Queries[0].ListReadStreams()), "In Known")
	assertEqual(t, "queries and partitions", []int{len(app.Queries), len(app.Partitions)}, []int{3, 0})
}

func TestGivenStreams(t *testing.T) {
	const text = prelude + `
		from S#window.custom:first(k) select k, v * 2.0 as x insert into A;
		from A#log()[json:isExists(k, 'a')] select x, count() as n insert into B;
		from B insert into O;
		from (from S return) select k insert into P;
		from P insert into Q;`
	app := resolveApp(t, text, plan.Options{Requested: []string{"O"}, Given: []string{"B"}})
	assertEqual(t, "attributes", app.FindStream("B").Attributes.String(), "(x double, n long)")
	assertEqual(t, "reachable", joinReachableNames(app), "B O")
	assertEqual(t, "inputs", joinStreamNames(app.ListInputStreams()), "S B")
	assertEqual(t, "queries", len(app.Queries), 1)

	_, err := buildSymbolTable(t, text).ResolveApp(plan.Options{Requested: []string{"Q"}, Given: []string{"P"}})
	if err == nil || !strings.Contains(err.Error(), "the attributes of the given stream P are unknown; declare P") {
		t.Errorf("expected an unknown attributes error for P, got %v", err)
	}
	app = resolveApp(t, text+"define stream P (k string)", plan.Options{Requested: []string{"Q"}, Given: []string{"P"}})
	assertEqual(t, "reachable once declared", joinReachableNames(app), "P Q")
}

func TestDuplicateDefinitionsAndCyclesResolve(t *testing.T) {
	app := loadApp(t, `CREATE WINDOW W (k string, v long) SLIDING_LENGTH(2) OUTPUT ALL EVENTS; create stream R (k string, w double);
		from R[w > 0] select k, w - 1 as w insert into R; from R insert into O`)
	assertEqual(t, "streams", joinStreamNames(app.Streams), "S R T W Busy O")
}

func TestPartitions(t *testing.T) {
	app := loadApp(t, `from S select k, 1.0 as w insert into R;
		partition with (k of S, w > 1 as 'high' or w <= 1 as 'low' of R) begin
			from S select k insert into #O; from #O select #O.k insert into O;
		end`)
	assertEqual(t, "reachable, with the key that no query reads", joinReachableNames(app), "S R #O O")
	p := app.Partitions[0]
	assertEqual(t, "labels", []string{p.Keys[1].Ranges[0].Label, p.Keys[1].Ranges[1].Label}, []string{"high", "low"})
	if inner := p.Queries[0].Target; inner.Partition != p || app.FindStream("#O") != nil || app.FindStream("O") == inner {
		t.Errorf("#O is not private to its partition")
	}
}

func TestWindowArguments(t *testing.T) {
	for call, expected := range map[string]window.Args{
		"timeBatch(1 min, -5, true)":              {Period: 60000, Start: -5, HasStart: true, Current: true},
		"TUMBLING_TIME(20, true)":                 {Period: 20, Current: true},
		"batch()":                                 {},
		"externalTimeBatch(v, 9, S.v, 3, true)":   {Time: 1, Period: 9, StartAttribute: 1, HasStartAttribute: true, Timeout: 3, Replace: true},
		"session(5 sec, k, 1 sec)":                {Period: 5000, HasKey: true, Latency: 1000},
		"sort(3, v, 'DESC', k, n, 'asc')":         {N: 3, Order: value.Order{{Index: 1, Descending: true}, {Index: 0}, {Index: 2}}},
		"expressionBatch('true', true, false)":    {IncludeTrigger: true},
		"expression('last.v - first.v < max(n)')": {},
	} {
		assertEqual(t, call, loadApp(t, "from S#window."+call+" insert into O").Queries[0].Inputs[0].GetWindow().Args, expected)
	}
}

func TestArgumentErrorsListWindowSignatures(t *testing.T) {
	for _, kind := range window.ListTypes() {
		for _, signature := range kind.Signatures {
			args := strings.Repeat(", 1.5", len(signature))
			if len(signature) == 1 && signature[0].IsKey {
				args = "" // any constant is a valid key
			}
			text := prelude + "from S#window." + kind.ClassicName + "(" + strings.TrimPrefix(args, ", ") + ") insert into O"
			_, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil)
			if len(signature) > 0 && (err == nil || !strings.Contains(err.Error(), kind.FormatUsage())) {
				t.Errorf("%s: expected an error that lists the signatures, got %v", kind.Name, err)
			}
		}
	}
}

func TestTableInWindowConditionIsReachable(t *testing.T) {
	app := loadApp(t, `define window X (k string) expression('(T.k == k) in T'); from S select k, n as a insert into T; from X insert into O`)
	assertEqual(t, "reachable", joinReachableNames(app), "S T X O")
}

func TestHavingNameResolution(t *testing.T) {
	for text, expected := range map[string]expr.Column{
		"from S select sum(v) as v having v > 1":                     {Slot: expr.Output, Type: value.Long},
		"from S select k where v > 1":                                {Slot: expr.Input, Index: 1, Type: value.Long},
		"from S select n as v group by k where S.v > 1":              {Slot: expr.Input, Index: 1, Type: value.Long},
		"from S join R select count() as c having w > 1":             {Slot: expr.Input, Index: 5, Type: value.Double},
		"from S join S select count() as c having S.n > 1":           {Slot: expr.Input, Index: 2, Type: value.Int},
		"from S as a join S select count() as c having S.n > 1":      {Slot: expr.Input, Index: 6, Type: value.Int},
		"from S as a join R select w as a having a > 1 or a is null": {Slot: expr.Output, Type: value.Double},
	} {
		e := loadApp(t, text+" insert into O").Queries[0].Having
		for e.Column == nil {
			e = e.Args[0]
		}
		assertEqual(t, text, *e.Column, expected)
	}
}

func TestJoinTriggerSides(t *testing.T) {
	for from, expected := range map[string][]bool{
		"S join R":                          {true, true},
		"S unidirectional join R":           {true, false},
		"S join R unidirectional":           {false, true},
		"T join S":                          {false, true},
		"W as a join W as b":                {true, false},
		"W as a join W as b unidirectional": {false, true},
	} {
		in := loadApp(t, "from "+from+" select 1 as x insert into O").Queries[0].GetJoin().Sides
		assertEqual(t, from, []bool{in[0].IsTrigger, in[1].IsTrigger}, expected)
	}
}

func TestPrimaryKeys(t *testing.T) {
	const table = " define table X (a int, b int, _key string); "
	for text, expected := range map[string]string{
		table:                                   "[2] true",
		table + "create index I on table X (a)": "[2] true",
		table + "create unique index I on table X (b)":                           "[1] false",
		"@primarykey('b', 'a')" + table + "create unique index I on table X (b)": "[1 0] false",
	} {
		x := resolveApp(t, text, plan.Options{Requested: []string{"X"}}).FindStream("X")
		assertEqual(t, text, fmt.Sprint(x.Key, x.KeyIsGenerated), expected)
	}
}

func TestUpdateWithoutSetCopiesByName(t *testing.T) {
	set := loadApp(t, "from S select n as a, k update T on T.k == k").Queries[0].Change.Set
	assertEqual(t, "indexes", []int{set[0].Index, set[0].Value.Column.Index, set[1].Index, set[1].Value.Column.Index}, []int{1, 0, 0, 1})
}

func TestQueryDisplayNames(t *testing.T) {
	app := loadApp(t, "@info(name = 'a') from S insert into O; @name('b') create stream P (k string) as select k from S;\nfrom S insert into O")
	assertEqual(t, "names", []string{app.Queries[0].GetDisplayName(), app.Queries[1].GetDisplayName(), app.Queries[2].GetDisplayName()}, []string{"query a", "query b", "the query at line 3"})
}

func TestGetMaxPeriod(t *testing.T) {
	for text, expected := range map[string]int64{
		"from S#window.length(5) output every 9 events insert into O":       0,
		"from S#window.time(5) output every 9 millisec insert into O":       9,
		"from S#window.session(5, k, 2) insert into O":                      7,
		"from S#window.cron('0 0 * * * ?') insert into O":                   3600000,
		"define trigger G at every 2 sec; from G insert into O":             2000,
		"define window X (k string) time(7); from S select k insert into O": 0,
	} {
		assertEqual(t, text, loadApp(t, text).GetMaxPeriod(), expected)
	}
}

// FuzzLoad checks that any source either resolves or returns an error with a position.
func FuzzLoad(f *testing.F) {
	f.Add(pipelineSource)
	for _, c := range invalidApps {
		f.Add(prelude + strings.Replace(c.app, "^", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("app.sql", text)
		syntax, err := query.Parse(file.GetFullExcerpt(), nil)
		if err != nil {
			return
		}
		symbolTable, err := plan.BuildSymbolTable(syntax, nil)
		if assertErrorHasPosition(t, err); err != nil {
			return
		}
		all := symbolTable.ListNames()
		for _, given := range [][]string{nil, all[len(all)/2:], all} {
			app, err := symbolTable.ResolveApp(plan.Options{Requested: all, Given: given})
			if assertErrorHasPosition(t, err); err == nil {
				assertStreamsResolved(t, app)
			}
		}
	})
}

func assertErrorHasPosition(t *testing.T, err error) {
	if sourceError, ok := errors.AsType[*source.Error](err); err != nil && (!ok || sourceError.Pos.File == nil) {
		t.Fatalf("expected an error with a position, got %v", err)
	}
}

func assertStreamsResolved(t *testing.T, app *plan.App) {
	streams := slices.Concat(app.Requested, app.ListInputStreams())
	for _, q := range app.Queries {
		streams = append(append(streams, q.ListReadStreams()...), q.Target)
	}
	for _, s := range streams {
		if s == nil || app.Streams[s.ID] != s || len(s.Attributes) == 0 {
			t.Fatalf("expected a resolved stream, got %v", s)
		}
	}
}

// BenchmarkLoad loads chains of queries, with varying query and attribute counts.
func BenchmarkLoad(b *testing.B) {
	for _, size := range []struct{ queries, attributes int }{{1, 2}, {2000, 2}, {20000, 2}, {2000, 200}, {2, 2000}, {2, 20000}} {
		attributes := make([]string, size.attributes)
		for i := range attributes {
			attributes[i] = fmt.Sprint("a", i)
		}
		var text strings.Builder
		fmt.Fprintf(&text, "define stream S0 (%s int);\n", strings.Join(attributes, " int, "))
		fmt.Fprintf(&text, "from S0 select %s insert into S1;\n", strings.Join(attributes, ", "))
		for i := 1; i < size.queries; i++ {
			fmt.Fprintf(&text, "from S%d[a1 > 0]#window.length(2) insert into S%d;\n", i, i+1)
		}
		b.Run(fmt.Sprintf("%d queries, %d attributes", size.queries, size.attributes), func(b *testing.B) {
			for b.Loop() {
				if _, err := plan.Load(source.NewFile("app.sql", text.String()).GetFullExcerpt(), nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
