package query

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// placeholder is a ${name} at text[start:end].
type placeholder struct {
	start, end int
	name       string
}

// findPlaceholder returns the first ${name} at or after offset.
func findPlaceholder(text string, offset int) (placeholder, bool) {
	for {
		skip := strings.Index(text[offset:], "${")
		if skip < 0 {
			return placeholder{}, false
		}
		start := offset + skip
		offset = start + len("${")
		length := strings.IndexAny(text[offset:], "{}'\"` \t\r\n")
		if length > 0 && text[offset+length] == '}' {
			return placeholder{start: start, end: offset + length + 1, name: text[offset : offset+length]}, true
		}
	}
}

// expansion is source text after variable expansion. Its Locate maps offsets to the original source.
type expansion struct {
	source.Excerpt
	vars map[string]string
	// undefined lists, in source order, the placeholders that were not expanded because vars has no value for them.
	undefined []placeholder
}

// replacement maps the range [start, end) of an expansion to the original placeholder.
type replacement struct {
	start, end int
	original   placeholder
}

// expandVariables replaces each placeholder with its value in vars. It panics if the result exceeds maxSize bytes.
func expandVariables(original source.Excerpt, vars map[string]string, maxSize int) expansion {
	result := expansion{Excerpt: original, vars: vars}
	var text strings.Builder
	var replacements []replacement
	copiedEnd := 0
	for p, ok := findPlaceholder(original.Text, 0); ok; p, ok = findPlaceholder(original.Text, p.end) {
		start := text.Len() + p.start - copiedEnd
		substitute, isDefined := vars[p.name]
		if !isDefined {
			result.undefined = append(result.undefined, placeholder{start: start, end: start + p.end - p.start, name: p.name})
			continue
		}
		text.WriteString(original.Text[copiedEnd:p.start])
		text.WriteString(substitute)
		copiedEnd = p.end
		replacements = append(replacements, replacement{start: start, end: text.Len(), original: p})
		if text.Len() > maxSize {
			panic(newSizeError(original.Locate(p.start), maxSize))
		}
	}
	if replacements != nil {
		result.Text = text.String() + original.Text[copiedEnd:]
		result.Locate = func(offset int) source.Pos { return original.Locate(mapToOriginalOffset(replacements, offset)) }
	}
	if len(result.Text) > maxSize {
		panic(newSizeError(original.Locate(0), maxSize))
	}
	return result
}

func newSizeError(pos source.Pos, maxSize int) *source.Error {
	return source.Errorf(pos, "the app source is larger than the limit of %s", source.FormatByteSize(maxSize))
}

// mapToOriginalOffset converts an offset in the expansion to one in the original. An offset inside a value maps to its placeholder.
func mapToOriginalOffset(replacements []replacement, offset int) int {
	after := sort.Search(len(replacements), func(i int) bool { return replacements[i].start > offset })
	if after == 0 {
		return offset
	}
	last := replacements[after-1]
	if offset < last.end {
		return last.original.start
	}
	return last.original.end + offset - last.end
}

// rejectUndefinedVariable panics if an undefined variable starts within [start, end).
func (x *expansion) rejectUndefinedVariable(start, end int) {
	i := sort.Search(len(x.undefined), func(i int) bool { return x.undefined[i].start >= start })
	if i == len(x.undefined) || x.undefined[i].start >= end {
		return
	}
	name := x.undefined[i].name
	panic(&MissingVarError{Name: name, Err: source.Errorf(x.Locate(x.undefined[i].start), "${%s} has no value", name).
		WithSuggestion(name, slices.Sorted(maps.Keys(x.vars))).
		WithFix("set it in the scenario's vars: vars = { %q = \"…\" }", name)})
}

// MissingVarError reports an undefined ${Name}. A caller that does not read values from a scenario's vars can replace the fix.
type MissingVarError struct {
	Name string
	Err  *source.Error
}

func (e *MissingVarError) Error() string { return e.Err.Error() }

func (e *MissingVarError) Unwrap() error { return e.Err }
