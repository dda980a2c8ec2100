package expr

import "github.com/windowsim/windowsim/window/value"

// contextFunctions defines the functions of the context namespace.
var contextFunctions = []Function{
	{
		Name: "context:getVar", parameters: parameterList{stringS.withRole(ArgumentVariableName), stringT.withFlags(optional)},
		resultType: value.String, resultRole: ResultOpaque, traits: ReadsVars, build: buildGetVar,
		doc: "the variable `s` in the scenario's `vars`. If it is undefined, the result is `t`, or a fault if `t` is omitted",
	},
}

func buildGetVar(c *callSite) (evaluator, error) {
	lookUpVariable := func(name value.Value) (string, bool) {
		text, ok := c.vars[name.Str()]
		return text, ok && !name.IsNull()
	}
	name, hasDefault := c.args[0].Eval, len(c.args) > 1
	fallback := newConstantEvaluator(value.Value{})
	switch {
	case hasDefault:
		fallback = c.args[1].Eval
	case !c.args[0].Constant:
		c.traits |= CanFault
	default:
		if _, ok := lookUpVariable(name(nil)); !ok {
			c.traits |= CanFault
		}
	}
	return func(env *Env) value.Value {
		s, t := name(env), fallback(env)
		if text, ok := lookUpVariable(s); ok {
			return value.OfString(text)
		}
		if !hasDefault {
			return c.raiseFault(env, 0, "expected a name that vars defines, got %s", formatTruncated(s))
		}
		return t
	}, nil
}
