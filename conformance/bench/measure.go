package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// program is a command that runs in the working directory. Its standard output is redirected to name.out there.
type program struct {
	name    string
	command []string
	runs    []usage
}

// usage is the resource usage of one run.
type usage struct {
	wallTime, cpuTime time.Duration
	peakBytes         int64 // bytes, or 0 if the operating system does not report it
}

// getMedianUsage returns the run with the median wall time, and the maximum peak memory of all runs.
func (p *program) getMedianUsage() usage {
	runs := slices.SortedFunc(slices.Values(p.runs), func(a, b usage) int { return cmp.Compare(a.wallTime, b.wallTime) })
	middle := runs[len(runs)/2]
	for _, run := range runs {
		middle.peakBytes = max(middle.peakBytes, run.peakBytes)
	}
	return middle
}

func (b *bench) runOnce(p *program) (usage, error) {
	out, err := os.Create(b.getPath(p.name + ".out"))
	if err != nil {
		return usage{}, err
	}
	defer out.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, p.command[0], p.command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.directory, out, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", p.name, err, &stderr)
	}
	state := cmd.ProcessState
	return usage{time.Since(start), state.UserTime() + state.SystemTime(), getPeakMemory(state)}, nil
}

// measurePrograms alternates the programs, so that system load affects them equally, and adds them to the table.
// The first program is simulate. A nil program is a peer that was not found.
func (b *bench) measurePrograms(workload string, runCount int, programs ...*program) error {
	programs = slices.DeleteFunc(programs, func(p *program) bool { return p == nil })
	for range runCount {
		for _, p := range programs {
			run, err := b.runOnce(p)
			if err != nil {
				return err
			}
			p.runs = append(p.runs, run)
		}
	}
	b.table.addResults(workload, programs)
	return nil
}
