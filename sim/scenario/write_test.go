package scenario

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/sim/source"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

// allKeysScenario uses every key, in the layout that Write produces.
const allKeysScenario = `name = "All \"keys\""
description = "Two\nlines"
` + testApp + `vars = { a = "1", "b.c" = "2" }
start = 00:00:00
until = 1970-01-02T00:00:00Z
check = ["Out", "Kept", "Mid"]
given = ["Maps"]
order = "any"
tolerance = 1.0e-6
accept = ["running-having"]
defaults.In = { n = 7 }
timeline = [
  { at = 00:00:00.500, every = "1m 30s", count = 2, send.In = [["a", 1], ["b", {}]], batch = true, expect.Out = { n = 1 } },
  { at = 09:00:00, send.Maps = [[[], { "a b" = [1.5] }]], expect.Mid = [], table.Kept = ["a", 1] },
  { at = 09:00:00, send.All = [
    [1, "now", 0.1, -inf, true, "a text that makes the list long", 1],
    [1, 3000000000, nan, 1.0e100, false, "", {}],
  ] },
]

[[input]]
stream = "In"
file = "in.csv"
time = "time"
date = "none"
time_unit = "ms"
date_order = "dmy"
decimal_separator = ","
escape = "quotes"
header_line = 1
unrelated = ["kk"]
reorder = "1s"

[[invariant]]
name = "positive"
each = "Out"
holds = "n > 0"

[domain]
In.k = ["a", {}]
In.n = { min = 0, max = 5 }
`

func mustWrite(t *testing.T, s *Scenario) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWriteRoundTrip(t *testing.T) {
	t.Chdir("testdata")
	for _, text := range []string{
		allKeysScenario,
		`name = "Defaults"` + "\n" + testApp + "timeline = [\n  { at = 5, send.In = [\"a\", 1], expect.Mid = [] },\n]\n",
	} {
		if diff := cmp.Diff(text, mustWrite(t, mustRead(t, text))); diff != "" {
			t.Errorf("-read +written:\n%s", diff)
		}
	}
}

func TestRowRoundTrip(t *testing.T) {
	stream := mustRead(t, testApp+oneStep).App.FindStream("All")
	// Parsed as a double first, the shortest decimal form of this float rounds to the adjacent float.
	doublyRounded := rapid.Just(math.Float32frombits(0x15ae43fd))
	rapid.Check(t, func(t *rapid.T) {
		text := value.OfString(rapid.String().Draw(t, "string"))
		row := value.Row{
			value.OfInt(rapid.Int32().Draw(t, "int")), value.OfLong(rapid.Int64().Draw(t, "long")),
			value.OfFloat(rapid.OneOf(rapid.Float32(), doublyRounded).Draw(t, "float")), value.OfDouble(rapid.Float64().Draw(t, "double")),
			value.OfBool(true), text, value.OfMap(map[string]value.Value{text.Str(): value.OfList([]value.Value{text, {}})}),
		}
		s, err := readScenario(testApp+oneStep+"expect.All = "+Row{Values: row}.FormatTOML(stream.Attributes), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Steps[0].Expects[0].Rows[0].Values; value.CompareRows(got, row) != 0 {
			t.Fatalf("expected %s, got %s", row, got)
		}
	})
}

// FuzzRead expects an error with a position, or a scenario that round-trips through Write and Read.
func FuzzRead(f *testing.F) {
	before, _, _ := strings.Cut(allKeysScenario, "[[input]]")
	_, after, _ := strings.Cut(allKeysScenario, `reorder = "1s"`)
	f.Add(before + after)
	for _, c := range errorCases {
		f.Add(strings.Replace(c.text, errorMarker, "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "file") {
			t.Skip("it could name any file on the machine")
		}
		s, err := readScenario(text, Options{})
		if err != nil {
			if located, ok := errors.AsType[*source.Error](err); !ok || located.Pos.File == nil || source.FormatError(err) == "" {
				t.Fatalf("expected an error with a position, got %v", err)
			}
			return
		}
		firstOutput := mustWrite(t, s)
		reloaded := mustRead(t, firstOutput)
		reloaded.Name, reloaded.Notation, reloaded.Dates = s.Name, s.Notation, s.Dates
		if diff := cmp.Diff(firstOutput, mustWrite(t, reloaded)); diff != "" {
			t.Fatal(diff)
		}
	})
}
