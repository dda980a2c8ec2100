package replay

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// logFormats encodes the sends of one stream with the standard library, by file extension.
var logFormats = map[string]func(names []string, sends []input.Send) []byte{
	"csv":            func(names []string, sends []input.Send) []byte { return encodeDelimited(',', ".", names, sends) },
	"tsv":            func(names []string, sends []input.Send) []byte { return encodeDelimited('\t', ".", names, sends) },
	"semicolons.csv": func(names []string, sends []input.Send) []byte { return encodeDelimited(';', ",", names, sends) },
	"jsonl":          encodeJSONLines,
	"csv.gz": func(names []string, sends []input.Send) []byte {
		var compressed bytes.Buffer
		w := gzip.NewWriter(&compressed)
		_, _ = w.Write(encodeDelimited(',', ".", names, sends))
		_ = w.Close()
		return compressed.Bytes()
	},
}

const timeColumn = "logged_at"

func encodeDelimited(separator rune, decimalSeparator string, names []string, sends []input.Send) []byte {
	records := [][]string{append([]string{timeColumn}, names...)}
	for _, send := range sends {
		record := []string{instant.DateTime.FormatInstant(send.At)}
		for _, v := range send.Rows[0] {
			switch {
			case v.IsNull():
				record = append(record, "")
			case v.Type().IsFloating():
				record = append(record, strings.Replace(v.Text(), ".", decimalSeparator, 1))
			default:
				record = append(record, v.Text())
			}
		}
		records = append(records, record)
	}
	var log bytes.Buffer
	w := csv.NewWriter(&log)
	w.Comma = separator
	_ = w.WriteAll(records)
	return log.Bytes()
}

func encodeJSONLines(names []string, sends []input.Send) []byte {
	var log bytes.Buffer
	for _, send := range sends {
		object := map[string]any{timeColumn: send.At}
		for i, v := range send.Rows[0] {
			object[names[i]] = json.RawMessage(value.AppendJSON(nil, v))
		}
		_ = json.NewEncoder(&log).Encode(object)
	}
	return log.Bytes()
}

