package update

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	_ "github.com/windowsim/windowsim/window/rapidseed"
)

// scenarioGenerator generates a scenario with mostly incorrect expectations, in mixed TOML styles.
type scenarioGenerator struct {
	*rapid.T
	commentCount int
}

func (g *scenarioGenerator) chooseString(texts ...string) string {
	return rapid.SampledFrom(texts).Draw(g.T, "choice")
}
func (g *scenarioGenerator) generateInt(n int) int { return rapid.IntRange(0, n).Draw(g.T, "number") }

func (g *scenarioGenerator) generateLineEnd() string {
	if g.generateInt(2) < 2 {
		return "\n"
	}
	g.commentCount++
	return fmt.Sprintf("%s# note %d, ]'\n", g.chooseString(" ", "\n"), g.commentCount)
}

func (g *scenarioGenerator) generateWhitespace() string {
	if g.generateInt(2) < 2 {
		return g.chooseString(" ", "")
	}
	return g.generateLineEnd() + "  "
}

func (g *scenarioGenerator) generateList(items []string) string {
	text := "["
	for i, item := range items {
		text += g.generateWhitespace() + item
		if i < len(items)-1 || g.generateInt(1) == 1 {
			text += g.chooseString("", "", "", g.generateWhitespace()) + ","
		}
	}
	return text + g.generateWhitespace() + "]"
}

func (g *scenarioGenerator) generateCells(isExpected bool) []string {
	cells := []string{"k = " + g.chooseString(`"a"`, `'b'`, `"#,"`), "n = " + g.chooseString("1", "2", "-1")}
	if isExpected && g.generateInt(1) == 1 {
		return cells[g.generateInt(1):][:1]
	}
	return cells
}

func (g *scenarioGenerator) generateRow(isExpected bool) string {
	cells := g.generateCells(isExpected)
	if len(cells) == 1 || g.generateInt(2) == 2 {
		return "{ " + strings.Join(cells, ", ") + " }"
	}
	return g.generateList([]string{cells[0][len("k = "):], cells[1][len("n = "):]})
}

func (g *scenarioGenerator) generateRows(isExpected bool) string {
	if g.generateInt(1) == 0 {
		return g.generateRow(isExpected)
	}
	rows := make([]string, g.generateInt(3))
	for i := range rows {
		rows[i] = g.generateRow(isExpected)
	}
	return g.generateList(rows)
}

// generateExpectation returns a step's keys for one expect or table entry, or else the sub-tables that follow its keys.
func (g *scenarioGenerator) generateExpectation(group, stream string, hasHeaders bool) (keys, subTables []string) {
	path := group + "." + stream
	switch form := g.generateInt(5); {
	case form == 1:
		return []string{group + " = { " + stream + " = " + g.generateRows(true) + " }"}, nil
	case form == 2:
		for _, cell := range g.generateCells(true) {
			keys = append(keys, path+"."+cell)
		}
		return keys, nil
	case form == 3 && hasHeaders:
		return nil, []string{"[timeline." + group + "]", stream + " = " + g.generateRows(true)}
	case form == 4 && hasHeaders:
		return nil, append([]string{"[timeline." + path + "]"}, g.generateCells(true)...)
	case form == 5 && hasHeaders:
		header := []string{"[[timeline." + path + "]]"}
		return nil, slices.Concat(header, g.generateCells(true), header, g.generateCells(true))
	}
	return []string{path + " = " + g.generateRows(true)}, nil
}

func (g *scenarioGenerator) generateStep(at string, hasHeaders bool) string {
	keys, subTables := []string{"at = " + at}, []string{}
	if g.generateInt(2) < 2 {
		keys = append(keys, "send."+g.chooseString("In", "Slow", "Keep")+" = "+g.generateRows(false))
	}
	if g.generateInt(3) == 3 {
		keys = append(keys, `every = "5s"`, "count = "+g.chooseString("1", "2", "3", "12"))
	}
	for group, stream := range slices.All([]string{g.chooseString("Out", "Out", "Both", "Kept", ""), g.chooseString("", "", "Kept")}) {
		if stream != "" {
			moreKeys, moreSubTables := g.generateExpectation([]string{"expect", "table"}[group], stream, hasHeaders)
			keys, subTables = append(keys, moreKeys...), append(subTables, moreSubTables...)
		}
	}
	keys = rapid.Permutation(keys).Draw(g.T, "keys")
	if !hasHeaders {
		return "{ " + strings.Join(keys, ", ") + " }"
	}
	text := ""
	for _, line := range slices.Concat([]string{"[[timeline]]"}, keys, subTables) {
		text += g.chooseString("", "  ") + line + g.generateLineEnd()
	}
	return text
}

