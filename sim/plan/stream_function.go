package plan

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// StreamFunction is a stream function with bound arguments. An input has at most one, and it precedes the window.
type StreamFunction struct {
	// Window holds the call, its arguments and its properties, which are declared as those of a window are.
	*Window
	Function *window.StreamFunction
}

// GetStreamFunction returns the stream function among the input's stages, or nil.
func (in *Input) GetStreamFunction() *StreamFunction {
	for _, stage := range in.Stages {
		if f, isFunction := stage.(*StreamFunction); isFunction {
			return f
		}
	}
	return nil
}

// ListAttributes returns the attributes of the rows that the input's last stage emits.
func (in *Input) ListAttributes() value.Attributes {
	if f := in.GetStreamFunction(); f != nil && len(f.Function.AppendedAttributes) > 0 {
		return slices.Concat(in.Stream.Attributes, f.Function.AppendedAttributes)
	}
	return in.Stream.Attributes
}

// HasExpiringFunction reports whether the input has a stream function that emits expired events. It then has no window.
func (in *Input) HasExpiringFunction() bool {
	f := in.GetStreamFunction()
	return f != nil && f.Properties.EmitsExpired
}

// lookupStreamFunction returns nil if call is nil or names no stream function.
func lookupStreamFunction(call *query.Call) *window.StreamFunction {
	if call == nil {
		return nil
	}
	return window.LookupStreamFunction(call.GetQualifiedName())
}

// normalizeStreamFunction returns in with its stream function in the declared spelling, and as a stage even if it follows WINDOW.
func normalizeStreamFunction(in *query.Input) *query.Input {
	normalized := *in
	if f := lookupStreamFunction(in.Window); f != nil && f.IsValidAsWindow {
		normalized.Before = slices.Concat(in.Before, []query.Stage{{Pos: in.Window.Pos, Function: in.Window}}, in.After)
		normalized.Window, normalized.After = nil, nil
	}
	index := slices.IndexFunc(normalized.Before, func(stage query.Stage) bool { return lookupStreamFunction(stage.Function) != nil })
	if index < 0 {
		return in
	}
	normalized.Before = slices.Clone(normalized.Before)
	call := *normalized.Before[index].Function
	call.Namespace, call.Name, _ = strings.Cut(lookupStreamFunction(&call).Name, ":")
	normalized.Before[index].Function = &call
	return &normalized
}

// extendInputStream returns stream, or a copy of it with the attributes that a stream function of in appends.
func extendInputStream(stream *Stream, in *query.Input) (*Stream, error) {
	for _, stage := range in.Before {
		f := lookupStreamFunction(stage.Function)
		if f == nil || len(f.AppendedAttributes) == 0 {
			continue
		}
		for _, attribute := range f.AppendedAttributes {
			if slices.Contains(stream.Attributes.ListNames(), attribute.Name) {
				return nil, source.Errorf(stage.Function.Pos, "%s appends the attribute %s, which %s already has", f.Name, attribute.Name, stream.Name).
					WithFix("rename the attribute of %s", stream.Name)
			}
		}
		extended := *stream
		extended.Attributes = slices.Concat(stream.Attributes, f.AppendedAttributes)
		return &extended, nil
	}
	return stream, nil
}

// appendStagesBeforeWindow resolves the filters and the stream function that precede the window.
// outputSchema includes the appended attributes, which only the stages after the function can read.
func (b *queryBuilder) appendStagesBeforeWindow(input *Input, outputSchema rowSchema) error {
	stages := input.Syntax.Before
	index := slices.IndexFunc(stages, isFunctionStage)
	if index < 0 {
		return b.appendFilters(input, stages, outputSchema)
	}
	inputSchema, call := b.resolver.newRowSchema(input.Stream, outputSchema[0].qualifier), stages[index].Function
	if err := b.appendFilters(input, stages[:index], inputSchema); err != nil {
		return err
	}
	f := &StreamFunction{Function: lookupStreamFunction(call)}
	f.Window = &Window{Syntax: call, Type: &f.Function.Type}
	if err := b.resolver.bindCall(f.Window, inputSchema); err != nil {
		return err
	}
	input.Stages = append(input.Stages, f)
	return b.appendFilters(input, stages[index+1:], outputSchema)
}

func isFunctionStage(stage query.Stage) bool { return stage.Function != nil }

// checkStreamFunctionPositions rejects a stream function in a pattern or a join, after a window, or after another one.
func (b *queryBuilder) checkStreamFunctionPositions() error {
	for _, in := range b.Inputs {
		functions := slices.DeleteFunc(slices.Concat(in.Syntax.Before, in.Syntax.After), func(stage query.Stage) bool { return !isFunctionStage(stage) })
		switch {
		case len(functions) == 0:
		case b.Syntax.Pattern != nil:
			return newFunctionShapeError(functions[0].Pos, "stream functions in a pattern are not supported")
		case len(b.Inputs) > 1:
			return newFunctionShapeError(functions[0].Pos, "stream functions in a join are not supported")
		case len(functions) > 1:
			return newFunctionShapeError(functions[1].Pos, "two stream functions in one query are not supported")
		case in.Stream.Kind == NamedWindow || slices.ContainsFunc(in.Syntax.After, isFunctionStage):
			return newFunctionShapeError(functions[0].Pos, "stream functions after a window are not supported")
		}
	}
	return nil
}

// checkStreamFunctionContext rejects the clauses that cannot be combined with the properties of a stream function.
func (b *queryBuilder) checkStreamFunctionContext() error {
	for _, in := range b.Inputs {
		switch f, w := in.GetStreamFunction(), in.GetWindow(); {
		case f == nil:
		case w != nil && f.Properties.EmitsExpired:
			return newFunctionShapeError(w.Syntax.Pos, "windows after "+f.Type.Name+" are not supported")
		case w != nil && w.Properties.UsesClock:
			return newFunctionShapeError(w.Syntax.Pos, "windows with a timer after "+f.Type.Name+" are not supported")
		case f.Properties.EmitsExpired && b.Syntax.Rate != nil && b.Syntax.Rate.Mode == query.RateSnapshot:
			return newFunctionShapeError(b.Syntax.Rate.Pos, "queries with "+f.Type.Name+" and OUTPUT SNAPSHOT are not supported")
		case b.statement.block != nil && f.Function.HasSharedTimer != nil && f.Function.HasSharedTimer(&f.Args):
			return &source.UnsupportedError{
				Pos: f.Syntax.Pos, Message: "calls of " + f.Type.Name + " with a timeout are not supported inside a partition",
				Fix: "or call it in a query before the partition",
			}
		}
	}
	return nil
}

func newFunctionShapeError(pos source.Pos, message string) error {
	return &source.UnsupportedError{Pos: pos, Message: message, Fix: "or give the stream function its own query, and read the output of that query"}
}

func newFunctionAsWindowError(call *query.Call) error {
	return source.Errorf(call.Pos, "%s is a stream function, not a window", call.GetQualifiedName()).
		WithFix("in a query, write #%s(…) after the name of the input stream", call.GetQualifiedName())
}
