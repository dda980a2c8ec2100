package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
)

// listStaticFindings returns the general findings that need no run. They are not deviations.
func (f *appAnalysis) listStaticFindings() []Finding {
	findings := findIgnoredAnnotations(f.app.Syntax)
	for _, q := range f.app.Queries {
		if e := f.findUngroupedAttribute(q); e != nil {
			name := query.FormatExpr(e.Syntax)
			findings = append(findings, Finding{
				Name: plainAttribute, Pos: e.Syntax.GetStart(),
				Message: fmt.Sprintf("%s is selected with an aggregate but without GROUP BY: "+
					"its value is from the last event, while the aggregate covers every %[1]s", name),
				Fix: fmt.Sprintf("add GROUP BY %s, or remove it from the select list", name),
			})
		}
		if pos := findNodePos(q.Select, isRowCount); pos != noPos && f.mayExpireUncounted(q) {
			findings = append(findings, Finding{
				Name: negativeCount, Pos: pos,
				Message: "this count can become negative, because events that were never counted can expire",
				Fix:     "count over a window that emits all events, or insert the rows into a stream and count that in a window of its own",
			})
		}
	}
	for _, s := range f.sites {
		if a := &s.Args; a.Timeout > 0 && a.Timeout < a.Period {
			findings = append(findings, Finding{
				Name: repeatedRows, Pos: s.Syntax.Pos,
				Message: fmt.Sprintf("the timeout of %d ms is shorter than the period of %d ms, "+
					"so a batch is emitted early, and then again in full", a.Timeout, a.Period),
				Fix: "make the timeout longer than the period, or make the consumer overwrite the earlier rows",
			})
		}
	}
	return findings
}

func isRowCount(e *expr.Expr) bool { return e.IsAggregate() && e.Aggregate.Function.CountsRows }

// findUngroupedAttribute returns an attribute that an aggregating query without GROUP BY selects from its last event, or nil.
func (f *appAnalysis) findUngroupedAttribute(q *plan.Query) *expr.Expr {
	if len(q.Aggregates) == 0 || len(q.GroupBy) > 0 {
		return nil
	}
	varies := func(c *expr.Column) bool { return c.Slot == expr.Input && !f.isConstantInAggregate(q, c) }
	for _, e := range q.Select {
		if attribute := findColumnOutsideAggregates(e, varies); attribute != nil {
			return attribute
		}
	}
	return nil
}

// isConstantInAggregate reports whether c has one value in all events that q's aggregates cover. That is true
// of a partition key, of an event time that the window replaces by the end of its batch, and of
// the attributes of a join side without a window, whose every event resets the aggregates.
func (f *appAnalysis) isConstantInAggregate(q *plan.Query, c *expr.Column) bool {
	in, i := q.LocateColumn(c.Index)
	if q.GetJoin() != nil && q.Source.IsTrigger(in) && in.GetEffectiveWindow() == nil {
		return true
	}
	if w := in.GetEffectiveWindow(); w != nil && w.Args.Replace && w.Args.Time == i {
		return true
	}
	return f.keyAttributes[q.Partition][in.ListAttributes()[i].Name]
}

var ignoredAnnotationEffects = map[string]struct{ effect, fix string }{
	"async":   {"forwards events on other threads, which changes their chunks and their order", "remove it where order or chunks matter"},
	"onerror": {"redirects failed events", "test the error handling on a real engine"},
}

func findIgnoredAnnotations(app *query.App) []Finding {
	annotations := slices.Clone(app.Annotations)
	for _, s := range app.Statements {
		annotations = append(annotations, query.GetHeader(s).Annotations...)
		if p, ok := s.(*query.Partition); ok {
			for _, q := range p.Queries {
				annotations = append(annotations, q.Annotations...)
			}
		}
	}
	var findings []Finding
	for _, annotation := range annotations {
		if ignored, ok := ignoredAnnotationEffects[strings.ToLower(annotation.Name)]; ok {
			findings = append(findings, Finding{
				Name: ignoredAnnotation, Pos: annotation.Pos,
				Message: fmt.Sprintf("@%s is ignored by the simulator, but in production it %s", annotation.Name, ignored.effect),
				Fix:     ignored.fix,
			})
		}
	}
	return findings
}
