package value

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxJSONDepth is the maximum nesting depth of a decoded value. A scalar has depth 1.
const maxJSONDepth = 300

// DecodeJSON decodes raw as an attribute of type t. A number is converted to t if it is in range;
// no other kind is converted. The result does not alias raw.
//
// raw must be one syntactically valid JSON value without surrounding whitespace. Of duplicate
// object names the last one wins, and invalid Unicode is replaced with U+FFFD.
func DecodeJSON(raw jsontext.Value, t Type) (Value, error) {
	kind := raw.Kind()
	if t == Object && (kind == jsontext.KindBeginArray || kind == jsontext.KindBeginObject) {
		return readJSONValue(jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)))
	}
	switch kind {
	case jsontext.KindNull:
		return Value{}, nil
	case jsontext.KindNumber:
		if t == Object {
			t = inferNumberType(string(raw))
		}
		if t.IsNumber() {
			return ParseNumber(string(raw), t)
		}
	case jsontext.KindString:
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // the only possible error is invalid Unicode
		if t == String || t == Object {
			return OfString(string(unquoted)), nil
		}
		if t.IsFloating() && isNonFinite(string(unquoted)) {
			return ParseNumber(string(unquoted), t)
		}
	case jsontext.KindTrue, jsontext.KindFalse:
		if t == Bool || t == Object {
			return OfBool(kind == jsontext.KindTrue), nil
		}
	}
	return Value{}, fmt.Errorf("expected %s, got %.60s", t, raw)
}

func isNonFinite(s string) bool { return s == "NaN" || s == "Infinity" || s == "-Infinity" }

// readJSONValue decodes the next value as an Object. All nesting levels share decoder, so the time is linear in the input size.
func readJSONValue(decoder *jsontext.Decoder) (Value, error) {
	if decoder.StackDepth() >= maxJSONDepth {
		return Value{}, fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxJSONDepth)
	}
	switch decoder.PeekKind() {
	case jsontext.KindBeginArray:
		items := []Value{}
		err := readJSONElements(decoder, func() error {
			item, err := readJSONValue(decoder)
			items = append(items, item)
			return err
		})
		return OfList(items), err
	case jsontext.KindBeginObject:
		fields := map[string]Value{}
		err := readJSONElements(decoder, func() error {
			token, err := decoder.ReadToken()
			if err == nil {
				name := token.String() // the next read invalidates token
				fields[name], err = readJSONValue(decoder)
			}
			return err
		})
		return OfMap(fields), err
	}
	scalar, err := decoder.ReadValue()
	if err != nil {
		return Value{}, err
	}
	return DecodeJSON(scalar, Object)
}

// readJSONElements consumes an array or an object, and calls readElement to consume each element or member.
func readJSONElements(decoder *jsontext.Decoder, readElement func() error) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != jsontext.KindEndArray && decoder.PeekKind() != jsontext.KindEndObject {
		err = readElement()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// inferNumberType returns the type of a number inside an Object attribute.
func inferNumberType(number string) Type {
	switch n, err := strconv.ParseInt(number, 10, 64); {
	case err != nil:
		return Double
	case n == int64(int32(n)):
		return Int
	default:
		return Long
	}
}

// ParseNumber parses a decimal string as a number of type t. An integer may be written 12.0 or 1.2e1.
func ParseNumber(literal string, t Type) (Value, error) {
	bitSize := 64
	if t == Float {
		bitSize = 32
	}
	f, err := strconv.ParseFloat(literal, bitSize)
	if errors.Is(err, strconv.ErrSyntax) || isGoSyntax(literal) {
		return Value{}, fmt.Errorf("expected %s, got %.60q", t, literal)
	}
	switch {
	case err != nil:
	case t == Double:
		return OfDouble(f), nil
	case t == Float:
		return OfFloat(float32(f)), nil
	case math.Abs(f) <= math.MaxInt64:
		return parseInteger(literal, f, t)
	}
	return Value{}, newRangeError(literal, t)
}

// isGoSyntax reports whether a number that strconv accepts is hexadecimal or has underscores.
func isGoSyntax(literal string) bool {
	return strings.IndexByte(literal, 'x') >= 0 || strings.IndexByte(literal, 'X') >= 0 || strings.IndexByte(literal, '_') >= 0
}

// maxIntegerLiteralLength limits the length of an integer literal with a fraction or an exponent, to bound the cost of exact parsing.
const maxIntegerLiteralLength = 64

// parseInteger parses exactly, because nearest, the closest float64, cannot distinguish large longs.
func parseInteger(literal string, nearest float64, t Type) (Value, error) {
	digits := literal
	if strings.ContainsAny(literal, ".eE") {
		var exact big.Rat
		if mantissa, _, _ := strings.Cut(strings.ToLower(literal), "e"); strings.Trim(mantissa, "+-.0") != "" {
			if len(literal) <= maxIntegerLiteralLength && nearest != 0 {
				exact.SetString(literal)
			}
			if exact.Sign() == 0 || !exact.IsInt() {
				return Value{}, fmt.Errorf("expected %s, got %.60s, which is not an integer", t, literal)
			}
		}
		digits = exact.RatString()
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err == nil && t == Long:
		return OfLong(n), nil
	case err == nil && n == int64(int32(n)):
		return OfInt(int32(n)), nil
	default:
		return Value{}, newRangeError(literal, t)
	}
}

func newRangeError(literal string, t Type) error {
	return fmt.Errorf("%.60s is out of range for %s", literal, t)
}
