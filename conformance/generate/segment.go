package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// segmentLocation identifies a substring that the app extracts: a field between separators, or a range of characters.
type segmentLocation struct {
	variable  variable // the variable of the substring
	separator string
	index     int
	length    int // 0 for the rest of the string
}

// locateSegment returns the segment that call extracts from its first argument, if all other arguments are constants.
func locateSegment(call *expr.Expr, args []term) (location segmentLocation, ok bool) {
	for i := 1; i < len(args); i++ {
		role, v := call.GetArgumentRole(i), args[i].constant
		isInRange := v.Type() == value.Int && v.Int() >= 0 && v.Int() < maxStringLength
		switch {
		case role == expr.ArgumentSeparator && v.Type() == value.String:
			if location.separator = generateRegexMatch(v.Str()); location.separator == "" {
				return location, false
			}
		case role == expr.ArgumentSegmentIndex && isInRange:
			location.index, ok = int(v.Int()), true
		case role == expr.ArgumentSegmentLength && isInRange:
			location.length = int(v.Int())
		default:
			return location, false
		}
	}
	return location, ok
}

// segment is a location with the values to generate for it.
type segment struct {
	segmentLocation
	field
}

// maxSegments limits the segments of one string, and maxSegmentDepth their nesting.
const maxSegments, maxSegmentDepth = 64, 3

// buildSegments returns the segments of the strings in the class of root.
func (builder *fieldBuilder) buildSegments(root variable) (segments []segment) {
	builder.inProgress[root] = true
	defer delete(builder.inProgress, root)
	for _, location := range builder.getClass(root).segments {
		if len(segments) < maxSegments && len(builder.inProgress) <= maxSegmentDepth && !builder.inProgress[builder.findRoot(location.variable)] {
			segments = append(segments, segment{location, builder.buildField(value.Attribute{Name: "part", Type: value.String}, location.variable, nil)})
		}
	}
	slices.SortStableFunc(segments, func(a, b segment) int { return strings.Compare(a.separator, b.separator) })
	return segments
}

// composeString generates a string from which every segment can be extracted.
// The segments with another separator follow those with the first separator.
func (g *rowGenerator) composeString(segments []segment, at int64) string {
	separator := segments[0].separator
	if i := slices.IndexFunc(segments, func(p segment) bool { return p.separator != separator }); i >= 0 {
		return g.composeString(segments[:i], at) + separator + g.composeString(segments[i:], at)
	}
	var elements []string // characters, if there is no separator
	isFixed := map[int]bool{}
	for i := range segments {
		p := &segments[i]
		v := g.generateValue(&p.field, at)
		if v.IsNull() {
			v = value.OfString("1")
		}
		g.recordValue(&p.field, v)
		for j, element := range p.splitIntoElements(v.Str()) {
			for len(elements) <= p.index+j {
				elements = append(elements, "1")
			}
			if !isFixed[p.index+j] { // of two overlapping segments, a parsed one takes precedence
				elements[p.index+j], isFixed[p.index+j] = element, p.isParsed()
			}
		}
	}
	return strings.Join(elements, separator)
}

// splitIntoElements adapts text to the segment's location. Padding with leading zeros preserves a number's value.
func (p *segment) splitIntoElements(text string) []string {
	if p.separator != "" {
		return []string{cmp.Or(strings.ReplaceAll(text, p.separator, ""), "1")}
	}
	characters := strings.Split(text, "")
	if p.length == 0 {
		return characters
	}
	if len(characters) < p.length {
		characters = strings.Split(strings.Repeat("0", p.length-len(characters))+strings.ReplaceAll(text, "-", "0"), "")
	}
	return characters[:p.length]
}

// isParsed reports whether the app parses the string, or a segment of it, as a date or a number.
func (f *field) isParsed() bool {
	return f.parser != nil || f.bucketUsage != nil || slices.ContainsFunc(f.segments, func(p segment) bool { return p.isParsed() })
}
