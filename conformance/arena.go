package conformance

import "github.com/windowsim/windowsim/window/value"

const (
	// maxSlotSize is the memory, in values, that the rows of one instant can use. Further rows are only counted.
	maxSlotSize = 4 << 20
	// rowOverhead is the memory, in values, that a stored row uses in addition to its own values.
	rowOverhead  = 16
	maxBlockSize = 1 << 16
)

// arena stores copies of borrowed rows. After reset, the copies are invalid and their memory is reused.
type arena struct {
	block []value.Value
	size  int
}

func (a *arena) copyRow(row value.Row) value.Row {
	if len(a.block)+len(row) > cap(a.block) {
		// Earlier rows still reference the old block, so growing it with append would retain each row several times.
		a.block = make([]value.Value, 0, min(2*cap(a.block), maxBlockSize)+len(row))
	}
	a.block, a.size = append(a.block, row...), a.size+len(row)+rowOverhead
	return a.block[len(a.block)-len(row):]
}

func (a *arena) releaseRows() { a.block, a.size = a.block[:0], 0 }
