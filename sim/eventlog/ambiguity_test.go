package eventlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/windowsim/windowsim/window/value"
)

// logCase is a log for a stream, with either all its expected rows or a substring of its expected error.
type logCase struct {
	name, log     string
	options       Input
	rows, message string
}

func checkLogs(t *testing.T, attributes []string, cases []logCase) {
	t.Helper()
	for _, c := range cases {
		in := c.options
		in.Stream, in.Path = newStream("S", attributes...), StandardInput
		actual := readLog(t, in, c.log)
		if c.message == "" && actual != c.rows || !strings.Contains(actual, c.message) {
			t.Errorf("%s:\nexpected %s%s\ngot      %s", c.name, c.rows, c.message, actual)
		}
	}
}

var saleAttributes = []string{"till string", "amount double"}

const (
	csvHeader = "time,till,amount\n"
	tsvHeader = "time\ttill\tamount\n"
)

func TestExportedNullsAndEscapes(t *testing.T) {
	checkLogs(t, []string{"paid bool", "qty int"}, []logCase{
		{name: "PostgreSQL", log: "time,paid,qty\n1970-01-01 01:00:01+01,t,\\N\n2000,f,NA\n3000,NA,\"\"\n", rows: "1000 [true, null] 2000 [false, null] 3000 [null, null]"},
	})
	checkLogs(t, saleAttributes, []logCase{
		{name: "empty string", log: csvHeader + "1,\"\",1\n2,,1\n", rows: "1 ['', 1.0] 2 [null, 1.0]"},
		{name: "R", log: `"","time","till","amount"` + "\n\"1\",1,NA,NA\n\"2\",2,\"b\",-Inf\n", rows: "1 ['NA', null] 2 ['b', -Infinity]"},
		{name: "R write.table", log: `"time","till","amount"` + "\n\"1\",5,\"a\",\n\"2\",6,\"b\",2\n", rows: "5 ['a', null] 6 ['b', 2.0]"},
		{name: "null marker", log: csvHeader + "1,\\N,\\N\n2,\"\\N\",1\n", rows: "1 [null, null] 2 " + formatSale(`\N`)},
		{name: "escapes before a null", log: tsvHeader + "1\ta\\tb\\\\\t1\n2\t\\N\t1\n\\.\n", rows: "1 " + formatSale("a\tb\\") + " 2 [null, 1.0]"},
		{name: "escapes with a timestamptz", log: tsvHeader + "1970-01-01 00:00:01+00\ta\\nb\t1.000\n", rows: "1000 " + formatSale("a\nb")},
		{name: "paths", log: tsvHeader + "1\tC:\\Users\t1\n2\tC:\\temp\t1\n", rows: "1 " + formatSale(`C:\Users`) + " 2 " + formatSale(`C:\temp`)},
		{name: "path in CSV", log: csvHeader + "1,C:\\temp,1\n", rows: "1 " + formatSale(`C:\temp`)},
		{name: "no evidence", log: tsvHeader + "1\tC:\\temp\t1\n", message: "--escape"},
		{name: "late evidence", log: tsvHeader + "1\tC:\\temp\t1\n2\tC:\\Users\t1\n", message: "and line 3 has"},
		{name: "quotes in COPY text", log: tsvHeader + "1\t\"a\"\t1\n2\tb\t\\N\n", message: "--escape"},
		{name: "backslash", log: csvHeader + "1,\"a\\,b\",1\n", options: Input{Escape: "backslash"}, rows: "1 " + formatSale(`"a,b"`)},
		{name: "invalid escape", log: csvHeader + "1,\\q,1\n", options: Input{Escape: "backslash"}, message: "invalid backslash escape"},
		{name: "none", log: tsvHeader + "1\t\\N\t1\n", options: Input{Escape: "none"}, rows: "1 " + formatSale(`\N`)},
	})
}

