package eventlog

import (
	"errors"
	"fmt"

	"github.com/windowsim/windowsim/sim/source"
)

// parseError is an error at an offset in a textBlock.
type parseError struct {
	offset int
	err    error
	fix    string
}

func newParseError(c cell, err error) *parseError {
	if err == nil {
		return nil
	}
	return &parseError{offset: int(c.from), err: err}
}

// newCellError prefixes err with the column name, and preserves its fix, if any.
func newCellError(c cell, column string, err error) *parseError {
	f := &parseError{offset: int(c.from)}
	if sourceErr, ok := errors.AsType[*source.Error](err); ok {
		err, f.fix = errors.New(sourceErr.Message), sourceErr.Fix
	}
	f.err = fmt.Errorf("%s: %w", column, err)
	return f
}

func (f *parseError) toSourceError(p *textBlock) error {
	return &source.Error{Pos: p.getPosition(f.offset), Message: f.err.Error(), Fix: f.fix}
}
