package expr

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// functions contains every built-in scalar function. docs/reference/functions.md is generated from it.
var functions = slices.Concat(coreFunctions, contextFunctions, strFunctions, regexFunctions, mathFunctions, timeFunctions)

// Function defines one signature of a built-in function. The signatures of one name are adjacent in [functions].
// The analyses read these declarations, and never a function's name.
type Function struct {
	// Name includes the namespace: str:concat.
	Name       string
	parameters parameterList
	// resultType is omitted if the arguments determine it.
	resultType  value.Type
	resultRole  ResultRole
	nullability Nullability
	traits      Traits
	build       builder
	// doc is the description in the manual.
	doc string
}

// builder compiles a call whose arguments match the signature.
type builder func(*callSite) (evaluator, error)

// ListFunctionNames returns the canonical names of the built-in scalar functions.
func ListFunctionNames() []string {
	names := make([]string, len(functions))
	for i, f := range functions {
		names[i] = f.Name
	}
	return slices.Compact(names)
}

func findSignatures(name string) (found []*Function) {
	for i := range functions {
		if strings.EqualFold(functions[i].Name, name) {
			found = append(found, &functions[i])
		}
	}
	return found
}
