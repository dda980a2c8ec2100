package value

import (
	"encoding/json/jsontext"
	"math"
	"strings"
	"testing"
)

func TestJSONRoundTrip(t *testing.T) {
	nested := OfMap(map[string]Value{
		"ids": OfList([]Value{OfInt(7), OfLong(1 << 40), OfDouble(2), {}}),
		"ok":  OfBool(true),
	})
	for expected, v := range map[string]Value{
		`null`:                        {},
		`-9223372036854775807`:        OfLong(-math.MaxInt64),
		`0.1`:                         OfFloat(0.1),
		`-0.0`:                        OfDouble(math.Copysign(0, -1)),
		`1.2345678901234568E-300`:     OfDouble(1.2345678901234568e-300),
		`"NaN"`:                       OfDouble(math.NaN()),
		`"-Infinity"`:                 OfFloat(float32(math.Inf(-1))),
		`"é\"\\\n\u001b\u009b\u2028"`: OfString("é\"\\\n\x1b\u009b\u2028"),
		`{"ids":[7,1099511627776,2.0,null],"ok":true}`: nested,
	} {
		encoded := AppendJSON(nil, v)
		if string(encoded) != expected || !jsontext.Value(encoded).IsValid() {
			t.Errorf("AppendJSON(%v): expected %s, got %s", v, expected, encoded)
		}
		if decoded, err := DecodeJSON(encoded, v.Type()); err != nil || !Equal(decoded, v) {
			t.Errorf("DecodeJSON(%s): expected %v, got %v, %v", encoded, v, decoded, err)
		}
	}
}

func TestDecodeJSONConvertsToAttributeType(t *testing.T) {
	for _, c := range []struct {
		encoded  string
		t        Type
		expected string
	}{
		{`21`, Double, `21.0`},
		{`21.0`, Int, `21`},
		{`-0.0e5`, Int, `0`},
		{`9.007199254740993e15`, Long, `9007199254740993`},
		{`9007199254740993.5`, Long, `expected long, got 9007199254740993.5, which is not an integer`},
		{`1e-999999999`, Long, `expected long, got 1e-999999999, which is not an integer`},
		{`2147483648`, Int, `2147483648 is out of range for int`},
		{`9223372036854775808`, Long, `9223372036854775808 is out of range for long`},
		{`1e39`, Float, `1e39 is out of range for float`},
		{`1-2`, Double, `expected double, got "1-2"`},
		{`"21"`, Int, `expected int, got "21"`},
		{`[1, 1e999]`, Object, `1e999 is out of range for double`},
		{`[1]`, Int, `expected int, got [1]`},
		{`21`, String, `expected string, got 21`},
	} {
		v, err := DecodeJSON(jsontext.Value(c.encoded), c.t)
		got := v.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.expected {
			t.Errorf("DecodeJSON(%s, %s): expected %s, got %s", c.encoded, c.t, c.expected, got)
		}
	}
}

func TestDecodeJSONObjects(t *testing.T) {
	nestArrays := func(depth int) string { return strings.Repeat("[", depth-1) + "1" + strings.Repeat("]", depth-1) }
	for encoded, expected := range map[string]string{
		`{"a": 1, "b": [], "\u0061": [true, "x"]}`: `{"a":[true,"x"],"b":[]}`,
		`["\ud800"]`:                 `["\ufffd"]`,
		nestArrays(maxJSONDepth):     nestArrays(maxJSONDepth),
		nestArrays(maxJSONDepth + 1): "the JSON is nested deeper than the limit of 300 levels",
	} {
		v, err := DecodeJSON(jsontext.Value(encoded), Object)
		got := string(AppendJSON(nil, v))
		if err != nil {
			got = err.Error()
		}
		if got != expected {
			t.Errorf("DecodeJSON(%.60s): expected %.60s, got %.60s", encoded, expected, got)
		}
	}
}
