package scenario

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

var rangeKeys = []string{"min", "max"}

// latenessKeys lists the keys of [domain] that are not stream names, unless the app has such a stream and their value is a table.
var latenessKeys = []string{"max_lateness", "max_earliness"}

func (l *loader) readDomain() error {
	table := l.root.FindChild("domain")
	if err := requireTable(table); err != nil {
		return err
	}
	bounds := []**int64{&l.MaxLateness, &l.MaxEarliness}
	for n := range table.IterateChildren() {
		var err error
		if index := slices.Index(latenessKeys, n.GetKey()); index >= 0 && (n.GetKind() != tomltree.Table || !l.symbols.HasName(n.GetKey())) {
			*bounds[index] = new(int64)
			err = readOptional(n, readDuration, *bounds[index])
		} else {
			err = l.readStreamTable(n, l.readAttributeDomains)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readAttributeDomains(r *rowReader, attributes tomltree.Node) error {
	for n := range attributes.IterateChildren() {
		domain, err := r.readDomain(n)
		if err != nil {
			return err
		}
		l.Domain = append(l.Domain, domain)
	}
	return nil
}

func (r *rowReader) readDomain(n tomltree.Node) (Domain, error) {
	index, err := r.findAttributeIndex(n)
	if err != nil {
		return Domain{}, err
	}
	d, attribute := Domain{Stream: r.stream, Index: index}, r.stream.Attributes[index]
	read := func(n tomltree.Node) (value.Value, error) { return r.readValue(n, index) }
	switch {
	case n.GetKind() == tomltree.Array && n.CountChildren() == 0:
		err = source.Errorf(n.GetPosition(), "the domain of %s is empty", attribute.Name)
	case n.GetKind() == tomltree.Array:
		d.Values, err = readChildren(n, read)
	case n.GetKind() != tomltree.Table:
		err = newTypeError(n, "an array of values, or { min = …, max = … }")
	case !attribute.Type.IsNumber():
		err = source.Errorf(n.GetPosition(), "%s is of type %s, which has no range", attribute.Name, attribute.Type).
			WithFix("list its values in an array")
	default:
		err = d.readRange(n, read)
	}
	return d, err
}

func (d *Domain) readRange(table tomltree.Node, read func(tomltree.Node) (value.Value, error)) error {
	readEnd := func(n tomltree.Node) (value.Value, error) {
		v, err := read(n)
		if err == nil && (v.IsNull() || math.IsNaN(v.AsFloat64()) || math.IsInf(v.AsFloat64(), 0)) {
			err = newTypeError(n, "a finite number")
		}
		return v, err
	}
	const description = "a range"
	err := getFirstError(
		validateKeys(table, rangeKeys, description),
		readRequired(table, description, "min", readEnd, &d.Min),
		readRequired(table, description, "max", readEnd, &d.Max),
	)
	if err == nil && value.Compare(d.Min, d.Max) > 0 {
		return source.Errorf(table.GetPosition(), "min: expected at most max (%s), got %s", d.Max, d.Min)
	}
	return err
}
