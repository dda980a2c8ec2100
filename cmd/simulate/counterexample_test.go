package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/windowsim/windowsim/sim/scenario"
)

func TestSaveCounterexamplePreservesEditedFile(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "new")
	s, err := scenario.Load("../../scenarios/temperature.toml")
	if err != nil {
		t.Fatal(err)
	}
	save := func() string {
		path, err := saveCounterexample(directory, "fuzz", "../tests/My Worker.toml", s)
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	first := save()
	if filepath.Dir(first) != directory || !regexp.MustCompile(`^fuzz-my-worker-\w{8}\.toml$`).MatchString(filepath.Base(first)) {
		t.Errorf("expected fuzz-my-worker-HASH.toml in %s, got %s", directory, first)
	}
	if repeatedPath := save(); repeatedPath != first {
		t.Errorf("second save: expected %s, got %s", first, repeatedPath)
	}
	if err := os.WriteFile(first, []byte("edited"), 0o666); err != nil {
		t.Fatal(err)
	}
	second := save()
	if content, _ := os.ReadFile(first); second == first || string(content) != "edited" {
		t.Errorf("expected a new path and an unchanged file, got %s and %q", second, content)
	}
}