func (g *scenarioGenerator) generateFile() string {
	hasHeaders := g.generateInt(1) == 1
	steps, at := make([]string, g.generateInt(6)), 0
	for i := range steps {
		gap := 5 * g.generateInt(2)
		at += gap
		steps[i] = g.generateStep(g.chooseString(fmt.Sprint(at*1000), fmt.Sprintf(`"+%d sec"`, gap), instant.TimeOfDay.FormatTOML(int64(at)*1000)), hasHeaders)
	}
	// The trigger emits before the first step, if the start is earlier.
	triggerApp := strings.Replace(testApp, "INSERT", "CREATE TRIGGER T AT 'start'; INSERT INTO Out SELECT 't' AS k, 1 AS n FROM T;\nINSERT", 1)
	text := g.chooseString(testApp, triggerApp) + g.chooseString("", `order = "any"`+"\n") + g.chooseString("", "start = 0\n")
	const last = `send.In = ["z", 1]`
	if hasHeaders {
		return text + strings.Join(steps, "") + "[[timeline]]\nat = '+0s'\n" + last + g.chooseString("", "\n")
	}
	return text + "timeline = " + g.generateList(append(steps, "{ at = '+0s', "+last+" }")) + g.chooseString("", "\n")
}

// describeTimeline returns the scenario, and a list of its start, checked streams and sends.
func describeTimeline(t *rapid.T, text string) (*scenario.Scenario, []string) {
	s, err := scenario.Read(source.NewFile("generated.toml", text), scenario.Options{NoAssertions: true})
	if err != nil {
		t.Fatalf("%s\nin\n%s", source.FormatError(err), text)
	}
	lines := []string{fmt.Sprint(s.Start)}
	for _, stream := range s.Check {
		lines = append(lines, stream.Name)
	}
	for send, err := range s.IterateSends() {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprint(send.At, send.Stream.Name, send.Rows))
	}
	return s, lines
}

func TestUpdatedScenarioPasses(t *testing.T) {
	ctx, commentPattern := t.Context(), regexp.MustCompile(`# note.*`)
	rapid.Check(t, func(t *rapid.T) {
		update := func(text string) (string, bool) {
			after, summary, err := updater{maxSize: source.MaxFileSize}.updateText(ctx, source.NewFile("generated.toml", text))
			if err != nil {
				t.Fatalf("%v\nin\n%s", err, text)
			}
			return after, summary.Rewritten
		}
		before := (&scenarioGenerator{T: t}).generateFile()
		after, rewritten := update(before)
		if !rewritten {
			return
		}
		t.Logf("before:\n%s\nafter:\n%s", before, after)
		_, expected := describeTimeline(t, before)
		s, got := describeTimeline(t, after)
		if !slices.Equal(got, expected) {
			t.Fatalf("timeline: expected %v, got %v", expected, got)
		}
		if v := conformance.Check(ctx, conformance.Core{}, s, conformance.Options{}); v.Outcome != conformance.Passed {
			t.Fatalf("outcome: expected a pass, got %s", v.Outcome)
		}
		if got, expected := commentPattern.FindAllString(after, -1), commentPattern.FindAllString(before, -1); !slices.Equal(got, expected) {
			t.Fatalf("comments: expected %q, got %q", expected, got)
		}
		if err := toml.Unmarshal([]byte(after), new(any)); err != nil {
			t.Fatal(err)
		}
		if _, again := update(after); again {
			t.Fatal("a second update changed the file")
		}
		withCRLF := strings.NewReplacer("\n", "\r\n").Replace
		if got, _ := update(withCRLF(before)); got != withCRLF(after) {
			t.Fatalf("with CRLF: expected %q, got %q", withCRLF(after), got)
		}
	})
}
