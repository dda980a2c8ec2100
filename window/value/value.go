// Package value implements the typed, nullable values that events carry, and their JSON form.
package value

import (
	"maps"
	"math"
	"slices"
	"unsafe"
)

// Value is an immutable value of any type, in two words and never boxed. The zero Value is null.
// Compare values with [Equal] or [Compare]; reflect.DeepEqual does not see a string's text.
type Value struct {
	_ [0]func() // == would compare the addresses of strings

	// ref is nil for null, the type's tag for a number, a bool or an empty string,
	// and otherwise the string's bytes or the *composite.
	ref unsafe.Pointer
	// bits is the number, the string's length, or compositeMark.
	bits uint64
}

// Row is the values of one event, in attribute order.
type Row []Value

// composite is a list, or a map if it has keys.
type composite struct {
	keys  []string
	items []Value
}

const compositeMarker = math.MaxUint64

// tags provides a distinct address for each type.
var tags [Object]byte

func newTaggedValue(t Type, bits uint64) Value {
	return Value{ref: unsafe.Pointer(&tags[t]), bits: bits}
}

// OfInt makes an int.
func OfInt(n int32) Value { return newTaggedValue(Int, uint64(n)) }

// OfLong makes a long.
func OfLong(n int64) Value { return newTaggedValue(Long, uint64(n)) }

// OfFloat makes a float.
func OfFloat(f float32) Value { return newTaggedValue(Float, math.Float64bits(float64(f))) }

// OfDouble makes a double.
func OfDouble(f float64) Value { return newTaggedValue(Double, math.Float64bits(f)) }

// OfBool makes a bool.
func OfBool(b bool) Value {
	if b {
		return newTaggedValue(Bool, 1)
	}
	return newTaggedValue(Bool, 0)
}

// OfString makes a string.
func OfString(s string) Value {
	if s == "" {
		return newTaggedValue(String, 0)
	}
	return Value{ref: unsafe.Pointer(unsafe.StringData(s)), bits: uint64(len(s))}
}

// OfList returns a list object. It retains items.
func OfList(items []Value) Value {
	return Value{ref: unsafe.Pointer(&composite{items: items}), bits: compositeMarker}
}

// OfMap makes an object that is a map. An empty map is null, as {} is in a scenario.
func OfMap(fields map[string]Value) Value {
	if len(fields) == 0 {
		return Value{}
	}
	c := &composite{keys: slices.Sorted(maps.Keys(fields)), items: make([]Value, len(fields))}
	for i, key := range c.keys {
		c.items[i] = fields[key]
	}
	return Value{ref: unsafe.Pointer(c), bits: compositeMarker}
}

// Type returns the dynamic type. Only lists and maps have type Object:
// a scalar in an object attribute keeps its scalar type.
func (v Value) Type() Type {
	if tag := uintptr(v.ref) - uintptr(unsafe.Pointer(&tags)); tag < uintptr(len(tags)) {
		return Type(tag)
	}
	if v.ref == nil {
		return Null
	}
	if v.bits == compositeMarker {
		return Object
	}
	return String
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.ref == nil }

// Int returns an int or a long. Like Float and Bool, it does not check the type,
// and returns the zero value for null.
func (v Value) Int() int64 { return int64(v.bits) }

// Float reads a float or a double.
func (v Value) Float() float64 { return math.Float64frombits(v.bits) }

// Bool reads a bool.
func (v Value) Bool() bool { return v.bits != 0 }

// Str returns a string, and "" for any other value.
func (v Value) Str() string {
	if v.Type() != String {
		return ""
	}
	return v.getString()
}

func (v Value) getString() string { return unsafe.String((*byte)(v.ref), int(v.bits)) }

// AsFloat64 reads a value of any numeric type as a float64.
func (v Value) AsFloat64() float64 {
	if v.Type().IsInteger() {
		return float64(v.Int())
	}
	return v.Float()
}

// GetItems returns the elements of a list, or the values of a map in key order.
func (v Value) GetItems() []Value {
	if v.Type() != Object {
		return nil
	}
	return (*composite)(v.ref).items
}

// GetKeys returns the sorted keys of a map, and nil for any other value.
func (v Value) GetKeys() []string {
	if v.Type() != Object {
		return nil
	}
	return (*composite)(v.ref).keys
}
