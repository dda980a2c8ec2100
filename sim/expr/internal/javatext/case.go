package javatext

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// upperExpansions lists the unconditional upper-case mappings of Unicode's SpecialCasing.txt.
// Package golang.org/x/text/cases has them too, but its initialization would delay every run.
//
//go:embed upper_expansions.tsv
var upperExpansions string

var getUpperExpander = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(strings.Fields(upperExpansions)...) })

// ConvertToUpper implements String.toUpperCase, which can lengthen s.
func ConvertToUpper(s string) string {
	if !IsASCII(s) {
		s = getUpperExpander().Replace(s)
	}
	return strings.ToUpper(s)
}

// ConvertToLower implements String.toLowerCase, which has special rules for İ and for Σ at the end of a word.
func ConvertToLower(s string) string {
	if !strings.ContainsAny(s, "İΣ") {
		return strings.ToLower(s)
	}
	var lower strings.Builder
	for i, r := range s {
		switch {
		case r == 'İ':
			lower.WriteString("i\u0307")
		case r == 'Σ' && isFinalLetter(s[:i], s[i+len("Σ"):]):
			lower.WriteRune('ς')
		default:
			lower.WriteRune(unicode.ToLower(r))
		}
	}
	return lower.String()
}

// isFinalLetter reports whether the word around a letter has a cased letter before it and none after it.
func isFinalLetter(before, after string) bool {
	isCased := func(r rune) bool { return unicode.In(r, unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase) }
	isUncasedWordRune := func(r rune) bool {
		return !isCased(r) && (unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune(`-_.'"`, r))
	}
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, isUncasedWordRune))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, isUncasedWordRune))
	return isCased(previous) && !isCased(next)
}