func formatSale(till string) string {
	return fmt.Sprint(value.Row{value.OfString(till), value.OfDouble(1)})
}

func TestStrayQuotes(t *testing.T) {
	const stray = tsvHeader + "1\t\"a\t1\n2\t27\"\t1\n"
	checkLogs(t, saleAttributes, []logCase{
		{name: "TSV", log: stray, message: "2:3: the quote is ambiguous"},
		{name: "CSV with a truncated line", log: csvHeader + "1,\"a\n2,b,1\n3,c\",1\n", message: "2:3: the quote is ambiguous"},
		{name: "none", log: stray, options: Input{Escape: "none"}, rows: "1 " + formatSale(`"a`) + " 2 " + formatSale(`27"`)},
		{name: "quotes", log: stray, options: Input{Escape: "quotes"}, rows: "1 " + formatSale("a\t1\n2\t27")},
		{name: "multi-line cell", log: csvHeader + "1,\"a, b\n12\nc, d\",1\n", rows: "1 " + formatSale("a, b\n12\nc, d")},
	})
}

func TestStrayQuoteInHeader(t *testing.T) {
	actual := formatSends(Reader{Stdin: strings.NewReader("time,till,amount,\"note\n1,a,1,5\"\n2,b,1,x\n")}, newSalesInput())
	if expected := "1:18: the quote is ambiguous"; !strings.HasPrefix(actual, expected) {
		t.Errorf("expected %s, got %s", expected, actual)
	}
}

func TestTitles(t *testing.T) {
	const body, rows = csvHeader + "5,a,1\n", "5 ['a', 1.0]"
	const isRecord = "this line is a record, not a title"
	checkLogs(t, saleAttributes, []logCase{
		{name: "metadata", log: "Sales 2026,,\nExported,2026-01-02 09:00:10\nTime,09:00\nRows,1\n" + body, rows: rows},
		{name: "other header", log: "time,till,amt\n1,a,1\n" + body, message: "2:1: " + isRecord},
		{name: "narrower header", log: "till;time\na;1\n" + body, message: "2:1: " + isRecord},
		{name: "no header", log: "1,a,\n" + body, message: "1:1: " + isRecord},
		{name: "other column order", log: "a|4.5|2026-01-02 09:00:10\n" + body, message: isRecord},
		{name: "unreadable time", log: "noon,a,4.5\n" + body, message: isRecord},
		{name: "header line", log: "time,till,amt\r\n1,a,1\r\n" + body, options: Input{HeaderLine: 3}, rows: rows},
		{name: "header line past the end", log: body, options: Input{HeaderLine: 9}, message: "ends before the header line 9"},
		{name: "concatenated", log: "\ufeffSales\n" + body + "\ufeffSales\n\"Time\",\"till\",\"amount\"\n\ufeff\"6\",b,2\n", rows: rows + " 6 ['b', 2.0]"},
		{name: "mark before text", log: "till,time,amount\na,5,1\n\ufeffb,6,2\n" + strings.Repeat("\n", 16), rows: rows + " 6 ['b', 2.0]"},
		{name: "Kafka", log: "CreateTime:5\t{\"till\":\"a\",\"amount\":1}\n", message: "expected a JSON object at the start of the line"},
	})
}

