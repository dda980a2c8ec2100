package protocol

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// TestMain lets the test binary act as simulate engine.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	if err := ServeRequests(context.Background(), conformance.Core{}, semantics.Documented, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

func startTestProcess(t testing.TB, command string) *Process {
	p := StartProcess(command, 0)
	t.Cleanup(func() { p.Close() })
	return p
}

func getServeCommand() string { return shellquote.Join(os.Args[0], "serve") }

func readScenario(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Read(source.NewFile("test.toml", text), scenario.Options{})
	if err != nil {
		t.Fatal(source.FormatError(err))
	}
	return s
}

const echoScenario = `
app = "define stream S (v long); from S insert into O;"
until = 10
timeline = [{ at = 1, send.S = [7], expect.O = [7] }]`

func TestExamplesPassOverProtocol(t *testing.T) {
	p := startTestProcess(t, getServeCommand())
	names, _ := fs.Glob(scenarios.FS, "*.toml")
	passed := 0
	for _, name := range names {
		text, _ := scenarios.FS.ReadFile(name)
		switch v := conformance.Check(t.Context(), p, readScenario(t, string(text)), conformance.Options{}); v.Outcome {
		case conformance.Passed:
			passed++
		case conformance.Failed, conformance.Errored:
			t.Errorf("%s: %s, %v", name, v.Outcome, v.Err)
		}
	}
	if passed <= len(names)/2 {
		t.Errorf("only %d of %d passed", passed, len(names))
	}
}

func TestEdgeCasesPassOverProtocol(t *testing.T) {
	p := startTestProcess(t, getServeCommand())
	long := strings.Repeat("x", 100_000)
	for name, text := range map[string]string{
		"values round-trip exactly": `
app = "define stream S (n long, f float, d double, s string, o object); from S insert into O;"
[[timeline]]
at = -5
send.S = [[9007199254740993, 0.1, nan, "NaN\n\"\u2028", {a = [1, 2.5]}], [{}, -inf, -0.0, "", 3.0]]
expect.O = [[9007199254740993, 0.1, nan, "NaN\n\"\u2028", {a = [1, 2.5]}], [{}, -inf, -0.0, "", 3.0]]`,
		"a null _key never conflicts": `
app = "CREATE STREAM S (_key string); CREATE TABLE T (_key string); INSERT INTO T FROM S;"
timeline = [{ at = 0, send.S = [[{}], [{}], ["a"], ["a"]], expect.T = [[{}], [{}], ["a"]] }]`,
		"a given stream is declared, and its writer omitted": `
app = "define stream S (v int); from S select v + 1 as v insert into Mid; from Mid insert into O;"
given = ["Mid"]
timeline = [{ at = 0, send.S = [1], send.Mid = [5], expect.O = [5] }]`,
		"a request has several chunks": `
app = "define stream S (k string); from S insert into O;"
timeline = [{ at = 0, every = "1ms", count = 30, send.S = ["` + long + `"], expect.O = ["` + long + `"] }]`,
		"a chain is longer than JSON may nest": `
app = "define stream S (v int); from S select v` + strings.Repeat(" + 1", 6000) + ` as v insert into O;"
timeline = [{ at = 0, send.S = [1], expect.O = [6001] }]`,
	} {
		if v := conformance.Check(t.Context(), p, readScenario(t, text), conformance.Options{}); v.Outcome != conformance.Passed {
			t.Errorf("%s: %s, %v", name, v.Outcome, v.Err)
		}
	}
}

func loadApp(t *testing.T, text string, requested ...string) *plan.App {
	t.Helper()
	app, err := plan.Load(source.NewFile("app.sql", text).GetFullExcerpt(), map[string]string{"v": "${HOME}"}, requested...)
	if err != nil {
		t.Fatal(source.FormatError(err))
	}
	return app
}

