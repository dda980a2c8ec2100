package protocol

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
)

type functionDescription struct {
	Name string `json:"name"`
	// Position is the number of filters in inputDescription.Before that precede the function.
	Position int `json:"position"`
	// Expression is the argument that is evaluated for each event, if there is one.
	Expression *exprDescription `json:"expression,omitzero"`
	// Arguments maps each other parameter name to its constant.
	Arguments map[string]jsontext.Value `json:"arguments"`
	Appends   []attributeDescription    `json:"appends,omitempty"`
}

// describeStreamFunction returns nil for an input without a stream function.
func describeStreamFunction(in *plan.Input) *functionDescription {
	f := in.GetStreamFunction()
	if f == nil {
		return nil
	}
	d := &functionDescription{Name: f.Type.Name, Position: slices.Index(in.Stages, plan.Stage(f)), Arguments: map[string]jsontext.Value{}}
	for i, parameter := range f.Parameters {
		if parameter.IsKey {
			d.Expression = describeExpr(f.Keys[0])
		} else {
			d.Arguments[parameter.Name] = encodeConstant(f.Syntax.Args[i].(*query.Literal).Value)
		}
	}
	for _, attribute := range f.Function.AppendedAttributes {
		d.Appends = append(d.Appends, attributeDescription{Name: attribute.Name, Type: attribute.Type.String()})
	}
	return d
}
