package eventlog

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// newStream declares a stream from pairs such as "id string".
func newStream(name string, attributes ...string) *plan.Stream {
	s := &plan.Stream{Name: name}
	for _, attribute := range attributes {
		name, typeName, _ := strings.Cut(attribute, " ")
		t, _ := value.ParseType(typeName)
		s.Attributes = append(s.Attributes, value.Attribute{Name: name, Type: t})
	}
	return s
}

func newSalesInput() Input {
	return Input{Stream: newStream("Sales", "till string", "amount double"), Path: StandardInput}
}

// formatSends formats all rows, and the error, as one line.
func formatSends(r Reader, inputs ...Input) string {
	var lines []string
	for send, err := range r.iterateSends(context.Background(), inputs) {
		if err != nil {
			lines = append(lines, strings.TrimPrefix(err.Error(), "<stdin>:"))
			continue
		}
		lines = append(lines, fmt.Sprintf("%d %s", send.At, send.Rows[0]))
	}
	return strings.Join(lines, " ")
}

// readLog returns the result of formatSends for log, and checks that it does not depend on the block size.
func readLog(t *testing.T, in Input, log string) string {
	t.Helper()
	expected := formatSends(Reader{Stdin: strings.NewReader(log)}, in)
	for _, r := range []Reader{{Stdin: iotest.OneByteReader(strings.NewReader(log))}, {Stdin: strings.NewReader(log), blockSize: 23}} {
		if actual := formatSends(r, in); actual != expected {
			t.Errorf("%q in small blocks: expected\n%s\ngot\n%s", log, expected, actual)
		}
	}
	return expected
}

func compressGzip(text string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return compressed.String()
}

func writeTempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEquivalentLogFormats(t *testing.T) {
	const clean = "time,till,amount\n1000,a,4.5\n2000,b,\n"
	const expected = "1000 ['a', 4.5] 2000 ['b', null]"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for name, log := range map[string]string{
		"clean":               clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"byte order mark":     "\ufeff" + clean,
		"UTF-16":              utf16,
		"gzip":                compressGzip("\ufeff" + clean),
		"gzip in two members": compressGzip(clean[:22]) + compressGzip(clean[22:]),
		"tabs":                strings.ReplaceAll(clean, ",", "\t"),
		"bars":                strings.ReplaceAll(clean, ",", "|"),
		"spaces":              strings.ReplaceAll(clean, ",", ", "),
		"decimal commas":      "sep=;\ntime;till;amount\n1000;a;4,5\n2000;b;\n",
		"title":               "Sales, by \"till\n\namount\n" + clean,
		"empty rows":          "time,till,amount\n,,\n1000,a,4.5\n  \n\n2000,b,\n\"\",\"\",\"\"\n",
		"other columns":       "Note, AMOUNT ,Till,TimeStamp,\n\"x,\ny\",4.5,a,1000,\n5\" disk,,b,2000\n",
		"all quoted":          "\"time\",\"till\",\"amount\"\n\"1000\",\"a\",\"4.5\"\n\"2000\",\"b\",\"\"\n",
		"two files joined":    "time,till,amount\n1000,a,4.5\n\ufefftime,till,amount\n2000,b,\n",
		"JSON":                `{"time":1000,"till":"a","amount":4.5}` + "\n" + `{"time":2000,"till":"b","amount":null}`,
		"loose JSON": "\ufeff\r\n" + ` { "Amount" : "4.5", "x": {"time": ["}"]}, "TILL": "z", "t\u0069ll": "\u0061", "time": 1e3 }` +
			"\r\n \r\n" + `{"till":"b","Time":"1970-01-01T00:00:02Z"}` + "\r\n",
	} {
		if actual := readLog(t, newSalesInput(), log); actual != expected {
			t.Errorf("%s: expected %s, got %s", name, expected, actual)
		}
	}
}

