// Package windowsim_test contains the tests that apply to the entire module.
package windowsim_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const modulePrefix = "github.com/windowsim/windowsim/"

// layerOrder lists every package, highest layer first. Non-test code may import only packages that are listed after its own.
var layerOrder = []string{
	"cmd/simulate",
	"cmd/simulate/internal/differential",
	"cmd/simulate/internal/update",
	"cmd/simulate/internal/scaffold",
	"cmd/simulate/internal/lint",
	"cmd/simulate/internal/replay",
	"cmd/simulate/internal/adapter",
	"cmd/simulate/internal/protocol",
	"cmd/simulate/internal/atomicfile",
	"conformance/bench",
	"conformance/adapters/siddhi",
	"conformance/simtest",
	"conformance/suite",
	"conformance/discovery",
	"conformance/discovery/internal/markdown",
	"conformance/report/page",
	"conformance/report",
	"conformance/explain",
	"conformance/property",
	"conformance/generate",
	"conformance",
	"sim",
	"sim/internal/operator",
	"sim/internal/scheduler",
	"sim/internal/store",
	"sim/trace",
	"sim/scenario",
	"sim/scenario/internal/tomltree",
	"sim/eventlog",
	"sim/input",
	"sim/semantics",
	"sim/invariant",
	"sim/plan",
	"sim/expr",
	"sim/expr/internal/datepattern",
	"sim/expr/internal/javaregex",
	"sim/expr/internal/javamath",
	"sim/expr/internal/javatext",
	"sim/query",
	"sim/instant",
	"sim/source",
	"window",
	"window/aggregate",
	"window/calendar",
	"window/deviation",
	"window/value",
	"window/rapidseed",
	"scenarios",
}

func TestImportsFollowLayerOrder(t *testing.T) {
	for _, violation := range findLayerViolations(t, os.DirFS("."), layerOrder) {
		t.Error(violation)
	}
}

func TestLayerViolationsAreDetected(t *testing.T) {
	newFile := func(importedPackage string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package p; import (%q; %q)", "fmt", modulePrefix+importedPackage)}
	}
	module := fstest.MapFS{
		"high/downward.go":        newFile("low"),
		"low/upward_windows.go":   newFile("high"),
		"low/upward_test.go":      newFile("high"),
		"low/testdata/fixture.go": newFile("high"),
		"unlisted/unlisted.go":    newFile("low"),
	}
	expected := []string{
		"low/upward_windows.go: expected imports of packages after low in layerOrder, got high",
		"unlisted: the package is missing from layerOrder",
		"deleted: layerOrder lists a package that does not exist",
	}
	if actual := findLayerViolations(t, module, []string{"high", "low", "deleted"}); !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

// findLayerViolations returns one message per upward import, unlisted package and stale entry of order.
func findLayerViolations(t *testing.T, module fs.FS, order []string) (violations []string) {
	t.Helper()
	packages := map[string]bool{}
	for _, filePath := range listSourceFiles(t, module) {
		directory := path.Dir(filePath)
		packages[directory] = true
		higherLayers := order[:slices.Index(order, directory)+1]
		for _, imported := range listModuleImports(t, module, filePath) {
			if slices.Contains(higherLayers, imported) {
				violations = append(violations, fmt.Sprintf("%s: expected imports of packages after %s in layerOrder, got %s", filePath, directory, imported))
			}
		}
	}
	for _, directory := range slices.Sorted(maps.Keys(packages)) {
		if !slices.Contains(order, directory) {
			violations = append(violations, directory+": the package is missing from layerOrder")
		}
	}
	for _, directory := range order {
		if !packages[directory] {
			violations = append(violations, directory+": layerOrder lists a package that does not exist")
		}
	}
	return violations
}

// listSourceFiles returns the non-test Go files for all platforms. It skips the directories that the go command ignores.
func listSourceFiles(t *testing.T, module fs.FS) (filePaths []string) {
	t.Helper()
	err := fs.WalkDir(module, ".", func(filePath string, entry fs.DirEntry, err error) error {
		if err != nil || filePath == "." {
			return err
		}
		switch name := entry.Name(); {
		case entry.IsDir() && (name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			filePaths = append(filePaths, filePath)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return filePaths
}

// listModuleImports returns the file's imports from this module, relative to the module root.
func listModuleImports(t *testing.T, module fs.FS, filePath string) (directories []string) {
	t.Helper()
	content, err := fs.ReadFile(module, filePath)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), filePath, content, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		if directory, isInModule := strings.CutPrefix(strings.Trim(spec.Path.Value, "\"`"), modulePrefix); isInModule {
			directories = append(directories, directory)
		}
	}
	return directories
}
