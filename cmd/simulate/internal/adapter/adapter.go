// Package adapter builds the embedded Siddhi adapter into the user's cache directory, and returns the command that starts it.
package adapter

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/conformance/adapters/siddhi"
	"github.com/windowsim/windowsim/sim/source"
)

// EngineName is the value of --engine that selects the adapter.
const EngineName = "siddhi"

// BuildCommand returns the adapter's command line, in POSIX shell syntax. If the cache has no build of the
// embedded source, it writes one line to log and builds it. jarPaths precede the adapter's jars on the class path.
func BuildCommand(ctx context.Context, jarPaths []string, log io.Writer) (string, error) {
	javaPath, err := findTool(ctx, javaRuntime)
	if err != nil {
		return "", err
	}
	directory, err := getBuildDirectory(siddhi.Source)
	if err != nil {
		return "", err
	}
	classPath := slices.Concat(jarPaths, []string{filepath.Join(directory, "classes"), filepath.Join(directory, "dependency", "*")})
	if i := slices.IndexFunc(classPath, func(path string) bool { return strings.ContainsRune(path, os.PathListSeparator) }); i >= 0 {
		return "", fmt.Errorf("%s: a path on Java's class path cannot contain %q", classPath[i], os.PathListSeparator)
	}
	if !isDirectory(directory) {
		if err := buildAdapter(ctx, directory, log); err != nil {
			return "", err
		}
	}
	// The client compiler alone warms up with far less CPU time, and the jobs are short.
	return shellquote.Join(javaPath, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-cp", strings.Join(classPath, string(os.PathListSeparator)), "Main"), nil
}

// getBuildDirectory returns a path in the user's cache directory that depends on the names and the content of the files in project.
func getBuildDirectory(project fs.FS) (string, error) {
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory for the Siddhi adapter: %w", err)
	}
	hash := sha256.New()
	err = fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(project, path)
		fmt.Fprintf(hash, "%s %d\n%s", path, len(content), content)
		return err
	})
	return filepath.Join(cacheDirectory, "windowsim", fmt.Sprintf("siddhi-%.8x", hash.Sum(nil))), err
}

// buildAdapter runs Maven in a temporary directory, and renames its output to directory, which is therefore absent or complete.
func buildAdapter(ctx context.Context, directory string, log io.Writer) error {
	if _, err := findTool(ctx, javaCompiler); err != nil {
		return err
	}
	mavenPath, err := findTool(ctx, maven)
	if err != nil {
		return err
	}
	projectDirectory, err := extractProject(filepath.Dir(directory))
	defer os.RemoveAll(projectDirectory)
	if err != nil {
		return fmt.Errorf("cannot write the Siddhi adapter to the cache directory: %w", err)
	}
	fmt.Fprintln(log, "building the Siddhi adapter in", source.EscapeUnprintable(directory))
	command := exec.CommandContext(ctx, mavenPath, "--batch-mode", "--quiet", "compiler:compile", "dependency:copy-dependencies")
	command.Dir = projectDirectory
	if output, err := command.CombinedOutput(); err != nil {
		// The prefix keeps a CI system from interpreting Maven's output as a workflow command.
		return fmt.Errorf("cannot build the Siddhi adapter: mvn: %w%s", err, strings.ReplaceAll("\n"+strings.TrimSpace(string(output)), "\n", "\n| "))
	}
	// The rename fails if a concurrent build has finished first, whose output is equivalent.
	if err := os.Rename(filepath.Join(projectDirectory, "target"), directory); err != nil && !isDirectory(directory) {
		return fmt.Errorf("cannot store the Siddhi adapter: %w", err)
	}
	return nil
}

// extractProject copies the embedded source to a new directory in parentDirectory.
func extractProject(parentDirectory string) (projectDirectory string, err error) {
	if err := os.MkdirAll(parentDirectory, 0o777); err != nil {
		return "", err
	}
	if projectDirectory, err = os.MkdirTemp(parentDirectory, "build-"); err != nil {
		return "", err
	}
	return projectDirectory, os.CopyFS(projectDirectory, siddhi.Source)
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
