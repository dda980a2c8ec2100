package plan

import (
	"math"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

func acceptsArgument(parameter *window.Parameter, argument query.Expr) bool {
	if parameter.IsKey {
		return true
	}
	switch argument := argument.(type) {
	case *query.AttributeRef:
		return parameter.BindAttribute != nil
	case *query.Literal:
		return slices.Contains(parameter.ConstantTypes, argument.Value.Type())
	}
	return false
}

// selectSignature returns the parameter that each argument of call binds to.
func selectSignature(t *window.Type, call *query.Call) ([]*window.Parameter, error) {
	if call.Star {
		return nil, source.Errorf(call.Pos, "%s does not accept * as an argument", t.Name)
	}
	var candidates [][]*window.Parameter
	minCount, maxCount := math.MaxInt, 0
	for _, signature := range t.Signatures {
		minCount, maxCount = min(minCount, len(signature)), max(maxCount, len(signature))
		if params := expandSignature(signature, len(call.Args)); len(params) == len(call.Args) {
			candidates = append(candidates, params)
		}
	}
	if len(candidates) == 0 && len(call.Args) > maxCount {
		return nil, source.Errorf(call.Args[maxCount].GetStart(),
			"too many arguments for %s: expected at most %d, got %d", t.Name, maxCount, len(call.Args))
	}
	if len(candidates) == 0 {
		return nil, source.Errorf(call.Pos, "too few arguments for %s: expected at least %d, got %d", t.Name, minCount, len(call.Args))
	}
	for i, arg := range call.Args {
		rejectsArgument := func(params []*window.Parameter) bool { return !acceptsArgument(params[i], arg) }
		matching := slices.DeleteFunc(slices.Clone(candidates), rejectsArgument)
		if len(matching) == 0 {
			return nil, newArgumentTypeError(t, arg, i, candidates)
		}
		candidates = matching
	}
	return candidates[0], nil
}

// expandSignature copies signature, and repeats a final repeated parameter until there are argumentCount parameters.
func expandSignature(signature []*window.Parameter, argumentCount int) []*window.Parameter {
	params := slices.Clone(signature)
	for len(params) > 0 && len(params) < argumentCount && params[len(params)-1].IsRepeated {
		params = append(params, params[len(params)-1])
	}
	return params
}

func newArgumentTypeError(t *window.Type, arg query.Expr, i int, candidates [][]*window.Parameter) error {
	var expectations []string
	for _, params := range candidates {
		expectations = append(expectations, params[i].Name+" ("+params[i].Expectation+")")
	}
	actual := "the expression"
	switch arg := arg.(type) {
	case *query.Literal:
		actual = "the " + arg.Value.Type().String()
	case *query.AttributeRef:
		actual = "the name"
	}
	return source.Errorf(arg.GetStart(), "argument %d of %s: expected %s, got %s %s",
		i+1, t.Name, strings.Join(slices.Compact(expectations), " or "), actual, query.FormatExpr(arg))
}
