package report

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	goldmarkhtml "github.com/yuin/goldmark/v2/renderer/html"
	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	_ "github.com/windowsim/windowsim/window/rapidseed"
	"github.com/windowsim/windowsim/window/value"
)

var specialStrings = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"</script>", "<b>", "|", `\`, "]]>", "\n::error::", "::error::", "\r", "=1+1", "\x1b[31m", "\u009b", "\x00", "\xff", "%0A", ",",
	"`", "**", "_", "~~", "[a](b)", "![a](b)", "&amp;", "# ", "$x$", "a", "漢", "'",
}), 1, 6), func(parts []string) string { return strings.Join(parts, "") })

// newFailingVerdict returns a verdict that has text in every name and value.
func newFailingVerdict(t rapid.TB, text string) *conformance.Verdict {
	s, err := scenario.Read(source.NewFile("a.toml", `app = "define stream S (k string); from S insert into O;"
timeline = [{at = 0, send.S = ["a"], expect.O = ["b"]}]`), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s.Name, s.Description, s.Notes, s.Pos.File.Name = text, text+".", []string{text}, "x"+text+"x"
	s.Steps[0].Sends[0].Rows[0].Values[0] = value.OfString(text)
	for _, stream := range s.App.Streams {
		stream.Name, stream.Attributes[0].Name = text, text
	}
	return conformance.Check(context.Background(), conformance.Core{}, s, conformance.Options{Timeline: conformance.CutTimeline})
}

func captureOutput(t rapid.TB, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextContainsNoCommands(t *testing.T) {
	commandPattern := regexp.MustCompile(`(?m)^\s*::|[\x00-\x09\x0b-\x1f\x7f-\x9f]`)
	rapid.Check(t, func(t *rapid.T) {
		v := newFailingVerdict(t, specialStrings.Draw(t, "text"))
		text := captureOutput(t, func(w io.Writer) error { return Text(w, v, Options{}) })
		if commandPattern.MatchString(text) {
			t.Fatalf("expected no command or control character, got %q in:\n%s", commandPattern.FindString(text), text)
		}
		command := FormatAnnotations(v)
		if !regexp.MustCompile(`^::error file=[^,:\n]+,line=2,title=[^,:\n]+::[^\n\r\x1b]+\n$`).MatchString(command) {
			t.Fatalf("expected one annotation, got %q", command)
		}
	})
}

func TestMarkdownEscapesUserInput(t *testing.T) {
	markdownParser := parser.New(parser.WithExtensions(extension.NewGFMParser()))
	renderer := goldmarkhtml.New(goldmarkhtml.WithUnsafe(), goldmarkhtml.WithExtensions(extension.NewGFMHTMLRenderer()))
	tags := func(t *rapid.T, text string) (page string, tags []string) {
		markdown := []byte(captureOutput(t, func(w io.Writer) error { return Markdown(w, newFailingVerdict(t, text)) }))
		page = captureOutput(t, func(w io.Writer) error { return renderer.Render(w, markdown, markdownParser.Parse(markdown)) })
		return page, regexp.MustCompile(`<[^>]*>`).FindAllString(page, -1)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := specialStrings.Draw(t, "text")
		page, actual := tags(t, text)
		if _, expected := tags(t, "plain"); !slices.Equal(actual, expected) {
			t.Fatalf("expected the same tags as for plain text, got:\n%s", page)
		}
		if row := (value.Row{value.OfString(text)}).String(); !strings.Contains(html.UnescapeString(page), ">"+row+"</td>") {
			t.Fatalf("expected a cell with %s in:\n%s", row, page)
		}
	})
}

func TestJSONAndJUnitRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := specialStrings.Draw(t, "text")
		v := newFailingVerdict(t, text)
		var doc struct {
			Scenarios []struct {
				Failures []struct{ Got map[string]string }
			}
			Failed int
		}
		err := json.Unmarshal([]byte(captureOutput(t, func(w io.Writer) error {
			list := NewJSONList(w)
			return errors.Join(list.BeginItem(), JSON(w, v), list.BeginItem(), JSON(w, v), list.Close(Summary{Failed: 2}))
		})), &doc, json.MatchCaseInsensitiveNames(true))
		if valid := string([]rune(text)); err != nil || doc.Failed != 2 || doc.Scenarios[1].Failures[0].Got[valid] != valid {
			t.Fatalf("expected 2 failures and the value %q, got %+v, %v", valid, doc, err)
		}
		var file junitFile
		err = xml.Unmarshal([]byte(captureOutput(t, func(w io.Writer) error { return JUnit(w, []TestCase{NewTestCase(v)}) })), &file)
		if err != nil || file.Failures != 1 || file.Suite.Cases[0].Name != source.EscapeUnprintable(text) {
			t.Fatalf("expected 1 failure named %q, got %+v, %v", text, file, err)
		}
	})
}

