// Package semantics selects between the documented behaviour and that of Siddhi 5.1.30.
package semantics

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// Mode names a semantics.
type Mode string

// The modes.
const (
	// Unset lets the caller choose. A single run then uses Documented, and a check compares both.
	Unset Mode = ""
	// Documented is the behaviour that the manuals promise.
	Documented Mode = "documented"
	// Siddhi is the behaviour of Siddhi 5.1.30 under an ideal clock.
	Siddhi Mode = "siddhi"
)

// UnmarshalText parses the name of a mode. Unset has no name.
func (m *Mode) UnmarshalText(text []byte) error {
	mode := Mode(text)
	if mode != Documented && mode != Siddhi {
		return fmt.Errorf("expected %s or %s, got %q", Documented, Siddhi, text)
	}
	*m = mode
	return nil
}

// Site is a position in a worker at which a deviation can apply.
type Site struct {
	Deviation *deviation.Deviation
	Pos       source.Pos
}

// Options selects the variants of one run. The zero value is the documented semantics.
type Options struct {
	Mode Mode
	// IsDisabled, if set, switches single variants off under Siddhi. It is called while the operators are built.
	IsDisabled func(Site) bool
	// OnHashOrder, if set, is called under Siddhi at each instant whose row order depends on a Java hash table.
	// It can be called more than once for an instant.
	OnHashOrder func(at int64)
}
