package protocol

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/aggregate"
)

// isDeclared reports whether a request defines s. An unreachable plain stream is
// included, so that the engine can receive events that only advance its clock.
func isDeclared(s *plan.Stream) bool {
	return s.Partition == nil && (s.IsReachable || s.Kind == plan.PlainStream && !s.IsImplicit)
}

func listCallableNames() []string {
	return slices.Concat(expr.ListFunctionNames(), aggregate.ListNames())
}

// formatClassicApp formats the reachable part of app in classic syntax. It omits all
// annotations except @PrimaryKey, @Index, @purge and @app:playback, so that a real engine opens no connection.
func formatClassicApp(app *plan.App) (string, error) {
	triggers := collectTriggers(app)
	var statements []query.Statement
	for _, s := range app.Streams {
		if isDeclared(s) {
			statements = append(statements, buildDefinition(s, triggers))
		}
	}
	partitions := map[*plan.Partition]*query.Partition{}
	for _, q := range app.Queries {
		unannotated, err := q.BuildClassicSyntax()
		if err != nil {
			return "", fmt.Errorf("%w: %s", conformance.ErrUnsupported, err.Error())
		}
		unannotated.Annotations = nil
		if q.Partition == nil {
			statements = append(statements, unannotated)
			continue
		}
		if partitions[q.Partition] == nil {
			partitions[q.Partition] = &query.Partition{Keys: q.Partition.Syntax.Keys}
			if purge := q.Partition.Purge; purge != nil {
				partitions[q.Partition].Annotations = []query.Annotation{purge.Syntax}
			}
			statements = append(statements, partitions[q.Partition])
		}
		partitions[q.Partition].Queries = append(partitions[q.Partition].Queries, unannotated)
	}
	annotations := slices.DeleteFunc(slices.Clone(app.Syntax.Annotations), func(a query.Annotation) bool { return !strings.EqualFold(a.Name, "playback") })
	return query.FormatApp(&query.App{Annotations: annotations, Statements: addRoutingQueries(app, statements, partitions)}, listCallableNames()...), nil
}

// collectTriggers returns the triggers by name, each with only its timing setting.
func collectTriggers(app *plan.App) map[string]*query.Trigger {
	triggers := map[string]*query.Trigger{}
	for _, s := range app.Syntax.Statements {
		if t, ok := s.(*query.Trigger); ok {
			triggers[t.Name.Text] = &query.Trigger{Name: t.Name, Settings: t.ListTimingSettings()}
		}
	}
	return triggers
}

func buildDefinition(s *plan.Stream, triggers map[string]*query.Trigger) query.Statement {
	name := query.Name{Text: s.Name}
	columns := make([]query.Column, len(s.Attributes))
	for i, a := range s.Attributes {
		columns[i] = query.Column{Name: query.Name{Text: a.Name}, Type: a.Type}
	}
	switch s.Kind {
	case plan.Trigger:
		return triggers[s.Name]
	case plan.IncrementalAggregation:
		return buildAggregationDefinition(s.Aggregation)
	case plan.NamedWindow:
		return &query.NamedWindow{Name: name, Columns: columns, Window: s.Window.Syntax, Output: s.OutputKinds}
	case plan.Table:
		table := &query.Relation{Kind: query.Table, Name: name, Columns: columns}
		if len(s.Key) > 0 {
			table.Annotations = []query.Annotation{query.NewPrimaryKeyAnnotation(listAttributeNames(s.Attributes, s.Key))}
		}
		for _, column := range s.IndexedColumns {
			table.Annotations = append(table.Annotations, query.NewIndexAnnotation(s.Attributes[column].Name))
		}
		return table
	}
	return &query.Relation{Name: name, Columns: columns}
}

// checkRepresentable returns ErrUnsupported if the output of app depends on state that a request does not contain.
func checkRepresentable(app *plan.App, text string) (err error) {
	for root := range app.IterateExpressions() {
		root.VisitNodes(func(e *expr.Expr) {
			if err == nil && isUnrepresentable(e) && !slices.ContainsFunc(e.Args, isUnrepresentable) {
				err = fmt.Errorf("%w: the engine protocol cannot represent %s, whose value another engine cannot reproduce",
					conformance.ErrUnsupported, query.FormatExpr(e.Syntax))
			}
		})
	}
	if variable := regexp.MustCompile(`\$\{[^{}\s]+\}`).FindString(text); err == nil && variable != "" {
		err = fmt.Errorf("%w: the engine protocol cannot represent the string %s, which an engine would interpret as a variable",
			conformance.ErrUnsupported, variable)
	}
	return err
}

func isUnrepresentable(e *expr.Expr) bool { return e.Traits&(expr.ReadsVars|expr.HasCallState) != 0 }