func TestAppOmitsUnreachableStatementsAndAnnotations(t *testing.T) {
	app := loadApp(t, `@App:name('x')
		CREATE SOURCE S WITH (type = 'http', password = 'secret') (k string, v long);
		CREATE STORE T WITH (type = 'database') (_key string);
		CREATE TRIGGER Unused WITH (interval = 1);
		@info(name = 'q') CREATE SINK O (n long) AS SELECT COUNT(*) AS n FROM S[(T._key == k) IN T] WINDOW TUMBLING_TIME(1 min);
		INSERT INTO Alarms SELECT a.k FROM EVERY a=S -> b=S;
		PARTITION WITH (k OF S) BEGIN INSERT INTO Other FROM S; INSERT INTO O SELECT v AS n FROM S; END`, "O")
	expected := `define stream S (k string, v long);
@PrimaryKey('_key') define table T (_key string);
define stream O (n long);
from S[T._key == k in T]#window.timeBatch(1 min) select count() as n insert into O;
partition with (k of S)
begin
from S select v as n insert into O;
end;
`
	text, err := formatClassicApp(app)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, text); diff != "" {
		t.Error(diff)
	}
}

func TestUnrepresentableAppsAreUnsupported(t *testing.T) {
	for selected, expectedMessage := range map[string]string{
		"str:upper(UUID())": "represent UUID()", "math:rand() + 1": "represent math:rand()",
		"context:getVar('v')": "represent context:getVar('v')", "'${v}'": "represent the string ${HOME}",
	} {
		_, err := encodeApp(loadApp(t, "define stream S (a int); from S select "+selected+" as x insert into O;"))
		if !errors.Is(err, conformance.ErrUnsupported) || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("%s: expected ErrUnsupported containing %q, got %v", selected, expectedMessage, err)
		}
	}
}

// readManualJSONBlocks returns the JSON examples of the manual.
func readManualJSONBlocks(t *testing.T) (blocks []string) {
	page, err := os.ReadFile("../../../../docs/reference/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range strings.Split(string(page), "```json")[1:] {
		block, _, _ := strings.Cut(part, "```")
		blocks = append(blocks, strings.Join(strings.Fields(block), " "))
	}
	return blocks
}

func assertEqualJSON(t *testing.T, got, expected string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(expected), &b)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(b, a); diff != "" {
		t.Errorf("got %s\n%s", got, diff)
	}
}

