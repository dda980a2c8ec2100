package eventlog

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/source"
)

// maxComparedName bounds the quadratic cost of comparing two names.
const maxComparedName = 100

// isNearMiss reports whether a column name or key is probably a variant of an attribute's name: a typing error,
// an abbreviation, or a flattened path that ends in it. Names that differ in a digit, as temp1 and temp2 do, are distinct.
func isNearMiss(key, attribute string) bool {
	if len(key) > maxComparedName || len(attribute) > maxComparedName {
		return false
	}
	short, long := normalizedMatch.normalizeName(key), normalizedMatch.normalizeName(attribute)
	if short == long || strings.HasSuffix(short, "."+long) {
		return true
	}
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(long) < 3 || len(short) < 2 || len(short) == len(long) && removeDigits(short) == removeDigits(long) {
		return false
	}
	maxDistance := 1
	if len(short) >= 6 && short[:2] == long[:2] {
		maxDistance = 2
	}
	return isAbbreviation(short, long) || len(long)-len(short) <= maxDistance && source.EditDistance([]rune(short), []rune(long)) <= maxDistance
}

func removeDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// isAbbreviation reports whether short is long without its inner vowels and some other letters, as amt is for amount.
func isAbbreviation(short, long string) bool {
	last := len(short) - 1
	if last < 2 || short[0] != long[0] || short[last] != long[len(long)-1] || strings.ContainsAny(short[1:last], "aeiou") || len(long) > 3*len(short) {
		return false
	}
	for _, letter := range short {
		var found bool
		if _, long, found = strings.Cut(long, string(letter)); !found {
			return false
		}
	}
	return true
}

// listNearMisses returns the indexes of the attributes for which key is a near miss.
func (in *Input) listNearMisses(key string) (indexes []int) {
	for i, attribute := range in.Stream.Attributes {
		if isNearMiss(key, attribute.Name) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// formatUnrelatedFix describes how to accept a column or key that only resembles an attribute.
func (in *Input) formatUnrelatedFix(name string) string {
	if in.Pos.File == nil {
		return "if it is a different field, use --unrelated " + name
	}
	return "if it is a different field, add " + name + " to unrelated in [[input]]"
}

// checkAbsentKeys returns an error if the object at pos lacks an attribute but has a near-miss or nested key for it.
func (d *decoder) checkAbsentKeys(pos int, cells []cell) *parseError {
	isAbsent := func(attributeIndex int) bool { return cells[attributeIndex].quality == noMatch }
	if !slices.ContainsFunc(d.columns, isAbsent) {
		return nil
	}
	text := jsonText{d.block.data, d.isMultiline}
	_, f := text.scanObject(pos, func(keyCell, c cell) *parseError {
		key, err := d.lookupKey(keyCell)
		if err != nil || !key.isUnused {
			return newParseError(keyCell, err)
		}
		path, fix, candidates := key.name, "rename the key", key.nearMisses
		if !slices.ContainsFunc(candidates, isAbsent) && c.syntax == jsonNested {
			path, candidates = d.findNestedKey(c, isAbsent)
			path, fix = key.name+path, "move the key to the top level, as with jq -c"
		}
		i := slices.IndexFunc(candidates, isAbsent)
		if i < 0 {
			return nil
		}
		name := d.schema[candidates[i]].Name
		missing := source.Errorf(source.Pos{}, "the record has no such key, but has %.200q, which probably means %s", path, name)
		return newCellError(keyCell, name, missing.WithFix("%s; %s", fix, d.in.formatUnrelatedFix(key.name)))
	})
	return f
}

// findNestedKey returns the path of the first key inside c that matches an absent attribute, and the attributes that it resembles.
func (d *decoder) findNestedKey(c cell, isAbsent func(int) bool) (path string, candidates []int) {
	text := jsonText{d.block.data[:c.to], true}
	for pos := int(c.from); pos < len(text.data); {
		if pos = findNextQuote(text.data, pos); pos == len(text.data) {
			break
		}
		var keyCell cell
		keyCell, pos, _ = scanString(text.data, pos) // scanNested has validated the strings
		if getByte(text.data, text.skipBlanks(pos)) != ':' {
			continue
		}
		if key, err := d.lookupKey(keyCell); err == nil && slices.ContainsFunc(key.nearMisses, isAbsent) {
			return formatPath(text.data[c.from:pos], key.name), key.nearMisses
		}
	}
	return "", nil
}

// formatPath returns the dotted path of the key with which a prefix of a JSON value ends.
func formatPath(prefix []byte, key string) string {
	tokens := jsontext.NewDecoder(bytes.NewReader(prefix), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens.InputOffset() < int64(len(prefix)) {
		if _, err := tokens.ReadToken(); err != nil { // NaN, for example
			return "…" + key
		}
	}
	return "." + strings.Join(slices.Collect(tokens.StackPointer().Tokens()), ".")
}
