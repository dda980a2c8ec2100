package scenario

import (
	"fmt"
	"math"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// CoerceValue converts a literal to the attribute type t. Null converts to every type, and every value to object.
// An integer converts to any numeric type whose range includes it; a float or a double converts to either of the two.
func CoerceValue(v value.Value, t value.Type) (value.Value, error) {
	sourceType := v.Type()
	switch {
	case sourceType == t || sourceType == value.Null || t == value.Object:
		return v, nil
	case sourceType.IsInteger() && t == value.Long:
		return value.OfLong(v.Int()), nil
	case sourceType.IsInteger() && t == value.Int:
		if narrow := newNarrowestInteger(v.Int()); narrow.Type() == value.Int {
			return narrow, nil
		}
		return value.Value{}, fmt.Errorf("%s is out of range for an int, which has 32 bits", v)
	case sourceType.IsNumber() && t == value.Double:
		return value.OfDouble(v.AsFloat64()), nil
	case sourceType.IsInteger() && t == value.Float:
		return value.OfFloat(float32(v.Int())), nil
	case sourceType.IsNumber() && t == value.Float:
		if rounded := value.OfFloat(float32(v.Float())); math.IsInf(rounded.Float(), 0) == math.IsInf(v.Float(), 0) {
			return rounded, nil
		}
		return value.Value{}, fmt.Errorf("%s is out of range for a float, which has 32 bits", v)
	case sourceType == value.String:
		return value.Value{}, fmt.Errorf("expected %s, got the string %.60s", t, v)
	default:
		return value.Value{}, fmt.Errorf("expected %s, got %.60s", t, v)
	}
}

func newNarrowestInteger(n int64) value.Value {
	if n == int64(int32(n)) {
		return value.OfInt(int32(n))
	}
	return value.OfLong(n)
}

// readObject reads a value of the attribute type object.
func readObject(n tomltree.Node) (value.Value, error) {
	switch n.GetKind() {
	case tomltree.String:
		return value.OfString(n.GetText()), nil
	case tomltree.Bool:
		return value.OfBool(n.ParseBool()), nil
	case tomltree.Integer:
		number, err := n.ParseInt()
		return newNarrowestInteger(number), err
	case tomltree.Float:
		number, err := n.ParseFloat()
		return value.OfDouble(number), err
	case tomltree.Array:
		items, err := readChildren(n, readObject)
		return value.OfList(items), err
	case tomltree.Table:
		return readMap(n)
	default:
		return value.Value{}, source.Errorf(n.GetPosition(), "an object cannot contain a date or time").WithFix("write it in quotes")
	}
}

func readChildren(list tomltree.Node, read func(tomltree.Node) (value.Value, error)) ([]value.Value, error) {
	items := make([]value.Value, 0, list.CountChildren())
	for n := range list.IterateChildren() {
		item, err := read(n)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func readMap(table tomltree.Node) (value.Value, error) {
	fields := map[string]value.Value{}
	for n := range table.IterateChildren() {
		field, err := readObject(n)
		if err != nil {
			return field, err
		}
		fields[n.GetKey()] = field
	}
	return value.OfMap(fields), nil
}
