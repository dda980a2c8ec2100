package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func (w *printer) writeQuery(q *Query, annotations []Annotation) {
	if q.Pattern.FindNestedQuery() != nil {
		return
	}
	w.writeAnnotations(annotations)
	w.writeStrings("from ")
	if q.Pattern != nil {
		w.writePattern(q.Pattern)
	} else {
		w.writeInput(q.From)
	}
	if j := q.Join; j != nil {
		w.writeStrings(" ", getJoinKeywords(j), " ")
		w.writeInput(j.Right)
		w.writeClause(" on ", j.On)
		w.writeBucketSelection(j.Buckets)
	}
	w.writeSelectList(q.SelectItems)
	w.writeClauses(q)
	w.writeAction(q.Action)
	w.writeStrings(";\n")
}

func getJoinKeywords(j *Join) string {
	switch {
	case j.LeftOuter && j.RightOuter:
		return "full outer join"
	case j.LeftOuter:
		return "left outer join"
	case j.RightOuter:
		return "right outer join"
	}
	return "join"
}

// writeClause writes keyword and e, or nothing if e is nil.
func (w *printer) writeClause(keyword string, e Expr) {
	if e != nil {
		w.writeStrings(keyword)
		w.writeExpr(e, orPrecedence)
	}
}

func (w *printer) writeStreamName(s StreamName) {
	w.writeStrings(s.getPrefix())
	w.writeName(s.Text)
}

func (w *printer) writeInput(in *Input) {
	w.writeStreamName(in.Stream)
	w.writeStages(in.Before)
	if in.Window != nil {
		w.writeStrings("#window.")
		w.writeWindow(in.Window)
	}
	w.writeStages(in.After)
	w.writeAlias(in.Alias)
	if in.Unidirectional {
		w.writeStrings(" unidirectional")
	}
}

func (w *printer) writeStages(stages []Stage) {
	for _, stage := range stages {
		if stage.Function != nil {
			w.writeStrings("#")
			w.writeCall(stage.Function)
		} else {
			w.writeClause("[", stage.Filter)
			w.writeStrings("]")
		}
	}
}

func (w *printer) writeWindow(call *Call) {
	classic := *call
	if t := window.Lookup(call.GetQualifiedName()); t != nil {
		classic.Namespace, classic.Name = t.GetNamespace(), strings.TrimPrefix(t.ClassicName, t.GetNamespace()+":")
	}
	// A condition that contains both quote characters may have no valid delimiter, so it is not reformatted.
	if text := w.formatCondition(parseWindowCondition(call)); text != "" && !strings.Contains(text, `"`) {
		classic.Args = slices.Concat([]Expr{&Literal{Value: value.OfString(text)}}, call.Args[1:])
	}
	w.writeQualifiedName(classic.Namespace, classic.Name)
	w.writeArguments(&classic)
}

// formatCondition formats an expression window's condition, in which first and last are not keywords. It returns "" for nil.
func (w *printer) formatCondition(condition Expr) string {
	if condition == nil {
		return ""
	}
	reservedWords := strings.NewReplacer(" first ", " ", " last ", " ").Replace(w.reservedWords)
	inner := printer{reservedWords: reservedWords, functionNames: w.functionNames}
	inner.writeExpr(condition, orPrecedence)
	return inner.String()
}

func (w *printer) writeAlias(alias Name) {
	if alias.Text != "" {
		w.writeStrings(" as ")
		w.writeName(alias.Text)
	}
}

func (w *printer) writeSelectList(items []SelectItem) {
	w.writeStrings(" select ")
	if items == nil {
		w.writeStrings("*")
	}
	writeList(w, items, ", ", func(item SelectItem) {
		w.writeExpr(item.Expr, orPrecedence)
		w.writeAlias(item.Alias)
	})
}

// writeClauses writes the clauses in the only order that classic Siddhi accepts.
func (w *printer) writeClauses(q *Query) {
	if q.GroupBy != nil {
		w.writeStrings(" group by ")
		writeList(w, q.GroupBy, ", ", w.writeAttributeRef)
	}
	w.writeClause(" having ", q.Having)
	if q.OrderBy != nil {
		w.writeStrings(" order by ")
		writeList(w, q.OrderBy, ", ", func(s SortKey) {
			if w.writeAttributeRef(s.Ref); s.Descending {
				w.writeStrings(" desc")
			}
		})
	}
	if q.Limit != nil {
		w.writeClause(" limit ", q.Limit)
	}
	if q.Offset != nil {
		w.writeClause(" offset ", q.Offset)
	}
	if r := q.Rate; r != nil {
		amount := formatDuration(r.Every)
		if r.ByEvents {
			amount = strconv.FormatInt(r.Every, 10) + " events"
		}
		w.writeStrings(" output ", r.Mode.String(), " every ", amount)
	}
}

func (w *printer) writeAction(a Action) {
	kindsClause := ""
	if a.EventKinds != window.Current || a.HasExplicitEventKinds {
		kindsClause = " " + FormatEventKinds(a.EventKinds) + " events"
	}
	switch a.Kind {
	case Return:
		w.writeStrings(" return", kindsClause)
	case Insert:
		w.writeStrings(" insert", kindsClause, " into ")
		w.writeStreamName(a.Target)
	default:
		w.writeStrings(" ", a.Kind.String(), " ")
		if a.Kind == Upsert {
			w.writeStrings("into ")
		}
		if w.writeStreamName(a.Target); kindsClause != "" {
			w.writeStrings(" for", kindsClause)
		}
		w.writeAssignments(a)
		w.writeClause(" on ", a.On)
	}
}

// writeAssignments qualifies each target with the table name, as the classic Siddhi manual does.
func (w *printer) writeAssignments(a Action) {
	if a.Set != nil {
		w.writeStrings(" set ")
	}
	writeList(w, a.Set, ", ", func(set Assignment) {
		target := *set.Target
		if target.Qualifier.Text == "" {
			target.Qualifier = a.Target.Name
		}
		w.writeAttributeRef(&target)
		w.writeClause(" = ", set.Value)
	})
}

// FormatEventKinds returns the keyword that precedes EVENTS for kinds.
func FormatEventKinds(kinds window.Kind) string {
	return [...]string{window.Current: "current", window.Expired: "expired", window.All: "all"}[kinds]
}
