package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/sim/source"
)

func TestFormatError(t *testing.T) {
	file := source.NewFile("a.toml", "one\r\n\tzwölf \x1b[2J x\r\n")
	err := source.Errorf(file.GetPosition(strings.Index(file.Text, "x\r")), "unknown key %s", "timelien").
		WithSuggestion("timelien", []string{"time", "timeline"}).WithFix("first\nsecond")
	expected := `a.toml:2:13: unknown key timelien; did you mean timeline?
  |  zwölf \x1b[2J x
  |                ^
  first
  second
plain
  ::error::text`
	if got := source.FormatError(errors.Join(err, errors.New("plain\n::error::text"))); got != expected {
		t.Errorf("expected\n%s\ngot\n%s", expected, got)
	}
}

func TestFormatErrorTruncatesLongLine(t *testing.T) {
	file := source.NewFile("a", strings.Repeat("é", 100_000))
	got := source.FormatError(source.Errorf(file.GetPosition(100_000), "here"))
	if len(got) > 400 || !strings.HasPrefix(got, "a:1:50001: here\n  | …éé") {
		t.Errorf("expected a truncated snippet of at most 400 bytes, got %d bytes: %.80s", len(got), got)
	}
}

func TestFindNearestName(t *testing.T) {
	knownNames := []string{"Sales", "Takings", "tolerance", "k"}
	for name, expected := range map[string]string{"SALES": "Sales", "Takigns": "Takings", "tolerate": "tolerance", "Other": "", "x": "", "K": "k"} {
		if got, _ := source.FindNearestName(name, knownNames); got != expected {
			t.Errorf("FindNearestName(%q): expected %q, got %q", name, expected, got)
		}
	}
}

func TestFormatCount(t *testing.T) {
	got := source.FormatCount(0, "row") + ", " + source.FormatCount(1, "mismatch") + ", " + source.FormatCount(2, "mismatch")
	if expected := "0 rows, 1 mismatch, 2 mismatches"; got != expected {
		t.Errorf("expected %q, got %q", expected, got)
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	for _, content := range []string{"é", "\uFEFFé", "\xff\xfe\xe9\x00"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if file, err := source.ReadFile(path, len(content)); err != nil || file.Text != "é" {
			t.Errorf("%q: expected é, got %v, %v", content, file, err)
		}
		if _, err := source.ReadFile(path, len(content)-1); err == nil || !strings.Contains(err.Error(), "limit of") {
			t.Errorf("%q: expected a size limit error, got %v", content, err)
		}
	}
}
