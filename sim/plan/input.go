package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
)

// Input is a stream that a query reads, with the stages that its events pass through.
type Input struct {
	Syntax *query.Input
	Stream *Stream
	// Index is the position in Query.Inputs.
	Index int
	// ColumnOffset is the index of the input's first attribute in the source row.
	ColumnOffset int
	// Stages is in processing order. Their expressions read only this input's row.
	Stages []Stage
}

// Stage is a *Filter, a *StreamFunction or a *Window.
type Stage interface {
	// ListExpressions returns the stage's top-level expressions.
	ListExpressions() []*expr.Expr
}

// Filter drops the events for which Condition is not true.
type Filter struct{ Condition *expr.Expr }

// ListExpressions implements Stage.
func (f *Filter) ListExpressions() []*expr.Expr { return []*expr.Expr{f.Condition} }

// Window is a window type with bound arguments.
type Window struct {
	Syntax *query.Call
	Type   *window.Type
	Args   window.Args
	// Parameters contains the parameter of each argument in Syntax.
	Parameters []*window.Parameter
	Properties window.Properties
	// Condition and its Aggregates are set for an expression window.
	Condition  *expr.Expr
	Aggregates []*expr.Aggregate
	// Keys contains the arguments whose parameter has IsKey.
	Keys []*expr.Expr
}

// ListExpressions implements Stage.
func (w *Window) ListExpressions() []*expr.Expr {
	if w.Condition == nil {
		return w.Keys
	}
	return []*expr.Expr{w.Condition}
}

// GetWindow returns the window among the input's stages, or nil.
func (in *Input) GetWindow() *Window {
	for _, stage := range in.Stages {
		if w, isWindow := stage.(*Window); isWindow {
			return w
		}
	}
	return nil
}

// GetEffectiveWindow returns the input's own window, or the named window that it reads, or nil.
func (in *Input) GetEffectiveWindow() *Window {
	if in.Stream.Window != nil {
		return in.Stream.Window
	}
	return in.GetWindow()
}

// GetEventKinds returns the event kinds that the last stage can emit.
func (in *Input) GetEventKinds() window.Kind {
	switch w := in.GetEffectiveWindow(); {
	case in.HasExpiringFunction():
		return window.All
	case w == nil:
		return window.Current
	case in.Stream.Kind == NamedWindow:
		return w.Properties.GetEventKinds() & in.Stream.OutputKinds
	default:
		return w.Properties.GetEventKinds()
	}
}

// ListFiltersBeforeWindow returns the filter conditions upstream of the effective window: all of them if there is none.
func (in *Input) ListFiltersBeforeWindow() []*expr.Expr {
	return listFilterConditions(in.Stages[:in.findWindowIndex()])
}

// ListFiltersAfterWindow returns the filter conditions downstream of the effective window.
func (in *Input) ListFiltersAfterWindow() []*expr.Expr {
	return listFilterConditions(in.Stages[in.findWindowIndex():])
}

// findWindowIndex returns the number of stages that precede the effective window, or the stream function that replaces it.
func (in *Input) findWindowIndex() int {
	if in.Stream.Kind == NamedWindow {
		return 0
	}
	if w := in.GetWindow(); w != nil {
		return slices.Index(in.Stages, Stage(w))
	}
	if in.HasExpiringFunction() {
		return slices.Index(in.Stages, Stage(in.GetStreamFunction()))
	}
	return len(in.Stages)
}

func listFilterConditions(stages []Stage) (conditions []*expr.Expr) {
	for _, stage := range stages {
		if filter, isFilter := stage.(*Filter); isFilter {
			conditions = append(conditions, filter.Condition)
		}
	}
	return conditions
}