func TestDecimalSeparators(t *testing.T) {
	const header = "time;x;n\n"
	checkLogs(t, []string{"x double", "n int"}, []logCase{
		{name: "no evidence", log: header + "1;1.250;1\n2;980;1\n", message: `2:3: "1.250" is ambiguous`},
		{name: "no evidence in TSV", log: "time\tx\tn\n1\t1.250\t1\n", message: "--decimal-separator"},
		{name: "comma-separated", log: "time,x,n\n1,1.250,2.000\n", rows: "1 [1.25, 2]"},
		{name: "earlier evidence", log: header + "1;4,5;1\n2;1.250;2.000\n3;1,250;1\n", rows: "1 [4.5, 1] 2 [1250.0, 2000] 3 [1.25, 1]"},
		{name: "later grouping", log: "time,x,n\n1,1.250,1\n2,1,1.234.567\n", message: `and line 3 has "1.234.567"`},
		{name: "both separators", log: header + "1;4,5;1\n2;1.250;1\n3;4.5;1\n", message: `3:3: "1.250" is ambiguous`},
		{name: "comma", log: header + "1;1.250;1.250\n", options: Input{DecimalSeparator: ","}, rows: "1 [1250.0, 1250]"},
		{name: "point", log: header + "1;1.250;1,250\n", options: Input{DecimalSeparator: "."}, rows: "1 [1.25, 1250]"},
		{name: "contradicted option", log: header + "1;4.5;1\n", options: Input{DecimalSeparator: ","}, message: `with the decimal separator ","`},
		{name: "time", log: header + "1.250;1;1\n", options: Input{TimeUnit: "s"}, message: "--decimal-separator"},
	})
}

func TestTimeFormats(t *testing.T) {
	const rows = "1767344410000 [1]"
	ymd := Input{DateOrder: "ymd"}
	checkLogs(t, []string{"n int"}, []logCase{
		{name: "late fraction", log: "time,n\n0,1\n12.75,1\n", message: "3:1: time: 12.75 looks like seconds"},
		{name: "zero fraction", log: "time,n\n0.0,1\n", message: "--time-unit"},
		{name: "late seconds", log: "time,n\n0,1\n1767344410,1\n", message: "3:1: time: 1767344410 looks like seconds"},
		{name: "late microseconds", log: "time,n\n1767344410000,1\n1767344410000000,1\n", message: "looks like microseconds"},
		{name: "seconds", log: "time,n\n0,1\n12.75,1\n", options: Input{TimeUnit: "s"}, rows: "0 [1] 12750 [1]"},
		{name: "compact", log: "time,n\n20260102090010,1\n", message: "--date-order ymd"},
		{name: "compact minutes", log: "time,n\n202601020900,1\n", message: "--date-order ymd"},
		{name: "compact date in JSON", log: `{"time":20260102,"n":1}`, message: "--date-order ymd"},
		{name: "compact with order", log: "time,n\n20260102090010,1\n", options: ymd, rows: rows},
		{name: "ISO basic", log: "time,n\n20260102T100010+0100,1\n", rows: rows},
		{name: "day first", log: "time,n\n2.1.26 9:00:10,1\n", options: Input{DateOrder: "dmy"}, rows: rows},
		{name: "month first", log: "date,time,n\n01/02/2026,9:00:10 AM,1\n", options: Input{DateOrder: "mdy"}, rows: rows},
		{name: "two columns", log: "Date,Time,n\n2026-01-02,10:00:10+01,1\n2026-01-03,09:00:10,2\n", rows: rows + " 1767430810000 [2]"},
		{name: "two keys", log: `{"date":"2026-01-02","time":"09:00:10","n":1}`, rows: rows},
		{name: "date as the time column", log: "date,time,n\n2026-01-02,09:00:10,1\n", options: Input{TimeColumn: "date"}, rows: rows},
		{name: "other names", log: "day,time,n\n2026-01-02,09:00:10,1\n", message: "--date day and --time time"},
		{name: "named", log: "day,at,n\n2026-01-02,09:00:10,1\n", options: Input{DateColumn: "day", TimeColumn: "at"}, rows: rows},
		{name: "no date column", log: "date,time,n\n2026-01-02,00:00:10,1\n", options: Input{DateColumn: noDateColumn}, rows: "10000 [1]"},
		{name: "redundant date", log: "date,time,n\n2026-01-02,1767344410000,1\n", rows: rows},
		{name: "missing date", log: "date,time,n\n2026-01-02,09:00:10,1\n,09:00:11,1\n", message: "3:1: date: the row has no date"},
		{name: "two compact columns", log: "date,time,n\n20260102,100010,1\n", message: "expected a time of day"},
		{name: "two compact columns with order", log: "date,time,n\n20260102,090010,1\n", options: ymd, rows: rows},
	})
}

