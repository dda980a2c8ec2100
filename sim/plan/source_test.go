package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
)

// loadQuery resolves a query with the given FROM clause. X is a named window that emits only expired events.
func loadQuery(t *testing.T, from string) *plan.Query {
	t.Helper()
	return loadApp(t, "define window X (k string) length(2) output expired events; from "+from+" select 1 as x insert into O").Queries[0]
}

func joinExpressions(expressions []*expr.Expr) string {
	var parts []string
	for _, e := range expressions {
		parts = append(parts, query.FormatExpr(e.Syntax))
	}
	return strings.Join(parts, "; ")
}

func TestSourceProperties(t *testing.T) {
	type sourceProperties struct {
		IsJoin                bool
		IsTrigger, IsOptional []bool
		EventKinds            window.Kind
		Expressions           string
	}
	for from, expected := range map[string]sourceProperties{
		"S[v > 1]":                           {false, []bool{true}, []bool{false}, window.Current, ""},
		"S#window.length(1)":                 {false, []bool{true}, []bool{false}, window.All, ""},
		"S join R on v > w":                  {true, []bool{true, true}, []bool{false, false}, window.All, "v > w"},
		"S left outer join T":                {true, []bool{true, false}, []bool{false, true}, window.All, ""},
		"S right outer join R":               {true, []bool{true, true}, []bool{true, false}, window.All, ""},
		"S full outer join R unidirectional": {true, []bool{false, true}, []bool{true, true}, window.All, ""},
	} {
		q := loadQuery(t, from)
		actual := sourceProperties{
			IsJoin: q.GetJoin() != nil, EventKinds: q.Source.GetEventKinds(), Expressions: joinExpressions(q.Source.ListExpressions()),
		}
		for _, input := range q.Inputs {
			actual.IsTrigger = append(actual.IsTrigger, q.Source.IsTrigger(input))
			actual.IsOptional = append(actual.IsOptional, q.Source.IsOptional(input))
		}
		assertEqual(t, from, actual, expected)
	}
}

func TestJoinSourceRow(t *testing.T) {
	q := loadQuery(t, "R join T")
	assertEqual(t, "attributes", q.ListSourceAttributes().String(), "(k string, w double, k string, a int)")
	for sourceIndex, expected := range [][2]int{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
		input, index := q.LocateColumn(sourceIndex)
		assertEqual(t, fmt.Sprintf("LocateColumn(%d)", sourceIndex), [2]int{input.Index, index}, expected)
	}
	for i, expected := range []string{"T", "R"} {
		assertEqual(t, "GetOtherSide", q.GetJoin().GetOtherSide(q.Inputs[i]).Stream.Name, expected)
	}
}

func TestInputStages(t *testing.T) {
	type inputProperties struct {
		StageExpressions              []string
		FiltersBefore, FiltersAfter   string
		HasWindow, HasEffectiveWindow bool
		EventKinds                    window.Kind
	}
	for from, expected := range map[string]inputProperties{
		"S":                                  {nil, "", "", false, false, window.Current},
		"S[v > 1][n > 2]":                    {[]string{"v > 1", "n > 2"}, "v > 1; n > 2", "", false, false, window.Current},
		"S[v > 1]#window.length(1)[n > 2]":   {[]string{"v > 1", "", "n > 2"}, "v > 1", "n > 2", true, true, window.All},
		"S#window.expression('count() < 3')": {[]string{"count() < 3"}, "", "", true, true, window.All},
		"S#window.delay(1)":                  {[]string{""}, "", "", true, true, window.Current},
		"W[v > 1]":                           {[]string{"v > 1"}, "", "v > 1", false, true, window.All},
		"X":                                  {nil, "", "", false, true, window.Expired},
	} {
		input := loadQuery(t, from).Inputs[0]
		actual := inputProperties{
			FiltersBefore: joinExpressions(input.ListFiltersBeforeWindow()), FiltersAfter: joinExpressions(input.ListFiltersAfterWindow()),
			HasWindow: input.GetWindow() != nil, HasEffectiveWindow: input.GetEffectiveWindow() != nil, EventKinds: input.GetEventKinds(),
		}
		for _, stage := range input.Stages {
			actual.StageExpressions = append(actual.StageExpressions, joinExpressions(stage.ListExpressions()))
		}
		assertEqual(t, from, actual, expected)
	}
}

func TestQueryPredicates(t *testing.T) {
	type predicates struct{ IsGrouped, IsSnapshot, HasRateTimer, InsertsRows bool }
	for clauses, expected := range map[string]predicates{
		"select count() as c insert into O":                {IsGrouped: true, InsertsRows: true},
		"select k group by k delete T on true":             {IsGrouped: true},
		"output snapshot every 1 sec insert into O":        {IsSnapshot: true, HasRateTimer: true, InsertsRows: true},
		"output last every 1 sec insert into O":            {HasRateTimer: true, InsertsRows: true},
		"output first every 1 sec insert into O":           {InsertsRows: true},
		"output last every 2 events insert into O":         {InsertsRows: true},
		"select k, n as a update or insert into T on true": {InsertsRows: true},
		"select k update T on true":                        {},
	} {
		q := loadApp(t, "from S "+clauses).Queries[0]
		assertEqual(t, clauses, predicates{q.IsGrouped(), q.IsSnapshot(), q.HasRateTimer(), q.InsertsRows()}, expected)
	}
}

func TestIterateExpressionsFollowsEvaluationOrder(t *testing.T) {
	q := loadApp(t, "from S[v > 1] join R[w > 2] on v > w select n + 1 as m having m > 3 update T set a = m * 2 on T.a == m").Queries[0]
	assertEqual(t, "expressions", joinExpressions(slices.Collect(q.IterateExpressions())), "v > 1; w > 2; v > w; n + 1; m > 3; T.a == m; m * 2")
}

func TestSetTargetQualifierIsIgnored(t *testing.T) {
	q := loadApp(t, "from S select v update T set Other.a = v on true").Queries[0]
	assertEqual(t, "assigned attribute", q.Target.Attributes[q.Change.Set[0].Index].Name, "a")
}
