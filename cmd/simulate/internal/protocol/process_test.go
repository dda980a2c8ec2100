//go:build unix

package protocol

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/conformance"
)

// monitoredEngine is an engine that runs a shell script on its first start, and serves the protocol after a restart.
type monitoredEngine struct {
	*Process
	// running is closed when the script has started, and exited when it and its descendants have exited.
	running, exited chan struct{}
}

// startMonitoredEngine makes the script's processes inherit a FIFO, which reaches EOF only when all of them have exited.
func startMonitoredEngine(t *testing.T, script string) monitoredEngine {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	script = `[ -p "$0" ] || exec ` + getServeCommand() + `; exec 9>"$0"; rm "$0"; echo >&9; sleep 600 & ` + script
	w := monitoredEngine{startTestProcess(t, shellquote.Join("sh", "-c", script, pipe)), make(chan struct{}), make(chan struct{})}
	go func() {
		defer close(w.exited)
		if fifo, err := os.Open(pipe); err == nil {
			defer fifo.Close()
			_, _ = fifo.Read(make([]byte, 1))
			close(w.running)
			_, _ = io.Copy(io.Discard, fifo)
		}
	}()
	return w
}

func (w monitoredEngine) assertExited(t *testing.T) {
	t.Helper()
	select {
	case <-w.exited:
	case <-time.After(time.Minute):
		t.Error("expected all descendant processes to exit")
	}
}

func checkEchoScenario(t *testing.T, engine conformance.Engine) *conformance.Verdict {
	return conformance.Check(t.Context(), engine, readScenario(t, echoScenario), conformance.Options{})
}

// buildResponseScript returns a script that responds to every request with line.
func buildResponseScript(line string) string { return "while read -r _; do echo '" + line + "'; done" }

func TestEngineFailureAffectsOneScenario(t *testing.T) {
	for name, c := range map[string]struct{ script, expectedMessage string }{
		"hangs":                 {"echo stuck >&2; wait", "no response from the engine within the timeout of 1s"},
		"ignores signals":       {"trap '' TERM INT HUP; while :; do sleep 1; done", "no response"},
		"never ends its line":   {`printf '{"id":1,"rows":[]}'; wait`, "no response"},
		"exits":                 {"echo 'out of memory' >&2; exit 3", "exited (exit status 3) before it responded\nengine standard error:\n| out of memory"},
		"prints a banner":       {"echo 'Engine 1.0 ready'; wait", `expected a JSON object on one line, got "Engine 1.0 ready"`},
		"floods lines":          {"yes", `got "y"`},
		"floods one line":       {"tr '\\0' x </dev/zero", "longer than the limit of 1 MiB"},
		"floods standard error": {"yes oops | head -c 1000000 >&2; echo last >&2", "oops\n| last"},
		"has the wrong id":      {buildResponseScript(`{"id":7,"rows":[]}`), `"id": expected 1, got 7`},
		"has no id":             {buildResponseScript(`{"rows":[]}`), `"id" is missing`},
		"has no rows":           {buildResponseScript(`{"id":1}`), `expected one of the keys "rows"`},
		"has null rows":         {buildResponseScript(`{"id":1,"rows":null}`), `"rows": expected a JSON array, got null`},
		"has an unquoted NaN":   {buildResponseScript(`{"id":1,"rows":[NaN]}`), "invalid character 'N'"},
		"has a scalar entry":    {buildResponseScript(`{"id":1,"rows":[7]}`), "rows[0]: expected a JSON object, got 7"},
		"has a short row":       {buildResponseScript(`{"id":1,"rows":[{"at":1,"stream":"O","row":[]}]}`), "rows[0]: expected an array that matches O (v long), got the row []"},
		"has a wrong type":      {buildResponseScript(`{"id":1,"rows":[{"at":1,"stream":"O","row":[7.5]}]}`), "O.v: "},
		"has no instant":        {buildResponseScript(`{"id":1,"rows":[{"at":"1","stream":"O","row":[7]}]}`), `"at": expected a JSON number, got "1"`},
	} {
		t.Run(name, func(t *testing.T) {
			w := startMonitoredEngine(t, c.script)
			w.lineLimit = 1 << 20
			if strings.HasPrefix(c.expectedMessage, "no response") {
				w.timeout = time.Second
			}
			v := checkEchoScenario(t, w)
			if v.Outcome != conformance.Errored || !strings.Contains(v.Err.Error(), c.expectedMessage) || len(v.Err.Error()) > 2*stderrTailBytes {
				t.Errorf("expected a short error containing %q, got %s, %v", c.expectedMessage, v.Outcome, v.Err)
			}
			w.assertExited(t)
			w.timeout = DefaultTimeout
			if v := checkEchoScenario(t, w); v.Outcome != conformance.Passed {
				t.Errorf("next scenario: expected a pass, got %s, %v", v.Outcome, v.Err)
			}
		})
	}
}