func TestMultilineJSON(t *testing.T) {
	const first, second = `{"time":1,"till":"]\"}","amount":1}`, "{\r\n  \"time\": 2,\r\n  \"x\": [\n{}\n],\n  \"amount\": NaN\r\n}"
	rows := "1 " + formatSale(`]"}`) + " 2 [null, NaN]"
	checkLogs(t, saleAttributes, []logCase{
		{name: "array", log: "\n[\n  " + first + ",\n" + second + "\n]\n", rows: rows},
		{name: "concatenated arrays", log: "[][" + first + "]\ufeff[" + second + "]", rows: rows},
		{name: "pretty-printed objects", log: "{\n" + first[1:] + "\n" + second, rows: rows},
		{name: "marks in JSON Lines", log: first + "\n\ufeff" + `{"time":2,"amount":NaN}`, rows: rows},
		{name: "empty", log: "[ ]\n"},
		{name: "truncated", log: "[" + first, message: "1:37: the JSON array is not closed"},
		{name: "truncated record", log: "[" + first + `,{"time":2`, message: "may be truncated"},
		{name: "no comma", log: "[" + first + first + "]", message: `1:37: expected a comma or ], got "{"`},
		{name: "not an object", log: "[" + first + ",5]", message: `1:38: expected a JSON object, got "5"`},
		{name: "column in a long line", log: "[" + first + `,{"time":2,"amount":"x"}]`, message: "1:58: amount"},
	})
}

func TestArrayIsNotOneRecord(t *testing.T) {
	const record, recordCount = `{"time":1,"till":"a","amount":1}`, 100
	log := "[" + strings.Repeat(record+",", recordCount-1) + record + "]"
	actual := formatSends(Reader{Stdin: strings.NewReader(log), maxRecordSize: 2 * len(record)}, newSalesInput())
	if expected := strings.TrimSpace(strings.Repeat("1 ['a', 1.0] ", recordCount)); actual != expected {
		t.Errorf("expected %s, got %s", expected, actual)
	}
}

func TestAbsentAttributes(t *testing.T) {
	const full = `{"time":1,"till":"a","amount":1}` + "\n"
	withDefault := Input{Defaults: map[int]Default{1: {Value: value.OfDouble(7)}}}
	checkLogs(t, saleAttributes, []logCase{
		{name: "sparse", log: `{"time":0,"count":1,"meta":{"id":"till"}}` + "\n" + full, rows: "0 [null, null] 1 ['a', 1.0]"},
		{name: "in no record", log: `{"time":1,"till":"a","amount_usd":1}`, message: "1:1: no record has a key for amount; if amount_usd is meant"},
		{name: "misspelt", log: full + `{"time":2,"amout":1}`, message: `2:12: amount: the record has no such key, but has "amout"`},
		{name: "abbreviated", log: full + `{"time":2,"amt":1}`, message: `"amt"`},
		{name: "nested", log: full + `{"time":2,"a":{"b":[{"Amount":1}]}}`, message: `"a.b.0.Amount"`},
		{name: "flattened", log: full + `{"time":2,"data.amount":1}`, message: `"data.amount"`},
		{name: "near miss beside the key", log: `{"time":1,"till":"a","amount":null,"amout":1}`, rows: "1 ['a', null]"},
		{name: "unrelated", log: full + `{"time":2,"bill":1}`, options: Input{Unrelated: []string{"bill"}}, rows: "1 ['a', 1.0] 2 [null, null]"},
		{name: "default key", log: `{"time":1,"till":"a"}` + "\n" + `{"time":2,"amount":null}`, options: withDefault, rows: "1 ['a', 7.0] 2 [null, null]"},
		{name: "default column", log: "time,till\n1,a\n", options: withDefault, rows: "1 ['a', 7.0]"},
		{name: "default and empty cell", log: csvHeader + "1,a,\n", options: withDefault, rows: "1 ['a', null]"},
		{name: "default and misspelt column", log: "time,till,amout\n1,a,1\n", options: withDefault, message: `1:11: the header has no column for amount, but has "amout"`},
		{name: "default and misspelt key", log: `{"time":1,"till":"a","amout":1}`, options: withDefault, message: `"amout"`},
	})
}

