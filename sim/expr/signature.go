package expr

import (
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

type parameterList []parameter

// parameter is one parameter of a signature.
type parameter struct {
	name  string
	types typeSet
	flags parameterFlags
	role  ArgumentRole
	// coerce is set if Siddhi's function accepts a value that does not have the declared type.
	coerce coercion
	// newSampler is set if the call may parse the argument. It returns nil if this call does not.
	newSampler func(*callSite) sampler
}

// The parameters that several namespaces use.
var (
	numberX = parameter{name: "x", types: numberTypes}
	stringS = parameter{name: "s", types: stringType}
	stringT = parameter{name: "t", types: stringType}
	intN    = parameter{name: "n", types: intType}
)

type parameterFlags uint8

const (
	literalOnly parameterFlags = 1 << iota // a string literal, which is parsed at load time
	nonNull                                // null is a fault; without this flag, it makes the result null or false
	sameType                               // all arguments with this flag have one type, which is the result type
	optional                               // only on the last parameter
	conditional                            // evaluated only for some values of the first argument
	variadic                               // only on the last parameter: one or more arguments
)

func newLiteralParameter(name string) parameter {
	return parameter{name: name, types: stringType, flags: literalOnly}
}

func (p parameter) withFlags(flags parameterFlags) parameter {
	p.flags |= flags
	return p
}

func (p parameter) withRole(role ArgumentRole) parameter {
	p.role = role
	return p
}

func (p parameter) withCoercion(coerce coercion) parameter {
	p.coerce = coerce
	return p
}

func (p parameter) hasFlag(flag parameterFlags) bool { return p.flags&flag != 0 }

type typeSet uint8

const (
	intType     typeSet = 1 << value.Int
	longType    typeSet = 1 << value.Long
	floatType   typeSet = 1 << value.Float
	doubleType  typeSet = 1 << value.Double
	boolType    typeSet = 1 << value.Bool
	stringType  typeSet = 1 << value.String
	numberTypes         = intType | longType | floatType | doubleType
	scalarTypes         = numberTypes | boolType | stringType
	allTypes            = scalarTypes | 1<<value.Object
)

func (s typeSet) containsType(t value.Type) bool { return s&(1<<t) != 0 }

func (s typeSet) String() string {
	switch s {
	case numberTypes:
		return "number"
	case scalarTypes:
		return "scalar"
	case allTypes:
		return "any"
	}
	var names []string
	for t := value.Int; t <= value.Object; t++ {
		if s.containsType(t) {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, " or ")
}

// getParameter returns the parameter that receives the argument at index.
func (list parameterList) getParameter(index int) parameter { return list[min(index, len(list)-1)] }

func (list parameterList) acceptsCount(count int) bool {
	if count == len(list) || len(list) == 0 {
		return count == len(list)
	}
	last := list[len(list)-1]
	return count == len(list)-1 && last.hasFlag(optional) || count > len(list) && last.hasFlag(variadic)
}

// matchArguments returns the result type, and whether args match the signature.
func (f *Function) matchArguments(args []*Expr) (resultType value.Type, ok bool) {
	if !f.parameters.acceptsCount(len(args)) {
		return value.Null, false
	}
	resultType = f.resultType
	for i, arg := range args {
		p := f.parameters.getParameter(i)
		if p.hasFlag(sameType) && resultType == value.Null {
			resultType = arg.Type
		}
		if !p.types.containsType(arg.Type) || p.hasFlag(literalOnly) && arg.Opcode != OpLiteral || p.hasFlag(sameType) && arg.Type != resultType {
			return value.Null, false
		}
	}
	return resultType, true
}

// String formats the signature for messages and the manual: time:date(s string [, 'pattern']).
func (f *Function) String() string {
	var list strings.Builder
	for i, p := range f.parameters {
		formatted := p.name + " " + p.types.String()
		if p.hasFlag(literalOnly) {
			formatted = "'" + p.name + "'"
		}
		if i > 0 {
			formatted = ", " + formatted
		}
		switch {
		case p.hasFlag(optional):
			formatted = " [" + formatted + "]"
		case p.hasFlag(variadic):
			formatted += ", …"
		}
		list.WriteString(formatted)
	}
	return f.Name + "(" + list.String() + ")"
}
