package window

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// Parameter declares one parameter of a window signature: what it accepts, and how it is stored in [Args].
type Parameter struct {
	// Name identifies the parameter in messages and in the engine protocol.
	Name string
	// Placeholder replaces Name in a formatted signature, if it is set.
	Placeholder string
	// Expectation describes the accepted arguments in an error message.
	Expectation string

	// ConstantTypes lists the accepted types of a constant argument.
	ConstantTypes []value.Type
	// BindValue checks the range of a constant argument and stores it.
	BindValue func(*Args, value.Value) error

	// AttributeType is the required type of an attribute argument. Null accepts every comparable type.
	AttributeType value.Type
	// BindAttribute stores the index of an attribute argument. It is nil if the parameter accepts none.
	BindAttribute func(args *Args, index int)

	// IsCondition marks a string that the caller compiles and passes as [Setup.Condition].
	IsCondition bool
	// IsKey marks an expression of any type but object, which the caller compiles and passes as [Setup.EvaluateKey].
	IsKey bool
	// IsRepeated marks a final parameter that accepts a list of keys, or of attributes that are each followed by at most one constant.
	IsRepeated bool
}

// The parameters that several windows share.
var (
	periodParameter = newDurationParameter("period", 1, func(args *Args, millis int64) { args.Period = millis })

	countParameter   = newCountParameter(0)
	currentParameter = newFlagParameter("current", func(args *Args, flag bool) { args.Current = flag })

	startParameter = &Parameter{
		Name: "start", Expectation: durationExpectation, ConstantTypes: integerTypes,
		BindValue: func(args *Args, v value.Value) error {
			args.Start, args.HasStart = v.Int(), true
			return nil
		},
	}
	timeParameter = newAttributeParameter("time", value.Long, func(args *Args, index int) { args.Time = index })

	conditionParameter = &Parameter{
		Name: "condition", Placeholder: "'condition'", Expectation: stringExpectation, ConstantTypes: stringTypes, IsCondition: true,
	}
)

const (
	durationExpectation = "a constant such as 20 sec, or an integer number of milliseconds"
	stringExpectation   = "a constant in quotes"
)

var (
	integerTypes = []value.Type{value.Int, value.Long}
	stringTypes  = []value.Type{value.String}
)

func newDurationParameter(name string, minimum int64, store func(*Args, int64)) *Parameter {
	return &Parameter{
		Name: name, Expectation: durationExpectation, ConstantTypes: integerTypes,
		BindValue: func(args *Args, v value.Value) error {
			store(args, v.Int())
			return checkMinimum(name, v.Int(), minimum)
		},
	}
}

func newCountParameter(minimum int64) *Parameter {
	return &Parameter{
		Name: "n", Expectation: "an int constant", ConstantTypes: []value.Type{value.Int},
		BindValue: func(args *Args, v value.Value) error {
			args.N = int(v.Int())
			return checkMinimum("n", v.Int(), minimum)
		},
	}
}

func newFlagParameter(name string, store func(*Args, bool)) *Parameter {
	return &Parameter{
		Name: name, Expectation: "true or false", ConstantTypes: []value.Type{value.Bool},
		BindValue: func(args *Args, v value.Value) error {
			store(args, v.Bool())
			return nil
		},
	}
}

func newAttributeParameter(name string, attributeType value.Type, store func(*Args, int)) *Parameter {
	return &Parameter{
		Name: name, Expectation: "a " + attributeType.String() + " attribute", AttributeType: attributeType, BindAttribute: store,
	}
}

// checkMinimum requires a minimum of 0 or 1.
func checkMinimum(name string, actual, minimum int64) error {
	switch {
	case actual >= minimum:
		return nil
	case minimum > 0:
		return fmt.Errorf("%s must be positive, got %d", name, actual)
	}
	return fmt.Errorf("%s must be 0 or more, got %d", name, actual)
}

func formatSignature(windowName string, signature []*Parameter) string {
	placeholders := make([]string, len(signature))
	for i, parameter := range signature {
		placeholders[i] = cmp.Or(parameter.Placeholder, parameter.Name)
	}
	return windowName + "(" + strings.Join(placeholders, ", ") + ")"
}