func TestErrorPositionsAndMessages(t *testing.T) {
	const header, object = "time,till,amount\r\n", `{"time":1,"till":"a"}` + "\n"
	for log, expected := range map[string]string{
		header + "1,\"a\nb\",1\r\n2,é,lots\r\n":     `4:5: amount: expected double, got "lots"`,
		header + "1,a,4,5\n":                        "2:1: expected 3 cells, as in the header, got 4; put quotes",
		header + "1,a\n":                            "2:1: expected 3 cells, as in the header, got 2",
		header + ",a,1\n":                           "2:1: time: the row has no time",
		header + "1,\"a,1\n2,b,2\n":                 "2:3: the quote is not closed",
		header + "1,\"a\\\"b\",1\n":                 "2:3: the quoted cell continues after its closing quote",
		header + "1,s\xfcd,1\n":                     "2:3: till: the string is not valid UTF-8",
		header + "5,a,1\n\n3,a,1\n":                 "4:1: the row is out of order: its time is 2ms before",
		"Title\ntime,till,amuont\n":                 "2:1: the header has no column for amount; if amuont is meant",
		"when,till,amount\n":                        "1:1: no column is named time or timestamp; name the time column with --time",
		"time,timestamp,till,amount\n":              "1:6: both time and timestamp could be the time column",
		"time,Till,TILL,amount\n":                   `1:11: two columns are named "TILL"`,
		"1,a,1\n":                                   "1:1: no header",
		"PK\x03\x04\x00":                            "1:1: the log is not text",
		object + `{"time":2,"till":"a`:              "2:20: expected a closing quote, got the end of the line",
		object + `{"time":2,}`:                      `2:11: expected a key in double quotes, got "}"`,
		object + `{"time":2} {"time":3}`:            "2:12: expected the end of the line, got \"{\\\"time\\\":3}\"",
		object + `{"x":12{"time":3,"till":"b"}`:     "2:8: expected a comma or }",
		object + `{"till":"a"}`:                     "2:1: time: the row has no time",
		object + `{"time":2,"till":[1]}`:            "2:18: till: expected a scalar, got [1], which requires an object attribute",
		object + `{"time":2,"till":"\x"}`:           `2:19: till: expected valid JSON, got "\x"`,
		object + `{"time":2,"time":3}`:              `2:12: two keys are named "time"`,
		object + `{"x":` + strings.Repeat("[", 999): "2:261: the JSON is nested deeper than the limit of 256",
	} {
		if actual := readLog(t, newSalesInput(), log); !strings.Contains(" "+actual, " "+expected) {
			t.Errorf("%.80q:\nexpected %s\ngot      %s", log, expected, actual)
		}
	}
}

func TestTruncatedGzipIsRejected(t *testing.T) {
	compressed := compressGzip("time,till,amount\n1,a,12345\n")
	for size := len(gzipMagic); size < len(compressed); size++ {
		actual := formatSends(Reader{Stdin: strings.NewReader(compressed[:size])}, newSalesInput())
		if !strings.Contains(actual, "truncated") || strings.Contains(actual, "'a'") && !strings.Contains(actual, "12345") {
			t.Errorf("first %d bytes: expected a truncation error, got %s", size, actual)
		}
	}
}