func serveString(t *testing.T, requests string) string {
	t.Helper()
	var out strings.Builder
	if err := ServeRequests(t.Context(), conformance.Core{}, semantics.Documented, strings.NewReader(requests), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestManualExamples(t *testing.T) {
	blocks := readManualJSONBlocks(t)
	request, responseLine, planJSON := blocks[0], blocks[1], blocks[2]
	assertEqualJSON(t, serveString(t, request), responseLine)

	var parsed struct {
		App string `json:"app"`
	}
	if err := json.Unmarshal([]byte(request), &parsed); err != nil {
		t.Fatal(err)
	}
	got, _ := encodePlan(loadApp(t, parsed.App))
	assertEqualJSON(t, string(got), planJSON)
}

func TestPlanDescribesEveryClause(t *testing.T) {
	got, _ := encodePlan(loadApp(t, `
		define stream S (k string, v long); define table T (k string, v double); define trigger Tick at every 1 sec;
		define window W (k string, v long) sort(2, v, 'desc') output expired events; from S insert into W;
		from W left outer join Tick unidirectional on not (k is null) select k order by k limit 2 output last every 3 events insert into O;
		from S#window.expression('eventTimestamp(first) > 0') update T set T.v = v on T.k == k;
		partition with (v > 1 as 'big' of S) begin from S insert into #I; from #I select k insert into O; end`, "O", "T"))
	for _, expected := range []string{
		`"interval":1000`, `"kind":"trigger"`, `"events":"expired"`, `"kind":"window"`, `"keys":[{"name":"v","descending":true}]`,
		`{"stream":"W","triggers":false,"outer":true}`, `"operator":"is null","args":1},{"type":"bool","operator":"not"`,
		`"limit":2`, `"output":{"mode":"last","every":3,"byEvents":true}`, `"row":"first","function":"eventTimestamp"`,
		`"action":"update"`, `"row":"stored","index":0,"table":"T"`, `"operator":"convert"`, `"label":"big"`, `"name":"#I"`, `"type":"long"}],"partition":0`,
	} {
		if !strings.Contains(string(got), expected) {
			t.Errorf("expected %s in the plan, got:\n%s", expected, got)
		}
	}
}

const echoRequest = `{"id":"x","app":"define stream S (v int); from S insert into O;","start":0,"until":9,"extra":1,"sends":[{"at":1,"stream":"S","rows":[[7]]}]}`

func TestServerContinuesAfterInvalidRequest(t *testing.T) {
	const echoResponse = `{"id":"x","rows":[{"at":1,"stream":"O","row":[7]}]}` + "\n"
	for _, c := range []struct{ old, replacement, expectedMessage string }{
		{echoRequest, "hello", `{"id":null,"error":"expected a JSON object on one line, got \"hello\"`},
		{echoRequest, strings.Repeat("[", 100_000), "expected a JSON object"},
		{`"until":9,`, "", `\"until\" is missing`},
		{`"until":9`, `"until":-1`, "before"},
		{`"until":9`, `"until":1e18`, "years 1 to 9999"},
		{"insert", "inert", "app:1:33"},
		{`"at":1`, `"at":10`, "expected an instant from 0 to 9"},
		{`"stream":"S"`, `"stream":"X"`, "sends[0]: the app has no stream"},
		{"[[7]]", "[[7,8]]", "matches S (v int)"},
		{"[[7]]", `[["7"]]`, "S.v: expected int"},
	} {
		got := serveString(t, strings.Replace(echoRequest, c.old, c.replacement, 1)+"\r\n\n"+echoRequest)
		if errorLine, next, _ := strings.Cut(got, "\n"); !strings.Contains(errorLine, c.expectedMessage) || next != echoResponse {
			t.Errorf("expected an error containing %s and then rows, got %s", c.expectedMessage, got)
		}
	}
}

func TestLineLimit(t *testing.T) {
	serveWithLimit := func(limit int, request string) (string, error) {
		var out strings.Builder
		err := server{engine: conformance.Core{}, lineLimit: limit}.serveLines(t.Context(), strings.NewReader(request+"\n"), &out)
		return strings.TrimSpace(out.String()), err
	}
	largeRequest := strings.Replace(echoRequest, "[7]", strings.Repeat("[7],", 20_000)+"[7]", 1)
	responseLine, _ := serveWithLimit(maxLineBytes, largeRequest)
	if got, err := serveWithLimit(len(responseLine), largeRequest); err != nil || got != responseLine {
		t.Errorf("a response at the limit: got %.80s, %v", got, err)
	}
	if got, err := serveWithLimit(len(largeRequest), largeRequest); err != nil || !strings.Contains(got, "the response is longer than the limit") {
		t.Errorf("a request at the limit, and a response above it: got %.80s, %v", got, err)
	}
	if _, err := serveWithLimit(len(largeRequest)-1, largeRequest); err == nil || !strings.Contains(err.Error(), "a request is longer than the limit") {
		t.Errorf("a request above the limit: got %v", err)
	}

	job := conformance.NewJob(readScenario(t, echoScenario))
	chunks, _ := encodeRequest(t.Context(), 1, nil, job, maxLineBytes)
	line := chunks[0]
	if _, err := encodeRequest(t.Context(), 1, nil, job, len(line)-1); err != nil {
		t.Errorf("writing a request at the limit: %v", err)
	}
	if _, err := encodeRequest(t.Context(), 1, nil, job, len(line)-2); err == nil {
		t.Error("a request above the limit was written")
	}
}

func TestCancellationStopsIdleServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	idleReader, w := io.Pipe()
	defer w.Close()
	if err := ServeRequests(ctx, conformance.Core{}, semantics.Documented, idleReader, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("expected context.Canceled, got %v", err)
	}
}

func BenchmarkProtocol(b *testing.B) {
	p := startTestProcess(b, getServeCommand())
	for _, rows := range []int{1, 10_000, 100_000} {
		job := conformance.NewJob(readScenario(b, fmt.Sprintf(`
app = "define stream S (k string, v double); from S insert into O;"
until = %d
check = ["O"]
timeline = [{ at = 0, every = "1ms", count = %[1]d, send.S = ["key", 1.5] }]`, rows)))
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			for b.Loop() {
				if err := p.Run(b.Context(), job, func(conformance.Emission) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
