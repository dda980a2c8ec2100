package eventlog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/source"
)

// convention is a property of a log's syntax that has two alternatives, and can only be inferred from its cells.
type convention uint8

const (
	decimalConvention convention = iota
	escapeConvention
	conventionCount
)

// usageKind is a cell's relation to a convention. Either the cell is evidence for one alternative, as 4.5 is,
// or it is ambiguous, as 1.250 is, and was decoded on an assumption that the rest of the log must confirm.
// Bit 0 marks an assumption, bit 1 selects the alternative, and bit 2 selects the convention.
type usageKind uint8

const (
	decimalPoint usageKind = iota
	assumedPoint
	decimalComma
	assumedComma
	literalText
	assumedLiteral
	escapedText
	assumedEscaped
	usageKindCount
)

func (k usageKind) isAssumption() bool        { return k&1 != 0 }
func (k usageKind) toAssumption() usageKind   { return k | 1 }
func (k usageKind) toEvidence() usageKind     { return k &^ 1 }
func (k usageKind) toOpposite() usageKind     { return k ^ 2 }
func (k usageKind) getConvention() convention { return convention(k >> 2) }

// evidence is the first cell of a log that determines a convention. It applies to the cells after offset.
type evidence struct {
	kind   usageKind
	offset int32
	exists bool
}

// beforeBlock is the offset of evidence from an option or from an earlier block.
const beforeBlock = -1

type evidenceSet [conventionCount]evidence

// addUsage records a usage, if it is the first evidence for its convention.
func (s *evidenceSet) addUsage(kind usageKind, offset int32) {
	if e := &s[kind.getConvention()]; !e.exists && !kind.isAssumption() {
		*e = evidence{kind, offset, true}
	}
}

// getOptionEvidence returns the conventions that the input's options specify.
func (in *Input) getOptionEvidence() (set evidenceSet) {
	switch in.DecimalSeparator {
	case ".":
		set[decimalConvention] = evidence{decimalPoint, beforeBlock, true}
	case ",":
		set[decimalConvention] = evidence{decimalComma, beforeBlock, true}
	}
	return set
}

// usage is the first cell of one kind.
type usage struct {
	kind   usageKind
	row    int
	offset int32
	pos    source.Pos
	text   string
}

// firstUsages contains a block's first cell of each kind. The zero cell is none.
type firstUsages [usageKindCount]struct {
	cell
	row int
}

// hasEarlier reports whether a cell of this kind precedes c.
func (u *firstUsages) hasEarlier(kind usageKind, c cell) bool {
	return u[kind].to != 0 && u[kind].from < c.from
}

func (d *decoder) recordUsage(kind usageKind, c cell) {
	if !d.usages.hasEarlier(kind, c) {
		d.usages[kind].cell, d.usages[kind].row = c, d.row
	}
}

// resolveAssumption chooses and records the alternative for an ambiguous cell:
// the one that preceding evidence determines, or else fallback.
func (d *decoder) resolveAssumption(fallback usageKind, c cell) (kind usageKind, hasEvidence bool) {
	kind = fallback
	if e := d.evidence[kind.getConvention()]; e.exists && e.offset < c.from {
		kind, hasEvidence = e.kind.toAssumption(), true
	}
	d.recordUsage(kind, c)
	return kind, hasEvidence
}

// reportUsages stores the first usages of the block's rows in the block, ordered by offset.
func (d *decoder) reportUsages() {
	b := d.block
	for kind, first := range d.usages {
		if first.to != 0 && first.row <= len(b.times) {
			b.usages = append(b.usages, usage{usageKind(kind), first.row, first.from, b.getPosition(int(first.from)), string(b.data[first.from:first.to])})
		}
	}
	slices.SortStableFunc(b.usages, func(x, y usage) int { return cmp.Compare(x.offset, y.offset) })
}

// isImplied reports whether the log's format makes an assumption safe unless a cell contradicts it.
func (l *layout) isImplied(kind usageKind) bool {
	switch kind {
	case assumedPoint:
		return l.dialect == nil || l.isSeparatedBy(',') || l.isPostgreSQL
	case assumedComma:
		return l.isSeparatedBy(';')
	case assumedEscaped:
		return l.isPostgreSQL
	default:
		return true
	}
}

