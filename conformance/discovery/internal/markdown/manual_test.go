package markdown_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/discovery/internal/markdown"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

var tomlBlockPattern = regexp.MustCompile("(?ms)^```toml\r?\n(.*?)^```")

// TestManual runs every behaviour table and every complete scenario in the README, docs and docs/reference.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../../../docs/*.md")
	referencePages, _ := filepath.Glob("../../../../docs/reference/*.md")
	pages = append(pages, referencePages...)
	exampleCount := 0
	checkExample := func(pos source.Pos, s *scenario.Scenario, err error) {
		exampleCount++
		if err != nil {
			t.Errorf("%s: %s", pos, source.FormatError(err))
		} else if v := conformance.Check(t.Context(), conformance.Core{}, s, conformance.Options{}); v.Outcome != conformance.Passed {
			t.Errorf("%s: expected the example %q to pass, got a failure (%v); simulate run prints the details", pos, s.Name, v.Err)
		}
	}
	for _, path := range append(pages, "../../../../README.md") {
		page, err := source.ReadFile(path, source.MaxFileSize)
		if err != nil {
			t.Fatal(err)
		}
		for s, err := range markdown.Read(page) {
			checkExample(page.GetPosition(0), s, err)
		}
		for _, match := range tomlBlockPattern.FindAllStringSubmatchIndex(page.Text, -1) {
			if text := page.Text[match[2]:match[3]]; strings.Contains(text, "app =") && strings.Contains(text, "timeline") {
				s, err := scenario.Read(source.NewFile(path, text), scenario.Options{})
				checkExample(page.GetPosition(match[0]), s, err)
			}
		}
	}
	if exampleCount == 0 {
		t.Error("the manual has no example")
	}
}
