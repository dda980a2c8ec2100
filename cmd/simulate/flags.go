package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/windowsim/windowsim/conformance/property"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/semantics"
)

// timeout is a time.Duration in the duration syntax of scenario files.
type timeout time.Duration

func (t *timeout) UnmarshalText(text []byte) error {
	ms, err := instant.ParseDuration(string(text))
	if err != nil {
		return err
	}
	if ms <= 0 {
		return fmt.Errorf("expected a positive duration, got %q", text)
	}
	*t = timeout(time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond)
	return nil
}

// semanticsFlags is embedded by the commands that run a worker on the core.
type semanticsFlags struct {
	Semantics semantics.Mode `placeholder:"documented|siddhi" help:"Run only what the manuals promise, or only what Siddhi 5.1.30 does. A scenario's semantics key takes precedence."`
}

// limitFlags is embedded by the commands that run a scenario.
type limitFlags struct {
	MaxEvents positiveInteger `placeholder:"N" help:"The maximum number of events that one scenario may send and generate (default: ${max_events})."`
}

// positiveInteger is 0 only if the flag is omitted.
type positiveInteger int64

func (n *positiveInteger) UnmarshalText(text []byte) error {
	limit, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || limit < 1 {
		return fmt.Errorf("expected a positive integer, got %q", text)
	}
	*n = positiveInteger(limit)
	return nil
}

// searchFlags is embedded by the commands that generate timelines.
type searchFlags struct {
	Seed   uint64          `default:"1" placeholder:"N" help:"The random seed for timelines. The same seed produces the same output (default: ${default})."`
	Checks positiveInteger `placeholder:"N" help:"The number of timelines to generate (default: 1000 for a file, 100 for most built-in properties)."`
}

func (f searchFlags) getPropertyOptions() property.Options {
	return property.Options{Seed: f.Seed, Checks: int(f.Checks)}
}

// shard selects a subset of the files. number is 1-based, and the zero value selects all files.
type shard struct{ number, count int }

func (s *shard) UnmarshalText(text []byte) error {
	number, count, _ := strings.Cut(string(text), "/")
	var numberErr, countErr error
	s.number, numberErr = strconv.Atoi(number)
	s.count, countErr = strconv.Atoi(count)
	if numberErr != nil || countErr != nil || s.number < 1 || s.number > s.count {
		return fmt.Errorf("expected I/N with I from 1 to N, such as 2/4, got %q", text)
	}
	return nil
}

// selectFiles assigns files round-robin, which distributes a directory of slow files over all shards.
func (s shard) selectFiles(files []scenarioInputs) []scenarioInputs {
	if s.count == 0 {
		return files
	}
	var selected []scenarioInputs
	for i, file := range files {
		if i%s.count == s.number-1 {
			selected = append(selected, file)
		}
	}
	return selected
}
