package replay

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

func BenchmarkRun(b *testing.B) {
	text, _ := scenarios.FS.ReadFile("temperature.toml")
	s, err := scenario.Read(source.NewFile("temperature.toml", string(text)), scenario.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, rows := range []int{100_000, 1_000_000} {
		log, random := bytes.NewBufferString("time,sensorId,temperature\n"), rand.New(rand.NewPCG(1, 0))
		for i := range int64(rows) {
			fmt.Fprintf(log, "%d,%d,%.1f\n", 1767344410000+i, 1001+random.IntN(1000), 10+20*random.Float64())
		}
		in := eventlog.Input{Stream: s.App.ListInputStreams()[0], Path: filepath.Join(b.TempDir(), "log.csv")}
		if err := os.WriteFile(in.Path, log.Bytes(), 0o600); err != nil {
			b.Fatal(err)
		}
		for _, format := range []Format{JSONLines, CSV} {
			b.Run(fmt.Sprintf("%s/%d", format, rows), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					job := Job{App: s.App, Inputs: []eventlog.Input{in}, Until: window.Never, Format: format, Output: io.Discard}
					if err := Run(b.Context(), job); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
