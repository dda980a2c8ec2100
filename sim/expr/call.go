package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// compileCall resolves the function or aggregate that syntax names, and compiles the call.
func (c compiler) compileCall(syntax *query.Call) (*Expr, error) {
	name := syntax.GetQualifiedName()
	switch lower := strings.ToLower(name); {
	case c.Scripts[lower]:
		return nil, &source.UnsupportedError{Pos: syntax.Pos, Message: "script functions such as " + name + " are not supported"}
	case lower == "createset" || lower == "sizeofset" || lower == "unionset":
		return nil, &source.UnsupportedError{Pos: syntax.Pos, Message: "set functions such as " + name + " are not supported"}
	case lower == "eventtimestamp" && c.AllowsFirstAndLast && len(syntax.Args) > 0:
		return compileBoundaryTimestamp(syntax)
	case lower == "eventtimestamp" && c.ResolveTimestamp != nil && len(syntax.Args) > 0:
		return c.compileSlotTimestamp(syntax)
	}
	if f := aggregate.Lookup(name); f != nil {
		return c.compileAggregate(syntax, f)
	}
	signatures := findSignatures(name)
	if len(signatures) == 0 {
		return nil, newUnknownFunctionError(syntax, name)
	}
	args, err := c.compileArguments(syntax)
	if err != nil {
		return nil, err
	}
	for _, f := range signatures {
		if result, ok := f.matchArguments(args); ok {
			return (&callSite{Function: *f, syntax: syntax, args: args, vars: c.Vars}).buildExpr(result)
		}
	}
	return nil, newSignatureMismatchError(syntax, signatures, args)
}