func TestRecordSizeLimit(t *testing.T) {
	const header, limit = "time,till,amount\n", 40
	record := func(size int) string { return "1," + strings.Repeat("a", size-4) + ",1" }
	for log, expected := range map[string]bool{
		header + record(limit) + "\n":                            false,
		header + record(limit):                                   false,
		header + record(limit+1) + "\n":                          true,
		header + "1,\"" + strings.Repeat("a\n", limit):           true,
		header + strings.Repeat("\n", 3*limit):                   true,
		strings.Repeat("\n", 3*limit):                            true,
		compressGzip(strings.Repeat("\x00", 1000*limit)):         true,
		`{"time":1,"till":"` + strings.Repeat("a", limit) + `"}`: true,
	} {
		actual := formatSends(Reader{Stdin: strings.NewReader(log), maxRecordSize: limit}, newSalesInput())
		if strings.Contains(actual, "limit of 40 bytes") != expected {
			t.Errorf("%q: expected a limit error: %t, got %s", log, expected, actual)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	in := Input{Stream: newStream("S", "o object"), Path: StandardInput}
	for depth, expected := range map[int]string{maxNesting: "1 [[[", maxNesting + 1: "limit of 256"} {
		log := `{"time":1,"o":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
		if actual := readLog(t, in, log); !strings.Contains(actual, expected) {
			t.Errorf("at depth %d: expected %s, got %.80s", depth, expected, actual)
		}
	}
}

func TestLogsMergeByTimeThenInputOrder(t *testing.T) {
	a := Input{Stream: newStream("A", "n int"), Path: writeTempFile(t, "a.csv", "time,n\n1,1\n3,2\n3,3\n9,4\n")}
	b := Input{Stream: newStream("B", "s string"), Path: writeTempFile(t, "b.csv", "time,s\n0,w\n3,x\n4,y\n9,z\n")}
	empty := Input{Stream: a.Stream, Path: writeTempFile(t, "none.jsonl", "")}
	const expected = "0 ['w'] 1 [1] 3 [2] 3 [3] 3 ['x'] 4 ['y'] 9 [4] 9 ['z']"
	for _, blockSize := range []int{1, 100} {
		if actual := formatSends(Reader{blockSize: blockSize}, empty, a, b); actual != expected {
			t.Errorf("expected %s, got %s", expected, actual)
		}
	}
}

func TestReorder(t *testing.T) {
	const log = "time,n\n10,1\n5,2\n10,3\n5,4\n20,5\n15,6\n"
	in := Input{Stream: newStream("A", "n int"), Path: StandardInput, Reorder: 5}
	if actual, expected := readLog(t, in, log), "5 [2] 5 [4] 10 [1] 10 [3] 15 [6] 20 [5]"; actual != expected {
		t.Errorf("expected %s, got %s", expected, actual)
	}
	in.Reorder = 4
	if actual := readLog(t, in, log); !strings.HasPrefix(actual, "3:1: the row is out of order") {
		t.Errorf("expected an out-of-order error, got %s", actual)
	}
}

func TestReorderIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	log, rows := "time,n\n", make([][2]int, 500)
	for n := range rows {
		rows[n] = [2]int{n/3 + random.IntN(8), n}
		log += fmt.Sprintf("%d,%d\n", rows[n][0], n)
	}
	slices.SortStableFunc(rows, func(a, b [2]int) int { return a[0] - b[0] })
	var expected []string
	for _, row := range rows {
		expected = append(expected, fmt.Sprintf("%d [%d]", row[0], row[1]))
	}
	for _, reorder := range []int64{7, math.MaxInt64} {
		if actual := readLog(t, Input{Stream: newStream("A", "n int"), Path: StandardInput, Reorder: reorder}, log); actual != strings.Join(expected, " ") {
			t.Errorf("reorder %d ms: expected a stable sort, got %s", reorder, actual)
		}
	}
}

func TestResultDoesNotDependOnCoreCount(t *testing.T) {
	log, expected := "time,till,amount\n", ""
	for i := range 500 {
		log += fmt.Sprintf("%d,till %d,%d\n", i, i%7, i)
		expected += fmt.Sprintf("%d ['till %d', %d.0] ", i, i%7, i)
	}
	in := newSalesInput()
	in.Path = writeTempFile(t, "sales.csv", log+strings.Repeat("500,a,bad\n", 100))
	expected += in.Path + `:502:7: amount: expected double, got "bad"`
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(cores)
		if actual := formatSends(Reader{blockSize: 64}, in); actual != expected {
			t.Errorf("%d cores: expected %s, got %s", cores, expected, actual)
		}
	}
}

func TestStringsRemainValidAfterBlockReuse(t *testing.T) {
	var log strings.Builder
	log.WriteString("time,till,amount\n")
	till := func(i int) string { return strings.Repeat("x", i%80) + fmt.Sprint(i) }
	for i := range 2 * cacheSlotCount {
		fmt.Fprintf(&log, "1,%s,1\n", till(i))
	}
	var retained []string
	for send, err := range (Reader{Stdin: strings.NewReader(log.String()), blockSize: 4096}).iterateSends(t.Context(), []Input{newSalesInput()}) {
		if err != nil {
			t.Fatal(err)
		}
		retained = append(retained, send.Rows[0][0].Str())
	}
	for i := range 2 * cacheSlotCount {
		if retained[i] != till(i) {
			t.Fatalf("row %d: expected %s, got %s", i, till(i), retained[i])
		}
	}
}

func TestPipeIsReadIncrementallyAndCanBeCanceled(t *testing.T) {
	pipe, w := io.Pipe()
	defer w.Close()
	go io.WriteString(w, "time,till,amount\n1,a,1\n2,b") //nolint:errcheck // the row count verifies the write
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows := 0
	for _, err := range (Reader{Stdin: pipe}).iterateSends(ctx, []Input{newSalesInput()}) {
		if err == nil {
			rows++
			cancel()
		} else if !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
	if rows != 1 {
		t.Errorf("row count: expected 1, got %d", rows)
	}
}

func FuzzLogYieldsRowsOrPositionedError(f *testing.F) {
	f.Add("time;s;d;n;o\r\n2026-01-02 09:00:10.5+01;\"a\"\"\n\";1.234,5;12.0;x\n")
	f.Add("time\ts\td\tn\to\n1\t\"a\" b\t-1e3\t \t\n")
	f.Add(`{"time":1,"s":"\u00e9","d":"NaN","n":null,"o":{"k":[1,true]}}` + "\n")
	f.Add("[\n{\"time\": 1,\n\"s\": \"}\", \"x\": {\"d\": 1}}, {\"time\": 2}]")
	f.Add("1\ta\\tb\t1.250\t\\N\t\"x\n2\t\\N\t2,5\t1.000\ty\"\n")
	in := Input{Stream: newStream("S", "s string", "d double", "n long", "o object"), Path: StandardInput}
	f.Fuzz(func(t *testing.T, log string) {
		for _, err := range (Reader{Stdin: strings.NewReader(log)}).iterateSends(t.Context(), []Input{in}) {
			if located, ok := errors.AsType[*source.Error](err); err != nil && (!ok || located.Pos.Line() == 0) {
				t.Errorf("expected a positioned error, got %v", err)
			}
		}
		readLog(t, in, "time,s,d,n,o\n"+log)
		readLog(t, in, "time\ts\td\tn\to\n"+log)
		readLog(t, in, `{"time":0,"s":""}`+"\n"+log)
	})
}
