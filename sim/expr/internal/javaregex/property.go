package javaregex

import (
	"strings"
	"unicode"
)

// Arguments of [parseRanges].
const (
	horizontalSpaceRanges = "\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"
	verticalSpaceRanges   = "\n\r\u0085\u0085\u2028\u2029"
	lineTerminatorRanges  = "\n\n\r\r\u0085\u0085\u2028\u2029"
)

func (f flagSet) getDotSet() runeSet {
	switch {
	case f&dotAll != 0:
		return negateSet(nil)
	case f&unixLines != 0:
		return negateSet(parseRanges("\n\n"))
	}
	return negateSet(parseRanges(lineTerminatorRanges))
}

func (f flagSet) getWordSet() runeSet {
	if f&unicodeClasses == 0 {
		return parseRanges("09AZ__az")
	}
	return uniteSets(getAlphabeticSet(), convertTables(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control))
}

func getAlphabeticSet() runeSet {
	return convertTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

// findProperty resolves the name in \p{name}.
func (f flagSet) findProperty(name string) (runeSet, error) {
	var set runeSet
	key, operand, hasKey := strings.Cut(name, "=")
	switch key = strings.ToLower(key); {
	case hasKey && (key == "sc" || key == "script"):
		set = findScript(operand)
	case hasKey && (key == "gc" || key == "general_category"):
		set = f.findCategory(operand)
	case strings.HasPrefix(name, "Is"):
		if set = f.findBinaryProperty(name[2:]); set == nil {
			set = f.findCategory(name[2:])
		}
		if set == nil {
			set = findScript(name[2:])
		}
	case f&unicodeClasses != 0 && f.getPOSIXRanges(name) != "" && name != "ASCII":
		set = f.findBinaryProperty(name)
	default:
		set = f.findCategory(name)
	}
	switch {
	case set != nil:
		return set, nil
	case hasKey || strings.HasPrefix(name, "Is") || strings.HasPrefix(name, "In") || strings.HasPrefix(name, "java"):
		return nil, UnsupportedError(`\p{` + name + `}`)
	}
	return nil, SyntaxError(`unknown property \p{` + name + `}`)
}

func findScript(name string) runeSet {
	for scriptName, table := range unicode.Scripts {
		if strings.EqualFold(scriptName, name) {
			return convertTables(table)
		}
	}
	return nil
}

// getPOSIXRanges returns "" if name is not a POSIX class.
func (f flagSet) getPOSIXRanges(name string) string {
	if f&ignoresCase != 0 && (name == "Lower" || name == "Upper") {
		name = "Alpha"
	}
	return map[string]string{
		"ASCII": "\x00\x7f", "Alnum": "09AZaz", "Alpha": "AZaz", "Blank": "\t\t  ", "Cntrl": "\x00\x1f\x7f\x7f", "Digit": "09", "Graph": "!~",
		"Lower": "az", "Print": " ~", "Punct": "!/:@[`{~", "Space": "\t\r  ", "Upper": "AZ", "XDigit": "09AFaf",
	}[name]
}

// findCategory resolves a case-sensitive name: a general category, a POSIX class or a method of java.lang.Character.
func (f flagSet) findCategory(name string) runeSet {
	if ranges := f.getPOSIXRanges(name); ranges != "" {
		return parseRanges(ranges)
	}
	switch name {
	case "Lu", "Ll", "Lt":
		if f&ignoresCase != 0 {
			name = "LC"
		}
	case "LD", "javaLetterOrDigit":
		return convertTables(unicode.L, unicode.Nd)
	case "L1":
		return parseRanges("\x00\u00ff")
	case "all":
		return negateSet(nil)
	case "javaLowerCase", "javaUpperCase", "javaTitleCase", "javaAlphabetic", "javaIdeographic", "javaDigit", "javaLetter":
		return f.findBinaryProperty(strings.TrimPrefix(name, "java"))
	case "javaSpaceChar":
		name = "Z"
	case "javaISOControl":
		name = "Cc"
	case "javaWhitespace":
		noBreakSpaces := parseRanges("\u00a0\u00a0\u2007\u2007\u202f\u202f")
		return uniteSets(parseRanges("\t\r\x1c\x1f"), intersectSets(convertTables(unicode.Z), negateSet(noBreakSpaces)))
	}
	if table := unicode.Categories[name]; table != nil {
		return convertTables(table)
	}
	return nil
}

// findBinaryProperty resolves a case-insensitive name: a Unicode property, or the Unicode version of a POSIX class.
func (f flagSet) findBinaryProperty(name string) runeSet {
	name = strings.ToLower(name)
	if isCase := name == "lower" || name == "lowercase" || name == "upper" || name == "uppercase" || name == "titlecase"; isCase && f&ignoresCase != 0 {
		return convertTables(unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase)
	}
	switch name {
	case "alpha", "alphabetic":
		return getAlphabeticSet()
	case "alnum":
		return uniteSets(getAlphabeticSet(), convertTables(unicode.Nd))
	case "assigned":
		return negateSet(convertTables(unicode.Cn))
	case "blank":
		return uniteSets(parseRanges("\t\t"), convertTables(unicode.Zs))
	case "cntrl", "control":
		return convertTables(unicode.Cc)
	case "digit":
		return convertTables(unicode.Nd)
	case "graph":
		return negateSet(convertTables(unicode.Z, unicode.Cc, unicode.Cs, unicode.Cn))
	case "print":
		return negateSet(convertTables(unicode.Zl, unicode.Zp, unicode.Cc, unicode.Cs, unicode.Cn))
	case "ideographic":
		return convertTables(unicode.Ideographic)
	case "letter":
		return convertTables(unicode.L)
	case "lower", "lowercase":
		return convertTables(unicode.Ll, unicode.Other_Lowercase)
	case "upper", "uppercase":
		return convertTables(unicode.Lu, unicode.Other_Uppercase)
	case "titlecase":
		return convertTables(unicode.Lt)
	case "punct", "punctuation":
		return convertTables(unicode.P)
	case "space", "whitespace", "white_space":
		return convertTables(unicode.White_Space)
	case "xdigit", "hexdigit", "hex_digit":
		return convertTables(unicode.Nd, unicode.Hex_Digit)
	case "word":
		return unicodeClasses.getWordSet()
	}
	return nil
}
