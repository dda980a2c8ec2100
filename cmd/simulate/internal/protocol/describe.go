package protocol

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/value"
)

// encodePlan returns the value of "plan" in a request.
func encodePlan(app *plan.App) ([]byte, error) {
	return json.Marshal(describeApp(app), lenientOptions, json.Deterministic(true))
}

// mapSlice applies convert to each item. The result is never nil.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func listAttributeNames(attributes value.Attributes, indexes []int) []string {
	return mapSlice(indexes, func(i int) string { return attributes[i].Name })
}

func describeApp(app *plan.App) planDescription {
	partitionIndexes := map[*plan.Partition]*int{} // nil outside a partition
	for i, p := range app.Partitions {
		partitionIndexes[p] = new(i)
	}
	description := planDescription{Partitions: mapSlice(app.Partitions, describePartition)}
	triggers := collectTriggers(app)
	for _, s := range app.Streams {
		if isDeclared(s) || s.Partition != nil {
			description.Streams = append(description.Streams, describeStream(s, triggers, partitionIndexes[s.Partition]))
		}
	}
	for _, q := range app.Queries {
		description.Queries = append(description.Queries, describeQuery(q, partitionIndexes[q.Partition]))
	}
	return description
}

func describeStream(s *plan.Stream, triggers map[string]*query.Trigger, partitionIndex *int) streamDescription {
	d := streamDescription{Name: s.Name, Kind: "stream", Partition: partitionIndex}
	d.Attributes = mapSlice(s.Attributes, func(a value.Attribute) attributeDescription {
		return attributeDescription{Name: a.Name, Type: a.Type.String()}
	})
	switch s.Kind {
	case plan.Table:
		d.Kind, d.Key, d.GeneratedKey = "table", listAttributeNames(s.Attributes, s.Key), s.KeyIsGenerated
	case plan.NamedWindow:
		d.Kind, d.Window, d.Events = "window", describeWindow(s.Window, s.Attributes), query.FormatEventKinds(s.OutputKinds)
	case plan.IncrementalAggregation:
		d.Kind, d.Aggregation = "aggregation", describeAggregation(s)
	case plan.Trigger:
		d.Kind = "trigger"
		if setting := triggers[s.Name].Settings[0]; strings.EqualFold(setting.Key, "interval") {
			d.Interval = encodeConstant(setting.Value.Value)
		} else {
			d.Expression = encodeConstant(setting.Value.Value)
		}
	}
	return d
}

// describeWindow returns nil for a nil w.
func describeWindow(w *plan.Window, attributes value.Attributes) *windowDescription {
	if w == nil {
		return nil
	}
	arguments := windowArguments{Condition: describeExpr(w.Condition), Scalars: map[string]jsontext.Value{}}
	for i, parameter := range w.Parameters {
		if parameter.IsKey {
			arguments.KeyExpressions = append(arguments.KeyExpressions, describeExpr(w.Keys[len(arguments.KeyExpressions)]))
			continue
		}
		if parameter.IsRepeated {
			arguments.Keys = describeOrder(w.Args.Order, attributes)
			break
		}
		switch arg := w.Syntax.Args[i].(type) {
		case *query.AttributeRef:
			arguments.Scalars[parameter.Name] = value.AppendJSONString(nil, arg.Name.Text)
		case *query.Literal:
			arguments.Scalars[parameter.Name] = encodeConstant(arg.Value)
		}
	}
	delete(arguments.Scalars, "condition") // Condition replaces the string literal that it was compiled from
	return &windowDescription{Name: w.Type.Name, Classic: w.Type.ClassicName, Arguments: arguments}
}

func describeOrder(order value.Order, attributes value.Attributes) []sortKeyDescription {
	return mapSlice(order, func(key value.SortKey) sortKeyDescription {
		return sortKeyDescription{Name: attributes[key.Index].Name, Descending: key.Descending}
	})
}

func describePartition(p *plan.Partition) partitionDescription {
	var purge *purgeDescription
	if p.Purge != nil {
		purge = &purgeDescription{Interval: p.Purge.IntervalMillis, IdlePeriod: p.Purge.IdleMillis}
	}
	return partitionDescription{Purge: purge, Keys: mapSlice(p.Keys, func(key plan.PartitionKey) partitionKeyDescription {
		d := partitionKeyDescription{Stream: key.Stream.Name, Value: describeExpr(key.Value)}
		for _, r := range key.Ranges {
			d.Ranges = append(d.Ranges, rangeDescription{Label: r.Label, Condition: describeExpr(r.Condition)})
		}
		return d
	})}
}

func describeQuery(q *plan.Query, partitionIndex *int) queryDescription {
	sourceAttributes := q.ListSourceAttributes()
	d := queryDescription{
		From: mapSlice(q.Inputs, describeInput),
		GroupBy: mapSlice(q.GroupBy, func(i int) groupKeyDescription {
			return groupKeyDescription{Name: sourceAttributes[i].Name, Index: i}
		}),
		Pattern:   describePattern(q.GetPattern()),
		Having:    describeExpr(q.Having),
		OrderBy:   describeOrder(q.OrderBy, q.Output),
		Offset:    q.Offset,
		Action:    q.Syntax.Action.Kind.String(),
		Events:    query.FormatEventKinds(q.EventKinds),
		Target:    q.Target.Name,
		Partition: partitionIndex,
	}
	if join, isJoin := q.Source.(*plan.JoinSource); isJoin {
		d.On = describeExpr(join.On)
		if buckets := join.Buckets; buckets != nil {
			d.Within, d.Per = mapSlice(buckets.Within, describeExpr), describeExpr(buckets.Per)
		}
		for i, side := range join.Sides {
			d.From[i].Triggers, d.From[i].Outer = new(side.IsTrigger), new(side.IsOuter)
		}
	}
	for i, e := range q.Select {
		d.Select = append(d.Select, namedExprDescription{Name: q.Output[i].Name, Expr: describeExpr(e)})
	}
	if q.Limit != plan.NoLimit {
		d.Limit = new(q.Limit)
	}
	if rate := q.Rate; rate != nil {
		d.Output = &rateDescription{Mode: rate.Mode.String(), Every: rate.Every, ByEvents: rate.ByEvents}
	}
	if q.Change != nil {
		d.Match = describeExpr(q.Change.On)
		d.Set = mapSlice(q.Change.Set, func(assignment plan.Assignment) namedExprDescription {
			return namedExprDescription{Name: q.Target.Attributes[assignment.Index].Name, Expr: describeExpr(assignment.Value)}
		})
	}
	return d
}

// describeInput groups in.Stages into the filters before the window, the window and the filters after it.
func describeInput(in *plan.Input) inputDescription {
	return inputDescription{
		Stream:   in.Stream.Name,
		Before:   mapSlice(in.ListFiltersBeforeWindow(), describeExpr),
		Function: describeStreamFunction(in),
		Window:   describeWindow(in.GetWindow(), in.Stream.Attributes),
		After:    mapSlice(in.ListFiltersAfterWindow(), describeExpr),
	}
}
