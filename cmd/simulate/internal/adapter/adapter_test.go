//go:build unix

package adapter

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/windowsim/windowsim/conformance/adapters/siddhi"
)

const (
	fakeJava     = `echo 'openjdk version "25.0.1" 2025-10-21' >&2`
	fakeCompiler = `echo javac 25.0.1`
	fakeMaven    = `if [ "$1" = -version ]; then echo Apache Maven 3.10.0; else [ -f pom.xml ] && /bin/mkdir -p target/classes; fi`
)

// installFakeTools replaces PATH with a directory of shell scripts, and selects an empty cache directory.
func installFakeTools(t *testing.T, scriptsByName map[string]string) (toolDirectory string) {
	t.Helper()
	toolDirectory = t.TempDir()
	for name, script := range scriptsByName {
		if err := os.WriteFile(filepath.Join(toolDirectory, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", toolDirectory)
	t.Setenv("JAVA_HOME", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	return toolDirectory
}

func TestErrorNamesTheUnusableTool(t *testing.T) {
	failingMaven := `if [ "$1" = -version ]; then echo Apache Maven 4.0.0; else echo no network; exit 1; fi`
	for expected, scripts := range map[string]map[string]string{
		"needs Java 25 or later, but java is not in PATH":   {},
		"java is version 1.8":                               {"java": `echo 'java version "1.8.0_392"'`},
		`java -version printed "no runtime"`:                {"java": `echo no runtime; exit 1`},
		"needs JDK 25 or later, but javac is not in PATH":   {"java": fakeJava},
		"needs Maven 3.10 or later, but mvn is not in PATH": {"java": fakeJava, "javac": fakeCompiler},
		"mvn is version 3.9":                                {"java": fakeJava, "javac": fakeCompiler, "mvn": `echo Apache Maven 3.9.11`},
		"mvn: exit status 1\n| no network":                  {"java": fakeJava, "javac": fakeCompiler, "mvn": failingMaven},
	} {
		installFakeTools(t, scripts)
		if _, err := BuildCommand(t.Context(), nil, io.Discard); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected an error with %q, got %v", expected, err)
		}
		directory, _ := getBuildDirectory(siddhi.Source)
		if entries, _ := os.ReadDir(filepath.Dir(directory)); len(entries) > 0 {
			t.Errorf("%s: expected an empty cache, got %v", expected, entries)
		}
	}
}

func TestConcurrentBuildsShareOneDirectory(t *testing.T) {
	toolDirectory := installFakeTools(t, map[string]string{"java": fakeJava, "javac": fakeCompiler, "mvn": fakeMaven})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := BuildCommand(t.Context(), nil, io.Discard); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	directory, _ := getBuildDirectory(siddhi.Source)
	if entries, _ := os.ReadDir(filepath.Dir(directory)); len(entries) != 1 {
		t.Errorf("expected one build in the cache, got %v", entries)
	}
	if err := os.Remove(filepath.Join(toolDirectory, "mvn")); err != nil {
		t.Fatal(err)
	}
	command, err := BuildCommand(t.Context(), []string{"own.jar"}, io.Discard)
	if expected := "own.jar:" + filepath.Join(directory, "classes"); err != nil || !strings.Contains(command, expected) {
		t.Errorf("expected a cached command with %q, got %q, %v", expected, command, err)
	}
}

func TestBuildDirectoryDependsOnContent(t *testing.T) {
	installFakeTools(t, nil)
	first, _ := getBuildDirectory(fstest.MapFS{"src/Main.java": {Data: []byte("a")}})
	second, _ := getBuildDirectory(fstest.MapFS{"src/Main.java": {Data: []byte("b")}})
	if first == second {
		t.Errorf("expected two directories, got %q twice", first)
	}
}