// conventionChecker verifies the assumptions of a log's blocks, in order.
type conventionChecker struct {
	layout *layout
	// first contains the log's first usage of each kind.
	first [usageKindCount]*usage
	// evidence is from the options and the blocks checked so far.
	evidence evidenceSet
	// conflict is the error for an assumption that a cell contradicts.
	conflict error
	decoder  *decoder // created on demand
}

// checkBlock corrects the assumptions that preceding evidence refutes, and truncates the block at a conflict.
func (c *conventionChecker) checkBlock(b *block) {
	c.applyEvidence(b)
	for _, u := range b.usages {
		isSpecified := c.layout.in.getOptionEvidence()[u.kind.getConvention()].exists
		if isSpecified || c.first[u.kind] != nil {
			continue
		}
		c.first[u.kind] = &u
		c.evidence.addUsage(u.kind, beforeBlock)
		if c.conflict = c.findConflict(); c.conflict != nil {
			b.failAt(u.row, c.conflict)
			return
		}
	}
}

// applyEvidence decodes the block again if it needs evidence, which the concurrent decoders do not have.
// A pass can resolve an error and so reach evidence for the other convention.
func (c *conventionChecker) applyEvidence(b *block) {
	for pass := 0; pass < int(conventionCount) && len(b.usages) > 0; pass++ {
		set := c.findEvidence(b)
		isAffected := func(u usage) bool {
			e := set[u.kind.getConvention()]
			return u.kind.isAssumption() && e.exists && (e.kind != u.kind.toEvidence() || b.err != nil)
		}
		if !slices.ContainsFunc(b.usages, isAffected) {
			return
		}
		if c.decoder == nil {
			c.decoder = newDecoder(c.layout)
		}
		c.decoder.evidence = set
		c.decoder.decodeBlock(b)
	}
}

func (c *conventionChecker) findEvidence(b *block) evidenceSet {
	set := c.evidence
	for _, u := range b.usages {
		set.addUsage(u.kind, u.offset)
	}
	return set
}

func (c *conventionChecker) findConflict() error {
	for kind := assumedPoint; kind < usageKindCount; kind += 2 {
		assumed, other := c.first[kind], cmp.Or(c.first[kind.toOpposite().toEvidence()], c.first[kind.toOpposite()])
		if assumed != nil && other != nil {
			err := c.layout.in.newAmbiguityError(kind, assumed.pos, assumed.text)
			err.Message += fmt.Sprintf(", and line %d has %.60q", other.pos.Line(), other.text)
			return err
		}
	}
	return nil
}

// checkConfirmed returns an error for an assumption that neither a cell nor the format has confirmed.
func (c *conventionChecker) checkConfirmed() error {
	for kind := assumedPoint; kind < usageKindCount; kind += 2 {
		if c.first[kind] == nil {
			continue
		}
		isConfirmed := c.first[kind.toEvidence()] != nil || c.layout.isImplied(kind) ||
			kind == assumedPoint && c.first[escapedText] != nil // a database dump has decimal points in any locale
		if u := c.first[kind]; !isConfirmed {
			return c.layout.in.newAmbiguityError(kind, u.pos, u.text)
		}
	}
	return c.conflict
}

func (c *conventionChecker) hasAssumption() bool {
	return slices.ContainsFunc(c.first[:], func(u *usage) bool { return u != nil && u.kind.isAssumption() })
}

func (in *Input) newAmbiguityError(kind usageKind, pos source.Pos, text string) *source.Error {
	if kind.getConvention() == decimalConvention {
		return source.Errorf(pos, "%.60q is ambiguous: it has either a decimal separator or a thousands separator", text).
			WithFix(`specify the decimal separator with %s: "." or ","`, in.formatOptionName("--decimal-separator", "decimal_separator"))
	}
	return source.Errorf(pos, "%.60q is ambiguous: its backslashes or quotes are either escapes or literal text", text).
		WithFix("specify the escape style with %s: backslash (PostgreSQL COPY text), quotes (CSV) or none", in.formatOptionName("--escape", "escape"))
}
