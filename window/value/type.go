package value

import "strings"

// Type is the type of an attribute or of a value. The numeric types are in order of promotion.
type Type uint8

// The types. Null is the type of no attribute, only of the null value.
const (
	Null Type = iota
	Int
	Long
	Float
	Double
	Bool
	String
	Object
)

var typeNames = [...]string{"null", "int", "long", "float", "double", "bool", "string", "object"}

// ParseType finds an attribute type by its name, in any letter case.
func ParseType(name string) (Type, bool) {
	for t := Int; t <= Object; t++ {
		if strings.EqualFold(name, typeNames[t]) {
			return t, true
		}
	}
	return Null, false
}

func (t Type) String() string { return typeNames[t] }

// IsInteger reports whether t is Int or Long.
func (t Type) IsInteger() bool { return t == Int || t == Long }

// IsFloating reports whether t is Float or Double.
func (t Type) IsFloating() bool { return t == Float || t == Double }

// IsNumber reports whether t is one of the four numeric types.
func (t Type) IsNumber() bool { return t >= Int && t <= Double }

// Attribute is the name and type of one column of a row.
type Attribute struct {
	Name string
	Type Type
}

// Attributes describes the rows of one stream.
type Attributes []Attribute

// FindIndex returns the index of the attribute with this name, or -1.
func (as Attributes) FindIndex(name string) int {
	for i := range as {
		if as[i].Name == name {
			return i
		}
	}
	return -1
}

// ListNames lists the attributes' names in order.
func (as Attributes) ListNames() []string {
	names := make([]string, len(as))
	for i := range as {
		names[i] = as[i].Name
	}
	return names
}

// String writes the attributes as a definition does: (till string, amount double).
func (as Attributes) String() string {
	parts := make([]string, len(as))
	for i, a := range as {
		parts[i] = a.Name + " " + a.Type.String()
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
