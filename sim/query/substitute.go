package query

// SubstituteAttributes returns a copy of root in which each attribute reference is replaced by the result of substitute.
func SubstituteAttributes(root Expr, substitute func(*AttributeRef) Expr) Expr {
	switch e := root.(type) {
	case *AttributeRef:
		return substitute(e)
	case *Call:
		call := *e
		call.Args = make([]Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = SubstituteAttributes(arg, substitute)
		}
		return &call
	case *Binary:
		return &Binary{OpPos: e.OpPos, Op: e.Op, Left: SubstituteAttributes(e.Left, substitute), Right: SubstituteAttributes(e.Right, substitute)}
	case *Not:
		return &Not{Pos: e.Pos, Operand: SubstituteAttributes(e.Operand, substitute)}
	case *IsNull:
		return &IsNull{Operand: SubstituteAttributes(e.Operand, substitute)}
	case *In:
		return &In{Condition: SubstituteAttributes(e.Condition, substitute), Table: e.Table}
	}
	return root
}