func loadApp(t *testing.T, text string) *plan.App {
	t.Helper()
	app, err := Load(source.NewFile("app.sql", text).GetFullExcerpt(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return app
}

// loadExampleApps returns the apps of the example scenarios, and one that forwards every type.
func loadExampleApps(t *testing.T) []*plan.App {
	t.Helper()
	apps := []*plan.App{loadApp(t, `define stream In (s string, i int, l long, f float, d double, b bool);
		from In[s != 'a,"b";' and s != ' =1 ' and s != """x`+"\n\t"+`y""" and d != 1e300 and l != 9007199254740993L or b] insert into Out;`)}
	files, _ := scenarios.FS.ReadDir(".")
	for _, file := range files {
		text, _ := scenarios.FS.ReadFile(file.Name())
		s, err := scenario.Read(source.NewFile(file.Name(), string(text)), scenario.Options{})
		if err != nil {
			t.Fatal(err)
		}
		apps = append(apps, s.App)
	}
	return apps
}

// generateLogTimeline generates a timeline that logs can represent: no empty string, and at one instant the streams in order.
func generateLogTimeline(app *plan.App, seed uint64) []input.Send {
	sends := generate.New(app, generate.Options{}).GenerateTimeline(rand.New(rand.NewPCG(seed, 0)).IntN, 0, 30)
	sends = slices.DeleteFunc(sends, func(s input.Send) bool {
		return slices.ContainsFunc(s.Rows[0], func(v value.Value) bool { return v.Type() == value.String && v.Str() == "" })
	})
	slices.SortStableFunc(sends, func(a, b input.Send) int {
		return slices.Compare([]int64{a.At, int64(a.Stream.ID)}, []int64{b.At, int64(b.Stream.ID)})
	})
	return sends
}

// runAsScenario returns the rows that a scenario with sends emits, in replay's JSON Lines format.
func runAsScenario(t *testing.T, app *plan.App, sends []input.Send, until int64) (rows string, failed bool) {
	t.Helper()
	s := &scenario.Scenario{App: app, Check: slices.Clone(app.Requested), Start: sends[0].At, Until: until}
	for _, send := range sends {
		s.Steps = append(s.Steps, scenario.Step{At: send.At, Sends: []scenario.Rows{{Stream: send.Stream, Rows: []scenario.Row{{Values: send.Rows[0]}}}}})
	}
	emitted, err := conformance.CollectEmissions(t.Context(), conformance.Core{}, conformance.NewJob(s))
	for _, e := range emitted {
		rows += fmt.Sprintf(`{"at":%d,"stream":%q,"row":%s}`+"\n", e.At, e.Stream.Name, value.AppendJSONObject(nil, e.Stream.Attributes.ListNames(), e.Row))
	}
	return rows, err != nil
}

func TestReplayMatchesRunInEveryLogFormat(t *testing.T) {
	directory, comparedRowCount := t.TempDir(), 0
	for _, app := range loadExampleApps(t) {
		for seed := range uint64(4) {
			sends := generateLogTimeline(app, seed)
			until := window.Never
			if generate.New(app, generate.Options{}).GetLastInstant(0, sends) != window.Never {
				until = sends[len(sends)-1].At
			}
			expected, expectsFailure := runAsScenario(t, app, sends, until)
			comparedRowCount += strings.Count(expected, "\n")
			for extension, write := range logFormats {
				var actual bytes.Buffer
				job := Job{App: app, Until: until, Format: JSONLines, Output: &actual}
				for _, stream := range generate.ListInputStreams(app) {
					in := eventlog.Input{Stream: stream, Path: filepath.Join(directory, stream.Name+"."+extension), TimeColumn: timeColumn, TimeUnit: "ms"}
					streamSends := slices.DeleteFunc(slices.Clone(sends), func(s input.Send) bool { return s.Stream != stream })
					if err := os.WriteFile(in.Path, write(stream.Attributes.ListNames(), streamSends), 0o600); err != nil {
						t.Fatal(err)
					}
					job.Inputs = append(job.Inputs, in)
				}
				if err := Run(t.Context(), job); (err != nil) != expectsFailure || actual.String() != expected {
					t.Fatalf("%s, seed %d, as %s: %v\nexpected:\n%sgot:\n%s", app.Requested[0].Name, seed, extension, err, expected, &actual)
				}
			}
		}
	}
	if comparedRowCount < 1000 {
		t.Errorf("compared rows: expected at least 1000, got %d", comparedRowCount)
	}
}

// createPipeJob returns a job that copies the rows of an open pipe.
func createPipeJob(t *testing.T) (Job, io.Writer) {
	t.Helper()
	app := loadApp(t, "define stream In (n int); from In insert into Out;")
	pipe, w := io.Pipe()
	t.Cleanup(func() { w.Close() })
	in := eventlog.Input{Stream: app.FindStream("In"), Path: eventlog.StandardInput}
	return Job{App: app, Inputs: []eventlog.Input{in}, Reader: eventlog.Reader{Stdin: pipe}, Until: window.Never, Format: JSONLines}, w
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

func TestPipeInputIsFlushedAndWriteErrorStopsReplay(t *testing.T) {
	job, log := createPipeJob(t)
	var written string
	job.Output = writerFunc(func(p []byte) error {
		written += string(p)
		return syscall.ENOSPC
	})
	go fmt.Fprint(log, "time,n\n1,7\n")
	if err := Run(t.Context(), job); !errors.Is(err, syscall.ENOSPC) || written != `{"at":1,"stream":"Out","row":{"n":7}}`+"\n" {
		t.Errorf("expected ENOSPC after one row, got %v after %q", err, written)
	}
}

func TestCanceledReplayRemovesOutputDirectory(t *testing.T) {
	job, log := createPipeJob(t)
	job.OutputDirectory = filepath.Join(t.TempDir(), "out")
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		fmt.Fprint(log, "time,n\n"+strings.Repeat("1,7\n", 100_000))
		interrupt()
	}()
	if err := Run(ctx, job); err == nil {
		t.Error("expected an error, got nil")
	}
	if _, err := os.Stat(job.OutputDirectory); err == nil {
		t.Error("expected the output directory to be removed")
	}
}

func TestCSVStringEscaping(t *testing.T) {
	for text, expected := range map[string]string{
		"plain": "plain", "": `""`, "=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-5": "'-5", "\tx": "\"'\tx\"",
		"a;=1": `"a;=1"`, "say \"hi\"\n": "\"say \"\"hi\"\"\n\"", "\x1b[2J": `"\x1b[2J"`,
	} {
		if actual := string(appendCSVString(nil, text)); actual != expected {
			t.Errorf("%q: expected %q, got %q", text, expected, actual)
		}
	}
}
