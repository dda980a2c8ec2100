package expr

import (
	"slices"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// Variant is one deviation at one node. Both semantics share the compiled node,
// so the node has both behaviours, and the run's [Env] selects one.
type Variant struct {
	Deviation *deviation.Deviation
	Pos       source.Pos
	// LoadError is set if Siddhi does not load an app that has the node.
	LoadError string
}

// VariantSet contains the enabled variants of a run. A nil set selects the documented behaviour.
type VariantSet map[*Variant]bool

func (v *Variant) isEnabled(env *Env) bool { return env.Variants[v] }

// newSelector returns an evaluator that calls variant if v is enabled, and otherwise documented.
func (v *Variant) newSelector(documented, variant evaluator) evaluator {
	return func(env *Env) value.Value {
		if v.isEnabled(env) {
			return variant(env)
		}
		return documented(env)
	}
}

// addVariant declares that d can change the result of the call.
func (c *callSite) addVariant(d *deviation.Deviation) *Variant {
	v := &Variant{Deviation: d, Pos: c.syntax.Pos}
	c.variants = append(c.variants, v)
	return v
}

// evaluateConstant evaluates a node whose operands are constant, with each subset of its variants.
// It returns false if an evaluation faults, the results differ, or a variant rejects the app.
func evaluateConstant(eval evaluator, variants []*Variant) (result value.Value, ok bool) {
	if slices.ContainsFunc(variants, func(v *Variant) bool { return v.LoadError != "" }) {
		return result, false
	}
	for subset := range 1 << len(variants) {
		env := Env{Variants: VariantSet{}}
		for i, v := range variants {
			env.Variants[v] = subset>>i&1 != 0
		}
		got := eval(&env)
		if env.Fault != nil || subset > 0 && !value.Equal(got, result) {
			return result, false
		}
		result = got
	}
	return result, true
}
