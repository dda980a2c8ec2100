package operator

import "github.com/windowsim/windowsim/sim/expr"

// selectExpressionVariants enables the variants of root and its descendants in the run's environment.
func (r *Runtime) selectExpressionVariants(root *expr.Expr) {
	root.VisitNodes(func(node *expr.Expr) {
		for _, v := range node.Variants {
			if r.Env.Variants[v] || !r.selectVariant(v.Deviation, v.Pos) {
				continue
			}
			if v.LoadError != "" {
				r.rejectApp(v.Deviation, v.Pos, v.LoadError)
			}
			if r.Env.Variants == nil {
				r.Env.Variants = expr.VariantSet{}
			}
			r.Env.Variants[v] = true
		}
	})
}