func TestAssumptionsAreVerifiedPastUntil(t *testing.T) {
	const start = "time;till;amount\n1;a;1.250\n2;a;1\n"
	filler := strings.Repeat("3;a;1\n", 50)
	for lastLine, isAmbiguous := range map[string]bool{"4;a;4.5\n": false, "4;a;4,5\n": true, "": true} {
		log, file := start+filler+lastLine, newSalesInput()
		file.Path = writeTempFile(t, "sales.csv", log)
		for _, in := range []Input{newSalesInput(), file} {
			actual := formatSends(Reader{Stdin: strings.NewReader(log), Until: new(int64(1)), blockSize: 20}, in)
			if strings.Contains(actual, "is ambiguous") != isAmbiguous || strings.Contains(actual, "4 ['a'") {
				t.Errorf("%s ending in %q: expected an ambiguity error: %t, got %s", in.Path, lastLine, isAmbiguous, actual)
			}
		}
	}
}

// Evidence is applied across blocks, so the block size must not change the rows or the error.
func TestInferenceDoesNotDependOnBlockSize(t *testing.T) {
	numbers := rapid.SampledFrom([]string{"1", "1", "1.250", "1,250", "2.000", "4.5", "4,5", "1.234.567", `\N`, "NA", ""})
	texts := rapid.SampledFrom([]string{"a", "a", `a\tb`, `C:\Users`, `\N`, `"a"`, `""`, `"a`, `b"`, "\ufeff", `\`})
	rapid.Check(t, func(t *rapid.T) {
		in := Input{Stream: newStream("S", "s string", "x double", "n int"), Path: StandardInput}
		in.Escape = rapid.SampledFrom([]string{"", "", "", "quotes", "backslash", "none"}).Draw(t, "escape")
		in.DecimalSeparator = rapid.SampledFrom([]string{"", "", "", ".", ","}).Draw(t, "decimal separator")
		separator := rapid.SampledFrom([]string{"\t", ";"}).Draw(t, "separator")
		log := strings.Join([]string{"s", "time", "x", "n"}, separator)
		for range rapid.IntRange(0, 6).Draw(t, "row count") {
			log += "\n" + strings.Join([]string{texts.Draw(t, "s"), "1", numbers.Draw(t, "x"), numbers.Draw(t, "n")}, separator)
		}
		expected := formatSends(Reader{Stdin: strings.NewReader(log)}, in)
		if actual := formatSends(Reader{Stdin: strings.NewReader(log), blockSize: 5}, in); actual != expected {
			t.Fatalf("%q in small blocks: expected\n%s\ngot\n%s", log, expected, actual)
		}
	})
}

func TestZstd(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	first := string(encoder.EncodeAll([]byte(csvHeader+"1,a,1\n"), nil))
	both := first + string(encoder.EncodeAll([]byte("2,b,2\n"), nil))
	checkLogs(t, saleAttributes, []logCase{{name: "two frames", log: both, rows: "1 ['a', 1.0] 2 ['b', 2.0]"}})
	for size := len(zstdMagic); size < len(both); size++ {
		actual := formatSends(Reader{Stdin: strings.NewReader(both[:size])}, newSalesInput())
		if size != len(first) && !strings.Contains(actual, "truncated") {
			t.Errorf("first %d bytes: expected a truncation error, got %s", size, actual)
		}
	}
}
