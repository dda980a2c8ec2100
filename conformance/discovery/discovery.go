// Package discovery converts paths to scenarios: it searches directories, and reads scenario files and Markdown pages.
//
// Its API is not stable.
package discovery

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/conformance/discovery/internal/markdown"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// File is a scenario file or a Markdown page, or else a path that caused an error.
type File struct {
	Path string
	// Named is set if the file itself was an argument, and not a directory that contains it.
	Named bool
	// Label is the path relative to the directory argument, or else the file's name, without the extension.
	Label string
	Err   error
}

// IsPage reports whether the file is read as Markdown. Any other is read as TOML.
func (f File) IsPage() bool { return hasExtension(f.Path, ".md", ".markdown", ".mdx") }

// IterateScenarios yields a file's one scenario, or those of a page's tables.
func (f File) IterateScenarios(options scenario.Options) iter.Seq2[*scenario.Scenario, error] {
	return func(yield func(*scenario.Scenario, error) bool) {
		if f.Err != nil {
			yield(nil, f.Err)
			return
		}
		file, err := source.ReadFile(f.Path, source.MaxFileSize)
		if _, ok := errors.AsType[*fs.PathError](err); ok {
			err = newPathError(f.Path, err)
		}
		switch {
		case err != nil:
			yield(nil, err)
		case hasExtension(f.Path, ".sql", ".siddhi"):
			yield(nil, source.Errorf(file.GetPosition(0), "expected a scenario file, got a worker").
				WithFix("simulate init writes a scenario for it"))
		case !f.IsPage():
			yield(scenario.Read(file, options))
		default:
			found := false
			markdown.Read(file)(func(s *scenario.Scenario, err error) bool {
				found = true
				return yield(s, err)
			})
			if !found && f.Named {
				yield(nil, newNoScenarioError(f.Path, `no table in it has the columns "Input to …" and "Output at …"`))
			}
		}
	}
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// FindFiles lists each file once: the paths in the order given, and the contents of a directory sorted by name.
func FindFiles(paths []string) []File {
	var files []File
	for _, path := range paths {
		path = escapePath(path)
		info, err := os.Stat(path)
		switch {
		case err != nil:
			files = append(files, File{Path: path, Err: newPathError(path, err)})
		case info.IsDir():
			directoryFiles := listFiles(path, []fs.FileInfo{info})
			if len(directoryFiles) == 0 {
				directoryFiles = []File{{Path: path, Err: newNoScenarioError(path, "it contains no .toml file and no Markdown page")}}
			}
			for _, file := range directoryFiles {
				relativePath, _ := filepath.Rel(path, file.Path)
				file.Label = formatLabel(relativePath)
				files = append(files, file)
			}
		default:
			files = append(files, File{Path: path, Named: true, Label: formatLabel(filepath.Base(path))})
		}
	}
	seen := make(map[string]bool, len(files))
	return slices.DeleteFunc(files, func(f File) bool {
		path := filepath.Clean(f.Path)
		isDuplicate := seen[path]
		seen[path] = true
		return isDuplicate
	})
}

func formatLabel(path string) string {
	return filepath.ToSlash(strings.TrimSuffix(path, filepath.Ext(path)))
}

// escapePath prefixes a path that would be parsed as a flag or, at the start of a line, as a CI workflow command.
func escapePath(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(strings.TrimSpace(path), "::") {
		return "./" + path
	}
	return path
}

// listFiles skips hidden names. It follows symbolic links, except those to one of ancestors.
func listFiles(directory string, ancestors []fs.FileInfo) []File {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return []File{{Path: directory, Err: newPathError(directory, err)}}
	}
	var files []File
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := File{Path: escapePath(filepath.Join(directory, entry.Name()))}
		isCandidate := file.IsPage() || hasExtension(file.Path, ".toml")
		if !entry.Type().IsRegular() {
			info, err := os.Stat(file.Path)
			if err != nil {
				file.Err = newPathError(file.Path, err)
			} else if !info.Mode().IsRegular() {
				isCandidate = false
				if info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
					files = append(files, listFiles(file.Path, append(ancestors, info))...)
				}
			}
		}
		if isCandidate {
			files = append(files, file)
		}
	}
	return files
}

// newPathError returns an error that starts with path, as other errors do, instead of the name of the system call.
func newPathError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", source.EscapeUnprintable(path), err)
}

func newNoScenarioError(path, reason string) error {
	return fmt.Errorf("%s: no scenario found: %s", source.EscapeUnprintable(path), reason)
}