func (c compiler) compileArguments(syntax *query.Call) ([]*Expr, error) {
	args := make([]*Expr, 0, len(syntax.Args))
	if syntax.Star {
		for i, input := range c.Inputs {
			arg := NewColumnExpr(Column{Slot: Input, Index: i, Type: input.Type})
			arg.Syntax = &query.AttributeRef{Name: query.Name{Pos: syntax.Pos, Text: input.Name}}
			args = append(args, arg)
		}
	}
	for _, argSyntax := range syntax.Args {
		arg, err := c.compileExpr(argSyntax)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	return args, nil
}

func (c compiler) compileAggregate(syntax *query.Call, f *aggregate.Function) (*Expr, error) {
	const fix = "select it with AS, and use that name"
	switch {
	case c.inAggregate:
		return nil, &source.UnsupportedError{
			Pos: syntax.Pos, Message: "nested aggregates are not supported", Fix: fix + " in a second query",
		}
	case c.Aggregates == nil:
		return nil, &source.UnsupportedError{Pos: syntax.Pos, Message: "aggregates outside the select list are not supported", Fix: fix}
	}
	// The argument is evaluated when the event arrives, outside any IN, so no stored row is in scope.
	c.inAggregate, c.tables = true, nil
	if f.CountsRows && syntax.Star {
		syntax = &query.Call{Pos: syntax.Pos} // count(*) is count()
	}
	args, err := c.compileArguments(syntax)
	if err != nil {
		return nil, err
	}
	if len(args) == 1 && !f.IsCount() {
		args[0] = guardMistypedArgument(args[0], syntax.Pos)
	}
	e := &Expr{Opcode: OpAggregate, Args: args, Aggregate: &Aggregate{Function: f, AccumulatorIndex: len(*c.Aggregates)}}
	argument := value.Null
	if len(args) > 0 {
		e.Aggregate.Arg, e.Traits, argument = args[0], args[0].Traits, args[0].Type
	}
	var ok bool
	if e.Type, ok = f.GetResultType(argument); !ok || len(args) > 1 {
		err := source.Errorf(syntax.Pos, "expected %s, got %s%s", f.Signature, f.Name, formatArgumentTypes(args))
		if argument == value.Object {
			err = err.WithFix(unboxFix)
		}
		return nil, err
	}
	*c.Aggregates = append(*c.Aggregates, e.Aggregate)
	index := e.Aggregate.AccumulatorIndex
	e.Eval = func(env *Env) value.Value { return env.Accumulators[index].GetResult() }
	if c.Lenient && f.IsSum {
		e.Eval = newCoalesceEvaluator([]evaluator{e.Eval, newConstantEvaluator(convertNumber(value.OfInt(0), e.Type))})
	}
	return e, nil
}

// compileBoundaryTimestamp compiles eventTimestamp(first) and eventTimestamp(last).
func compileBoundaryTimestamp(syntax *query.Call) (*Expr, error) {
	if ref, ok := syntax.Args[0].(*query.AttributeRef); ok && len(syntax.Args) == 1 && ref.Qualifier.Text == "" {
		var eval evaluator
		switch strings.ToLower(ref.Name.Text) {
		case "first":
			eval = func(env *Env) value.Value { return value.OfLong(env.FirstTime) }
		case "last":
			eval = func(env *Env) value.Value { return value.OfLong(env.LastTime) }
		}
		if eval != nil {
			e := newNode(OpCall, value.Long, ReadsTimestamp, eval)
			e.Function = findSignatures("eventTimestamp")[0]
			return e, nil
		}
	}
	return nil, source.Errorf(syntax.Args[0].GetStart(), "eventTimestamp: expected first, last or no argument")
}

// newUnknownFunctionError returns a *source.UnsupportedError for a name with a namespace,
// which may be an extension that production has, and otherwise a *source.Error.
func newUnknownFunctionError(syntax *query.Call, name string) error {
	knownNames := slices.Concat(aggregate.ListNames(), ListFunctionNames())
	for _, qualifiedName := range knownNames {
		if _, unqualified, qualified := strings.Cut(qualifiedName, ":"); qualified && strings.EqualFold(unqualified, name) {
			return source.Errorf(syntax.Pos, "unknown function %s; did you mean %s?", name, qualifiedName)
		}
	}
	if syntax.Namespace == "" {
		return source.Errorf(syntax.Pos, "unknown function %s", name).WithSuggestion(name, knownNames)
	}
	unsupported := &source.UnsupportedError{Pos: syntax.Pos, Message: "functions such as " + name + " are not supported"}
	if nearest, ok := source.FindNearestName(name, knownNames); ok {
		unsupported.Fix = "did you mean " + nearest + "?"
	}
	return unsupported
}

// newSignatureMismatchError reports that no signature accepts args.
// The call of an extension is only unsupported, because it may have more signatures in production.
func newSignatureMismatchError(syntax *query.Call, signatures []*Function, args []*Expr) error {
	var formatted []string
	for _, f := range signatures {
		formatted = append(formatted, f.String())
	}
	first := signatures[0]
	fix := "write " + strings.Join(formatted, "\nor ")
	switch {
	case slices.ContainsFunc(first.parameters, func(p parameter) bool { return p.hasFlag(sameType) }):
		fix += ", with values of the same type"
	case strings.Contains(fix, "'"):
		fix += ", with a string literal for each quoted parameter"
	}
	if syntax.Namespace != "" {
		return &source.UnsupportedError{Pos: syntax.Pos, Message: "calls such as " + first.Name + formatArgumentTypes(args) + " are not supported", Fix: fix}
	}
	return source.Errorf(syntax.Pos, "no signature of %s accepts %s", first.Name, formatArgumentTypes(args)).WithFix("%s", fix)
}

func formatArgumentTypes(args []*Expr) string {
	const maxShownCount = 8
	var names []string
	for _, arg := range args[:min(len(args), maxShownCount)] {
		names = append(names, arg.Type.String())
	}
	if len(args) > maxShownCount {
		names = append(names, fmt.Sprintf("and %d more", len(args)-maxShownCount))
	}
	return "(" + strings.Join(names, ", ") + ")"
}
