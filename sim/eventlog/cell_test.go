package eventlog

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/window/value"
)

func TestCells(t *testing.T) {
	for _, c := range []struct{ separator, kind, cells, expected string }{
		{",", "string", ` a |" b,""c"""|5" disk|NULL`, `[' a '] 1 [' b,"c"'] 1 ['5" disk'] 1 ['NULL']`},
		{"\t", "string", `"so" he said|"a"`, `['"so" he said'] 1 ['a']`},
		{",", "object", `[1]`, `['[1]']`},
		{",", "bool", `TRUE| false |1|null`, `[true] 1 [false] 1 [true] 1 [null]`},
		{",", "int", `-2147483648|+7|12.0|1.2e3|"1,234,567"`, `[-2147483648] 1 [7] 1 [12] 1 [1200] 1 [1234567]`},
		{",", "int", `2147483648`, `2147483648 is out of range for int`},
		{",", "int", `1.5`, `expected int, got 1.5, which is not an integer`},
		{",", "long", `-9223372036854775808|1970-01-01T00:00:01Z`, `[-9223372036854775808] 1 [1000]`},
		{",", "long", `9223372036854775808`, `out of range for long`},
		{",", "double", `-0|.5|5.|1E3|NaN|-Infinity|−3.5|"1,234.5"`, `[-0.0] 1 [0.5] 1 [5.0] 1 [1000.0] 1 [NaN] 1 [-Infinity] 1 [-3.5] 1 [1234.5]`},
		{",", "double", `0x10`, `expected double, got "0x10"`},
		{",", "double", `"1,2,3"`, `expected double, got "1,2,3"`},
		{",", "double", `"1,234"`, `2:4: "1,234" is ambiguous`},
		{"\t", "double", `1,234|2,5`, `[1.234] 1 [2.5]`},
		{";", "double", "1,234|1.234,5|1\u00a0234,5|1,5E3", `[1.234] 1 [1234.5] 1 [1234.5] 1 [1500.0]`},
		{";", "double", `1.234|2.5`, `[1.234] 1 [2.5]`},
		{";", "double", `1.234|2,5`, `2:3: "1.234" is ambiguous`},
		{";", "double", `2.5|1,234`, `[2.5] 1 [1234.0]`},
		{";", "int", `15.000`, `"15.000" is ambiguous`},
	} {
		row := "\n1" + c.separator
		log := "time" + c.separator + "x" + row + strings.ReplaceAll(c.cells, "|", row)
		log += "\n\n\n\n\n\n\n\n" // so that no row is among the last bytes, which are read one by one
		actual := readLog(t, Input{Stream: newStream("S", "x "+c.kind), Path: StandardInput}, log)
		if isRows := c.expected[0] == '['; isRows && actual != "1 "+c.expected || !strings.Contains(actual, c.expected) {
			t.Errorf("%s %s:\nexpected %s\ngot      %s", c.kind, c.cells, c.expected, actual)
		}
	}
}

func TestTimes(t *testing.T) {
	const instant = "1767344410500 "
	for _, c := range []struct{ cell, unit, expected string }{
		{"1767344410500", "", instant},
		{" 1767344410500.9 ", "", instant},
		{"1.7673444105e12", "", instant},
		{"1767344410.5009", "s", instant},
		{"1767344410500999", "us", instant},
		{"1767344410500999999", "ns", instant},
		{"2026-01-02T09:00:10.5Z", "", instant},
		{"2026-01-02t09:00:10.500999999z", "s", instant},
		{"2026-01-02 09:00:10,5", "", instant},
		{"2026-01-02T14:30:10.5+05:30", "", instant},
		{"2026-01-01 23:00:10.5 -1000", "", instant},
		{"2026/1/2 9:00:10.5", "", instant},
		{"2 Jan 2026 9:00:10.5 am", "", instant},
		{"2026-01-02", "", "1767312000000 "},
		{"9:00:10", "", "32410000 "},
		{"1969-12-31 23:59:59.9999", "", "-1 "},
		{"-1500", "us", "-2 "},
		{"999999999", "", "999999999 "},
		{"1000000000", "ms", "1000000000 "},
		{"10000000001", "", "10000000001 "},
		{"1000000000", "", "2:1: time: 1000000000 looks like seconds, not milliseconds; specify its unit with --time-unit"},
		{"100000000000000", "", "2:1: time: 100000000000000 looks like microseconds"},
		{"1767344410500999999", "", "2:1: time: 1767344410500999999 looks like nanoseconds"},
		{"46024.375", "", "2:1: time: 46024.375 looks like seconds, or a spreadsheet's days"},
		{"1.76734E+12", "", "2:1: time: 1.76734E+12 has been rounded by a spreadsheet"},
		{"9223372036854775807", "s", "2:1: time: 9223372036854775807 is outside the years 1 to 9999"},
		{"01/02/2026 09:00", "", `2:1: time: "01/02/2026 09:00" is ambiguous`},
		{"2026-02-30 09:00:10", "", `2:1: time: expected a time, got "2026-02-30 09:00:10"`},
		{"2026-01-02 09:00:10 CET", "", `2:1: time: expected a time, got "2026-01-02 09:00:10 CET"`},
		{"1", "days", `expected the time unit s, ms, us or ns, got "days"`},
	} {
		actual := readLog(t, Input{Stream: newStream("S", "x int"), Path: StandardInput, TimeUnit: c.unit}, "time;x\n"+c.cell+";1")
		if !strings.HasPrefix(actual, c.expected) {
			t.Errorf("%s:\nexpected %s\ngot      %s", c.cell, c.expected, actual)
		}
	}
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var log, expected strings.Builder
	for range 20000 {
		integer := strconv.FormatInt(random.Int64()>>random.IntN(63)*int64(1-2*random.IntN(2)), 10)
		cut := len(integer) - random.IntN(len(strings.TrimPrefix(integer, "-")))
		decimal := integer[:cut] + "." + integer[cut:]
		fmt.Fprintf(&log, "1,%s,%s,%s\n", integer, decimal, decimal)
		double, _ := strconv.ParseFloat(decimal, 64)
		float, _ := strconv.ParseFloat(decimal, 32)
		fmt.Fprintf(&expected, " 1 [%s, %s, %s]", integer, value.OfDouble(double), value.OfFloat(float32(float)))
	}
	in := Input{Stream: newStream("S", "n long", "d double", "f float"), Path: writeTempFile(t, "numbers.csv", "time,n,d,f\n"+log.String())}
	if actual := " " + formatSends(Reader{}, in); actual != expected.String() {
		t.Error("expected the values of package strconv, got at least one different value")
	}
}
