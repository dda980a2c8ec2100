package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// resolveWindow resolves a window over one input.
func (r *resolver) resolveWindow(call *query.Call, schema rowSchema) (*Window, error) {
	if lookupStreamFunction(call) != nil {
		return nil, newFunctionAsWindowError(call)
	}
	if err := checkWindowSupported(call); err != nil {
		return nil, err
	}
	w := &Window{Syntax: call, Type: window.Lookup(call.GetQualifiedName())}
	if w.Type == nil {
		return nil, newUnknownWindowError(call)
	}
	return w, r.bindCall(w, schema)
}

// bindCall binds the arguments of w.Syntax, and adds the signatures to an error.
func (r *resolver) bindCall(w *Window, schema rowSchema) error {
	err := r.bindArguments(w, schema)
	if sourceError, ok := errors.AsType[*source.Error](err); ok {
		sourceError.Fix = joinFixLines(sourceError.Fix, "write "+w.Type.FormatUsage())
	}
	return err
}

func newUnknownWindowError(call *query.Call) error {
	var names, classicNames []string
	for _, t := range window.ListTypes() {
		if strings.EqualFold(t.GetNamespace(), call.Namespace) {
			names, classicNames = append(names, t.Name), append(classicNames, t.ClassicName)
		}
	}
	return source.Errorf(call.Pos, "unknown window %s", call.GetQualifiedName()).
		WithSuggestion(call.GetQualifiedName(), slices.Concat(names, classicNames)).
		WithFix("the windows are %s", strings.Join(names, ", "))
}

func (r *resolver) bindArguments(w *Window, schema rowSchema) (err error) {
	if w.Parameters, err = selectSignature(w.Type, w.Syntax); err != nil {
		return err
	}
	for i := range w.Syntax.Args {
		if err := r.bindArgument(w, i, schema); err != nil {
			return err
		}
	}
	if w.Type.CheckArgs != nil {
		if parameter, err := w.Type.CheckArgs(&w.Args); err != nil {
			return source.Errorf(w.Syntax.Args[slices.Index(w.Parameters, parameter)].GetStart(), "%s: %v", w.Type.Name, err)
		}
	}
	w.Properties = w.Type.GetProperties(&w.Args)
	return nil
}

func (r *resolver) bindArgument(w *Window, index int, schema rowSchema) error {
	if w.Parameters[index].IsKey {
		return r.bindKey(w, w.Parameters[index], w.Syntax.Args[index], schema)
	}
	switch argument := w.Syntax.Args[index].(type) {
	case *query.AttributeRef:
		return w.bindAttribute(w.Parameters[index], argument, schema)
	case *query.Literal:
		return r.bindConstant(w, index, argument, schema)
	}
	return nil
}

func (r *resolver) bindKey(w *Window, parameter *window.Parameter, argument query.Expr, schema rowSchema) error {
	key, err := expr.Compile(argument, r.newScope(schema))
	if err != nil {
		return err
	}
	if parameter.AttributeType != value.Null && key.Type != parameter.AttributeType {
		return source.Errorf(argument.GetStart(), "%s: %s: expected %s, got %s of type %s",
			w.Type.Name, parameter.Name, parameter.Expectation, query.FormatExpr(argument), key.Type)
	}
	if key.Type == value.Object {
		return newObjectKeyError(argument, "the key of a window")
	}
	w.Keys = append(w.Keys, key)
	return nil
}

func (w *Window) bindAttribute(parameter *window.Parameter, ref *query.AttributeRef, schema rowSchema) error {
	index, err := schema.resolveKeyColumn(ref, "the "+parameter.Name+" of a window")
	if err != nil {
		return err
	}
	if expected, actual := parameter.AttributeType, schema.listAttributes()[index].Type; expected != value.Null && actual != expected {
		return source.Errorf(ref.GetStart(), "%s: %s: expected a %s attribute, got %s of type %s",
			w.Type.Name, parameter.Name, expected, ref.Name.Text, actual)
	}
	parameter.BindAttribute(&w.Args, index)
	return nil
}

func (r *resolver) bindConstant(w *Window, index int, argument *query.Literal, schema rowSchema) error {
	parameter := w.Parameters[index]
	if parameter.IsCondition {
		return r.bindCondition(w, argument.Quoted, schema)
	}
	if parameter.IsRepeated && !w.followsListedAttribute(index) {
		return source.Errorf(argument.Pos, "%s: %s: expected an attribute, without quotes, got the string %s",
			w.Type.Name, parameter.Name, argument.Value)
	}
	if err := parameter.BindValue(&w.Args, argument.Value); err != nil {
		return source.Errorf(argument.Pos, "%s: %v", w.Type.Name, err)
	}
	return nil
}

// followsListedAttribute reports whether the argument before index is an attribute of the same repeated parameter.
func (w *Window) followsListedAttribute(index int) bool {
	if index == 0 || w.Parameters[index-1] != w.Parameters[index] {
		return false
	}
	_, isAttribute := w.Syntax.Args[index-1].(*query.AttributeRef)
	return isAttribute
}

var boundarySlots = map[string]expr.Slot{"first": expr.First, "last": expr.Last}

func (r *resolver) bindCondition(w *Window, text source.Excerpt, schema rowSchema) error {
	condition, err := query.ParseExpr(text)
	if err != nil {
		return err
	}
	scope := r.newScope(schema)
	scope.Aggregates, scope.AllowsFirstAndLast = &w.Aggregates, true
	scope.ResolveAttribute = func(ref *query.AttributeRef) (expr.Column, error) {
		slot, isBoundary := boundarySlots[strings.ToLower(ref.Qualifier.Text)]
		if !isBoundary {
			return schema.resolveColumn(ref)
		}
		column, err := schema.resolveColumn(&query.AttributeRef{Name: ref.Name, Indexed: ref.Indexed})
		column.Slot = slot
		return column, err
	}
	w.Condition, err = expr.CompileCondition(condition, scope)
	return err
}
