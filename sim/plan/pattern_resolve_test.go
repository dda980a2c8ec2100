package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
)

func resolvePatternQuery(t *testing.T, text string) *plan.Query {
	t.Helper()
	return resolveApp(t, prelude+"from "+text+" insert into O", plan.Options{Requested: []string{"O"}}).Queries[0]
}

func TestPatternSlotOrderAndGroups(t *testing.T) {
	for text, expected := range map[string]string{
		"every a=S and b=R -> (c=S -> every (R -> d=S))":                 "b a | c | R | d | [{0 0} {2 3}]",
		"not S and a=R -> b=R or not S for 1 sec":                        "a S | b S | []",
		"every (not S for 1 sec or not R for 1 sec), a=S":                "R S | a | [{0 0}]",
		"every (a=S -> not R for 1 sec) -> b=S -> every not R for 1 sec": "a | R | b | R | [{0 1} {3 3}]",
		"every (not R for 1 sec -> a=S)":                                 "R | a | [{0 1}]",
		"every a=S, b=R*":                                                "a | b | [{0 0}]",
		strings.Repeat("S, ", plan.MaxOperandCount-1) + "S":              strings.Repeat("S | ", plan.MaxOperandCount) + "[]",
	} {
		pattern := resolvePatternQuery(t, text+" select 1 as one").GetPattern()
		var parts []string
		for _, step := range pattern.Steps {
			for _, operand := range step.Operands {
				parts = append(parts, operand.Name)
			}
			parts = append(parts, "|")
		}
		assertEqual(t, text, fmt.Sprint(strings.Join(parts, " "), " ", pattern.Groups), expected)
	}
}

// formatSlotReferences lists the source columns that q reads, in evaluation order, as slot[event].attribute.
// The event is omitted for a column of an input.
func formatSlotReferences(q *plan.Query) string {
	var references []string
	attributes := q.ListSourceAttributes()
	for root := range q.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			if e.Opcode != expr.OpColumn || e.Column.Slot != expr.Input {
				return
			}
			input, _ := q.LocateColumn(e.Column.Index)
			event := ""
			if column, isExtra := q.GetPattern().FindExtraColumn(e.Column.Index); column.Kind == plan.SlotAttributeList {
				event = "[all]"
			} else if isExtra {
				event = fmt.Sprint([]int{column.EventIndex})
			}
			references = append(references, fmt.Sprint(input.Index, event, ".", attributes[e.Column.Index].Name))
		})
	}
	return strings.Join(references, ", ")
}

func TestPatternReferences(t *testing.T) {
	for text, expected := range map[string]string{
		"a=S<2> -> b=R[k == a.k and a[0].v < a[last - 1].v + a[last].v] select w": "1.k, 0.k, 0[0].v, 0[-2].v, 0.v, 1.w",
		"a=S[a.v > a[last].v + a[last - 2].v]<2> select v":                        "0.v, 0[-2].v, 0[-4].v, 0.v",
		"a=S<2> select a.v, a[0].k, a[1].n, a[last].o having a.v > 0":             "0[all].v, 0.k, 0[1].n, 0[-1].o, 0.v",
		"S[S[last].v > 0]<2> select S.v":                                          "0.v, 0.v",
		"a=S[k == b.k] and b=R select a.k":                                        "1.k, 0.k, 1.k",
		"S -> S[S.v < v] select S.k":                                              "0.v, 1.v, 0.k",
		"a=S[a[last] is null]<2> -> R[a is null] select a[1] is null as m":        "0[-2].a IS NULL, 0[-1].a IS NULL, 0[1].a IS NULL",
		"a=S -> R[eventTimestamp(a) > 0] select eventTimestamp(a) as t":           "0[-1].eventTimestamp(a), 0[0].eventTimestamp(a)",
		"a=S[v is null] -> v=R select sum(w) as k having k > 0 and a.n > 0":       "0.v, 1.w, 0.n",
		"a=S[b[1] is null] and b=R select v":                                      "0[-1].b IS NULL, 1.v",
		"not S[b[1] is null] and b=R select w":                                    "0[1].b IS NULL, 0.w",
		"every R select *":                                                        "0.k, 0.w",
	} {
		assertEqual(t, text, formatSlotReferences(resolvePatternQuery(t, text)), expected)
	}
}

func TestPatternDefinesGivenStream(t *testing.T) {
	app := resolveApp(t, prelude+"from a=S<2> -> b=R select a.v, b.w insert into P; from P insert into O", plan.Options{Requested: []string{"O"}, Given: []string{"P"}})
	assertEqual(t, "attributes", app.FindStream("P").Attributes.String(), "(v object, w double)")
}
