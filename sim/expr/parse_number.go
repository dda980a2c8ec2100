package expr

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// newNumberParser returns a function that parses a string as the call's result type, or returns null.
func (c *callSite) newNumberParser() func(env *Env, s value.Value) value.Value {
	acceptsJavaSyntax := c.addVariant(deviation.JavaNumberSyntax)
	return func(env *Env, s value.Value) value.Value {
		n := parseNumber(s.Str(), c.resultType)
		if n.IsNull() && acceptsJavaSyntax.isEnabled(env) {
			return parseJavaNumber(s.Str(), c.resultType)
		}
		return n
	}
}

// parseNumber returns null if text is not a number of type t.
func parseNumber(text string, t value.Type) value.Value {
	if t.IsInteger() {
		n, err := strconv.ParseInt(text, 10, getBitSize(t))
		if err != nil {
			return value.Value{}
		}
		return newIntegerValue(n, t)
	}
	switch text = trimWhitespace(text); text {
	case "NaN", "+NaN", "-NaN":
		return newFloatingValue(math.NaN(), t)
	case "Infinity", "+Infinity", "-Infinity":
	default:
		if strings.Trim(text, "0123456789+-.eE") != "" { // strconv also accepts inf, hexadecimal and 1_000
			return value.Value{}
		}
	}
	return parseFloating(text, t)
}

// parseFloating accepts the syntax of [strconv.ParseFloat].
func parseFloating(text string, t value.Type) value.Value {
	f, err := strconv.ParseFloat(text, getBitSize(t))
	if errors.Is(err, strconv.ErrSyntax) {
		return value.Value{}
	}
	return newFloatingValue(f, t)
}

func getBitSize(t value.Type) int {
	if t == value.Int || t == value.Float {
		return 32
	}
	return 64
}

// parseJavaNumber is [parseNumber] with the rest of Java's syntax: digits of any script in an integer,
// and a type suffix or hexadecimal notation in a floating-point number.
func parseJavaNumber(text string, t value.Type) value.Value {
	if t.IsInteger() {
		return parseNumber(strings.Map(func(r rune) rune {
			if digit, ok := javatext.GetDigitValue(r); ok {
				return '0' + digit
			}
			return r
		}, text), t)
	}
	if text = trimWhitespace(text); text != "" && strings.ContainsAny(text[len(text)-1:], "fFdD") {
		text = text[:len(text)-1]
	}
	if strings.Trim(text, "0123456789abcdefABCDEF+-.xXpP") != "" {
		return value.Value{}
	}
	return parseFloating(text, t)
}