func TestResponseOutcomes(t *testing.T) {
	const seven = `{"at":1,"stream":"O","row":[7]}`
	for line, expected := range map[string]conformance.Outcome{
		`{"id":1,"rows":[` + seven + `]}`: conformance.Passed,
		`{"id":1.0,"error":null,"took":3,"rows":[{"stream":"Other"},{"at":1e0,"stream":"O","row":[7.0],"x":1}]}`: conformance.Passed,
		`{"id":1,"rows":[]}`: conformance.Failed,
		`{"id":1,"rows":[{"at":10,"stream":"O","row":[7]},` + seven + `]}`: conformance.Failed,
		`{"id":1,"unsupported":"","rows":[` + seven + `]}`:                 conformance.Skipped,
		`{"id":1,"error":"boom","rows":[` + seven + `]}`:                   conformance.Errored,
	} {
		if v := checkEchoScenario(t, startTestProcess(t, shellquote.Join("sh", "-c", buildResponseScript(line)))); v.Outcome != expected {
			t.Errorf("%s: expected %s, got %s, %v", line, expected, v.Outcome, v.Err)
		}
	}
}

func TestCancellationKillsEngine(t *testing.T) {
	w := startMonitoredEngine(t, "wait")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-w.running
		cancel()
	}()
	// The request exceeds the pipe buffer, and the engine never reads it.
	job := conformance.NewJob(readScenario(t, strings.Replace(echoScenario, "send.S = [7]", "send.S = ["+strings.Repeat("[7],", 50_000)+"]", 1)))
	if err := w.Run(ctx, job, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("expected context.Canceled, got %v", err)
	}
	w.assertExited(t)
}

func TestCloseKillsEngineThatIgnoresEOF(t *testing.T) {
	w := startMonitoredEngine(t, buildResponseScript(`{"id":1,"rows":[]}`)+"; wait")
	if v := checkEchoScenario(t, w); v.Outcome != conformance.Failed {
		t.Errorf("expected a missing row, got %s, %v", v.Outcome, v.Err)
	}
	w.Close()
	w.assertExited(t)
}

func TestInvalidCommands(t *testing.T) {
	for command, expectedMessage := range map[string]string{" ": "empty", "no-such-engine -x": "no-such-engine", "sh 'open": "split"} {
		if v := checkEchoScenario(t, startTestProcess(t, command)); v.Outcome != conformance.Errored || !strings.Contains(v.Err.Error(), expectedMessage) {
			t.Errorf("%q: expected an error containing %q, got %s, %v", command, expectedMessage, v.Outcome, v.Err)
		}
	}
}

func TestConcurrentJobsAreSerialized(t *testing.T) {
	p := startTestProcess(t, getServeCommand())
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			if v := checkEchoScenario(t, p); v.Outcome != conformance.Passed {
				t.Errorf("expected a pass, got %s, %v", v.Outcome, v.Err)
			}
		})
	}
	jobs.Wait()
}
