package eventlog

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
)

// blockValidator receives a log's blocks in order, and detects the errors that span blocks.
type blockValidator struct {
	in            *Input
	maxRecordSize int

	hasRows bool
	latest  int64
	// blankByteCount counts the bytes since the last block with a row.
	blankByteCount int
	conventions    conventionChecker
	hasKey         []bool
}

// validateBlock truncates the block at its first error.
func (a *blockValidator) validateBlock(b *block) {
	a.conventions.checkBlock(b)
	a.checkOrder(b)
	if a.blankByteCount += len(b.data); len(b.times) > 0 {
		a.blankByteCount = 0
	} else if a.blankByteCount > a.maxRecordSize && b.err == nil {
		b.err = newBlankLinesError(b.getPosition(0), a.maxRecordSize)
	}
	if a.hasKey == nil {
		a.hasKey = slices.Clone(b.hasKey)
	}
	for i, hasKey := range b.hasKey {
		a.hasKey[i] = a.hasKey[i] || hasKey
	}
}

func newBlankLinesError(pos source.Pos, maxRecordSize int) error {
	return source.Errorf(pos, "the empty lines here are longer than the limit of %s on a record", source.FormatByteSize(maxRecordSize))
}

func (a *blockValidator) checkOrder(b *block) {
	if !a.hasRows && len(b.times) > 0 {
		a.hasRows, a.latest = true, b.times[0]
	}
	latest, maxLateness := a.latest, a.in.Reorder
	for row, at := range b.times {
		if latest-at > maxLateness {
			b.failAt(row, a.newOutOfOrderError(b.getPosition(int(b.timeOffsets[row])), latest-at))
			break
		}
		latest = max(latest, at)
	}
	a.latest = latest
}

func (a *blockValidator) newOutOfOrderError(pos source.Pos, lateness int64) error {
	duration := instant.FormatDuration(lateness)
	return source.Errorf(pos, "the row is out of order: its time is %s before that of a row above it", duration).
		WithFix("sort the log by time, or allow for rows that are %s late or more with %s", duration, a.in.formatOptionName("--reorder", "reorder"))
}

// finishLog reports the errors and remarks that require the entire log.
func (a *blockValidator) finishLog(remark func(string)) error {
	if remark != nil && !a.hasRows {
		remark(a.in.getDisplayName() + " has no rows")
	}
	return a.checkConfirmed()
}

// checkConfirmed returns the error that applies if the log ends after the blocks validated so far.
func (a *blockValidator) checkConfirmed() error {
	if err := a.conventions.checkConfirmed(); err != nil {
		return err
	}
	var absent []string
	for i, hasKey := range a.hasKey {
		if !hasKey && !a.in.hasDefault(i) {
			absent = append(absent, a.in.Stream.Attributes[i].Name)
		}
	}
	if !a.hasRows || len(absent) == 0 {
		return nil
	}
	l := a.conventions.layout
	err := source.Errorf(l.firstObject, "no record has a key for %.200s", strings.Join(absent, ", "))
	return a.in.addAbsentFix(err, absent[0], l.unusedKeys)
}
