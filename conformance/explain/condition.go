package explain

import (
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
)

// maxReasonCount is the number of terms of one condition that are described.
const maxReasonCount = 4

// describeCondition lists the terms that determined the result of condition, with their values: 19.0 > 20.0 is false.
func (s *Explanation) describeCondition(condition *expr.Expr, env *expr.Env) string {
	if condition.Traits&expr.HasCallState != 0 { // a second evaluation would consume the run's next value
		return "its result depends on a random or unique value"
	}
	envCopy := *env
	_, decidingTerms := evaluateCondition(condition, &envCopy)
	reasons := make([]string, min(len(decidingTerms), maxReasonCount))
	for i := range reasons {
		reasons[i] = s.describeTerm(decidingTerms[i], &envCopy)
	}
	if len(decidingTerms) > maxReasonCount {
		reasons = append(reasons, "so on")
	}
	return joinWithAnd(reasons)
}

// evaluateCondition evaluates e with the same short-circuiting as the run, and returns the terms that determined the result.
func evaluateCondition(e *expr.Expr, env *expr.Env) (isTrue bool, decidingTerms []*expr.Expr) {
	if e.Opcode == expr.OpNot {
		isTrue, decidingTerms = evaluateCondition(e.Args[0], env)
		return !isTrue, decidingTerms
	}
	if !e.Opcode.IsLogical() {
		return e.IsTrue(env), []*expr.Expr{e}
	}
	shortCircuitValue := e.Opcode == expr.OpOr
	left, leftTerms := evaluateCondition(e.Args[0], env)
	if left == shortCircuitValue {
		return left, leftTerms
	}
	right, rightTerms := evaluateCondition(e.Args[1], env)
	if right == shortCircuitValue {
		return right, rightTerms
	}
	return right, append(leftTerms, rightTerms...)
}

// describeTerm formats one term of a condition with the values of its operands.
func (s *Explanation) describeTerm(e *expr.Expr, env *expr.Env) string {
	switch {
	case e.Opcode.IsBinary():
		left, right := e.Args[0].Eval(env), e.Args[1].Eval(env)
		return formatSentence("%s %s %s is %s", left, e.Opcode, right, e.Eval(env))
	case e.Opcode == expr.OpIsNull:
		return formatSentence("%s is %s", e.Args[0].Syntax, e.Args[0].Eval(env))
	case e.Opcode == expr.OpCall && strings.Contains(e.Function.Name, ":"): // others, such as ifThenElse, can guard an argument
		values := make([]string, len(e.Args))
		for i, arg := range e.Args {
			values[i] = formatSentence("%s", arg.Eval(env))
		}
		return formatSentence("%s(%s) is %s", e.Function.Name, strings.Join(values, ", "), e.Eval(env))
	case e.Opcode == expr.OpIn && e.IsTrue(env):
		return formatSentence("%s has a matching row", s.Scenario.App.Streams[e.Table].Name)
	case e.Opcode == expr.OpIn:
		return formatSentence("%s has no matching row", s.Scenario.App.Streams[e.Table].Name)
	}
	return formatSentence("%s is %s", e.Syntax, e.Eval(env))
}