func TestJSONEncodingIsStable(t *testing.T) {
	v := newFailingVerdict(t, "<\u2028>")
	v.Scenario.Name, v.Scenario.Description, v.Scenario.Notes, v.Scenario.Pos.File.Name = "a&b", "", nil, "a.toml"
	const name = `"\u003c\u2028\u003e"`
	actual := captureOutput(t, func(w io.Writer) error { return JSON(w, v) })
	for _, expected := range []string{
		`{"name":"a\u0026b","file":"a.toml","line":1,"outcome":"failed","failures":[{"kind":"wrong field",`,
		`"at":0,"want":{` + name + `:"b"},"got":{` + name + `:` + name + `},"fields":[` + name + `]}],"timeline":[{"at":0,"time":"0","role":"input",`,
	} {
		if !strings.Contains(actual, expected) || !strings.HasSuffix(actual, `,"mismatch":"wrong field"}]}`) {
			t.Errorf("expected %s in %s", expected, actual)
		}
	}
}

func TestLegacyCommandIsEscapedAcrossWrites(t *testing.T) {
	var log strings.Builder
	w := NewCommandEscapingWriter(&log)
	for _, part := range []string{"#[a] ##[b] #", "#", "[c]"} {
		fmt.Fprint(w, part)
	}
	if expected := "#[a] ## [b] ## [c]"; log.String() != expected {
		t.Errorf("expected %q, got %q", expected, log.String())
	}
}

func TestColorPreservesLayout(t *testing.T) {
	v := newFailingVerdict(t, "漢字")
	plain := captureOutput(t, func(w io.Writer) error { return Text(w, v, Options{}) })
	colored := captureOutput(t, func(w io.Writer) error { return Text(w, v, Options{Color: true}) })
	if stripped := regexp.MustCompile("\x1b.*?m").ReplaceAllString(colored, ""); colored == plain || stripped != plain {
		t.Errorf("expected, in colour,\n%s\ngot\n%s", plain, colored)
	}
}

func TestStreamedRowsMatchBufferedRows(t *testing.T) {
	rows := slices.Repeat([][]string{{"", "漢 a"}}, 2*maxBufferedCellCount)
	for name, f := range map[string]tableStyle{"box": boxStyle, "Markdown": markdownStyle} {
		renderLines := func(rows [][]string) []string {
			return strings.Split(captureOutput(t, func(w io.Writer) error { return f.writeTable(w, []string{"t", "u"}, newSliceRowSource(rows)) }), "\n")
		}
		small, large := renderLines(rows[:1]), renderLines(rows)
		if len(large)-len(small) != len(rows)-1 || !slices.Equal(slices.Compact(large), small) {
			t.Errorf("%s: expected the lines %q, got %q", name, small, slices.Compact(large))
		}
	}
}

func TestOutlierCellDoesNotWidenColumn(t *testing.T) {
	rows := append(slices.Repeat([][]string{{"a"}}, 100), []string{strings.Repeat("b", 10_000)})
	if table := captureOutput(t, func(w io.Writer) error { return WriteGrid(w, []string{"t"}, rows) }); len(table) > 12_000 || !strings.Contains(table, rows[100][0]) {
		t.Errorf("expected the complete long cell and no padding, got %d bytes", len(table))
	}
}

func TestLongValueIsExcerptedAtDifference(t *testing.T) {
	v := newFailingVerdict(t, "a")
	m, long := v.Mismatches[0], strings.Repeat("é", 1e5)
	m.Got[0], m.Want.Values[0] = value.OfString(long+"1"+long), value.OfString(long+"2"+long)
	if message := ListFailures(v)[0].Message; len(message) > 3*maxDisplayBytes || !regexp.MustCompile("expected …é+2é+…, got …é+1é+…").MatchString(message) {
		t.Errorf("expected excerpts at the difference, got %.200s in %d bytes", message, len(message))
	}
}

func TestManualExampleMatchesReport(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1])
	}
	failingScenario := strings.NewReplacer(`"east", 2`, `"east", 3`, "07:02:00", "07:02:30").Replace(block("toml"))
	s, err := scenario.Read(source.NewFile("gates.toml", failingScenario), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{Timeline: conformance.CutTimeline})
	if actual := captureOutput(t, func(w io.Writer) error { return Text(w, v, Options{}) }); actual != block("text") {
		t.Errorf("docs/reference/commands.md should show:\n%s", actual)
	}
}

func BenchmarkViews(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		s, err := scenario.Read(source.NewFile("a.toml", fmt.Sprintf(`app = "define stream S (k string, t long); from S insert into O;"
timeline = [{at = 0, every = "1s", count = %d, send.S = ["a", "now"]}]`, size)), scenario.Options{NoAssertions: true})
		if err != nil {
			b.Fatal(err)
		}
		v := conformance.ShowScenario(b.Context(), s, conformance.Options{})
		for name, write := range map[string]func(io.Writer, *conformance.Verdict) error{
			"text": func(w io.Writer, v *conformance.Verdict) error { return Text(w, v, Options{}) }, "markdown": Markdown, "json": JSON,
		} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for b.Loop() {
					if err := write(new(bytes.Buffer), v); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
