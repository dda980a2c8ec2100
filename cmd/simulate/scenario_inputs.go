package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/conformance/discovery"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// scenarioInputs is a scenario file or a page, with the files that it refers to.
type scenarioInputs struct {
	discovery.File
	isLoaded   bool
	name       string // of the loaded scenario
	references []fileReference
	// pipedText is the content of a pipe, which can be read only once.
	pipedText *source.File
}

type fileReference struct {
	description, path string
	// isGuess marks a token from a scenario that does not load, on a line with no key for a file.
	isGuess bool
}

// findInputs lists the files in paths. It collects their references only if needsReferences is set.
func findInputs(ctx context.Context, paths []string, maxEvents positiveInteger, needsReferences bool) (inputs []scenarioInputs) {
	collect := func(file discovery.File) scenarioInputs {
		in := scenarioInputs{File: file}
		if needsReferences && file.Err == nil && !file.IsPage() {
			in.collectReferences(int64(maxEvents))
		}
		return in
	}
	for in := range mapInParallel(ctx, runtime.GOMAXPROCS(0), discovery.FindFiles(paths), collect) {
		inputs = append(inputs, in)
	}
	return inputs
}

func (in *scenarioInputs) collectReferences(maxEvents int64) {
	text, err := source.ReadFile(in.Path, source.MaxFileSize)
	if isSpecialFile(in.Path) {
		in.pipedText, in.Err = text, err
	}
	if err != nil {
		return
	}
	addReference := func(role, path string) {
		in.references = append(in.references, fileReference{description: fmt.Sprintf("the %s %s of %s", role, path, in.Path), path: path})
	}
	readWorker := func(path string, limit int) (*source.File, error) {
		addReference("worker", path)
		if isSpecialFile(path) {
			return nil, errors.ErrUnsupported // reading a pipe here would leave it empty for the run
		}
		return source.ReadFile(path, limit)
	}
	s, err := scenario.Read(text, scenario.Options{ReadFile: readWorker, NoAssertions: true, MaxEvents: maxEvents})
	if err != nil {
		in.scanReferences(text)
		return
	}
	in.isLoaded, in.name = true, strings.Clone(s.Name)
	for _, log := range s.Inputs {
		addReference("log", log.Path)
	}
}

var (
	// pathToken matches a basic string, a literal string, or a word outside quotes.
	pathToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'“”‘’,=\[\]{}]+`)
	fileKey   = regexp.MustCompile(`^[^#]*file["']?\s*=`)
)

// scanReferences treats every token that names an existing file as a reference. It is for a scenario
// that does not load, whose syntax or keys may be wrong, so it depends on neither.
func (in *scenarioInputs) scanReferences(text *source.File) {
	existsByPath := map[string]bool{}
	for line := range strings.Lines(text.Text) {
		for _, token := range pathToken.FindAllString(line, -1) {
			path, err := strconv.Unquote(token)
			if err != nil {
				path = strings.Trim(token, `"'`)
			}
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(in.Path), filepath.FromSlash(path))
			}
			if _, isChecked := existsByPath[path]; isChecked && !existsByPath[path] {
				continue
			}
			if existsByPath[path] = pathExists(path); existsByPath[path] {
				description := fmt.Sprintf("%s is named in %s, which does not load", path, in.Path)
				in.references = append(in.references, fileReference{description, strings.Clone(path), !fileKey.MatchString(line)})
			}
		}
	}
}

// loadScenarios is [discovery.File.IterateScenarios], also for a pipe that has already been read.
func (in *scenarioInputs) loadScenarios(options scenario.Options) iter.Seq2[*scenario.Scenario, error] {
	if in.pipedText == nil {
		return in.IterateScenarios(options)
	}
	return func(yield func(*scenario.Scenario, error) bool) { yield(scenario.Read(in.pipedText, options)) }
}

// checkScenarios checks each scenario file or page, and its references.
func (g *outputGuard) checkScenarios(inputs []scenarioInputs) error {
	for _, in := range inputs {
		if err := g.checkInput("the scenario file "+in.Path, in.Path); err != nil {
			return err
		}
		for _, reference := range in.references {
			if err := g.checkInput(reference.description, reference.path); err != nil {
				return err
			}
		}
	}
	return nil
}

func isSpecialFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
