// Package deviation names the ways in which Siddhi 5.1.30 differs from its documented behaviour.
// Each deviation is implemented as a variant of one operator, window, accumulator or function.
package deviation

import "slices"

// Deviation describes one difference. The manual's table of deviations is generated from these fields.
type Deviation struct {
	// Name is what a report shows and what a scenario's accept key lists.
	Name string
	// Area is the heading under which the manual lists it.
	Area string
	// Construct is the part of a worker that it affects, as a noun phrase.
	Construct string
	// Siddhi and Documented complete the sentences "Siddhi …" and "The documented semantics …".
	Siddhi, Documented string
	// Rewrite says, in the imperative, how to get the documented rows under both semantics.
	Rewrite string
	// IsNondeterministic marks a deviation that has no variant, because its result depends on chance.
	IsNondeterministic bool
	// LosesEveryEvent marks an exception that no input avoids. Expecting Siddhi's rows then implies accepting the loss,
	// so it does not fail a check under the Siddhi semantics.
	LosesEveryEvent bool

	index int
}

var registry []*Deviation

// register adds a deviation during package initialization.
func register(d Deviation) *Deviation {
	d.index = len(registry)
	registry = append(registry, &d)
	return &d
}

// ListAll returns all deviations, grouped by area.
func ListAll() []*Deviation { return slices.Clone(registry) }

// Lookup returns the deviation with this name, or nil.
func Lookup(name string) *Deviation {
	if index := slices.IndexFunc(registry, func(d *Deviation) bool { return d.Name == name }); index >= 0 {
		return registry[index]
	}
	return nil
}

// Set is a set of deviations. The zero Set is empty.
type Set struct{ bits [2]uint64 }

// Contains reports whether d is in the set.
func (s Set) Contains(d *Deviation) bool { return s.bits[d.index/64]>>(d.index%64)&1 != 0 }

// IsEmpty reports whether the set has no element.
func (s Set) IsEmpty() bool { return s == Set{} }

// Insert adds d to the set.
func (s *Set) Insert(d *Deviation) { s.bits[d.index/64] |= 1 << (d.index % 64) }
