package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/windowsim/windowsim/scenarios"
)

// The readings of the temperature scenario, as a Prometheus rule test.
const (
	promRules = `groups:
  - name: temperature
    interval: 30s
    rules:
      - record: sensor:temperature:avg
        expr: avg_over_time(temperature[29s]) > 20
      - record: overall:temperature:max
        expr: max(max_over_time(temperature[1m]))
`
	promTest = `rule_files: [rules.yml]
evaluation_interval: 30s
tests:
  - interval: 5s
    input_series:
      - {series: 'temperature{sensor="1001"}', values: '_x2 21 _x8 19 _x4 21'}
      - {series: 'temperature{sensor="1002"}', values: '_x4 25 _x2 26 27'}
    promql_expr_test:
      - expr: sensor:temperature:avg
        eval_time: 60s
        exp_samples: [{labels: 'sensor:temperature:avg{sensor="1002"}', value: 26.5}]
      - expr: overall:temperature:max
        eval_time: 60s
        exp_samples: [{labels: 'overall:temperature:max', value: 27}]
`
)

// measureOneScenario times a small test from process start to verdict. Each program exits with an error unless the test passes.
func (b *bench) measureOneScenario() error {
	text, err := scenarios.FS.ReadFile("temperature.toml")
	if err := cmp.Or(err, b.writeFile("one.toml", string(text)), b.writeFile("rules.yml", promRules), b.writeFile("test.yml", promTest)); err != nil {
		return err
	}
	promtool := b.findPeer("promtool", "--promtool", b.Promtool, []string{"--version"}, "test", "rules", "test.yml")
	return b.measurePrograms("one small scenario", b.Runs, b.newSimulateProgram("run", "one.toml"), promtool)
}

// measureManyScenarios times a directory of copies of the example scenarios.
func (b *bench) measureManyScenarios() error {
	if b.Files <= 0 {
		return nil
	}
	examples, err := scenarios.FS.ReadDir(".")
	if err := cmp.Or(err, os.Mkdir(b.getPath("many"), 0o700)); err != nil {
		return err
	}
	for i := range b.Files {
		name := examples[i%len(examples)].Name()
		text, err := scenarios.FS.ReadFile(name)
		if err := cmp.Or(err, b.writeFile(filepath.Join("many", fmt.Sprintf("%d-%s", i, name)), string(text))); err != nil {
			return err
		}
	}
	simulate := b.newSimulateProgram("run", "many")
	if err := b.measurePrograms(fmt.Sprintf("%d scenario files", b.Files), b.Runs, simulate); err != nil {
		return err
	}
	run := simulate.getMedianUsage()
	b.table.addNote("A scenario file takes %.3f ms, with %.1f cores busy.", run.wallTime.Seconds()*1000/float64(b.Files), run.cpuTime.Seconds()/run.wallTime.Seconds())
	return nil
}
