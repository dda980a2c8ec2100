package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repositoryRoot = "../.."

var (
	// codeBlockPattern captures the file name that ends the preceding paragraph, if any, the language and the content.
	codeBlockPattern  = regexp.MustCompile("(?ms)(?:`([^`\\s]+)`:\n\n)?^```(\\w+)\n(.*?)^```")
	workflowPattern   = regexp.MustCompile(`(?m)- run: (simulate .*)$`)
	linkPattern       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	headingPattern    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchorPunctuation = regexp.MustCompile(`[^\w -]`)
)

// readPage returns the content of the Markdown file at path, with LF line endings.
func readPage(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// writePageFile writes content to path and creates its parent directories.
func writePageFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// applyPageDiff applies diff, which is one removed line followed by one added line, to the file at path.
func applyPageDiff(t *testing.T, path, diff string) {
	t.Helper()
	removed, added, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(diff), "-"), "\n+")
	content := readPage(t, path)
	if !strings.Contains(content, removed) {
		t.Fatalf("%s does not contain the removed line %q", path, removed)
	}
	writePageFile(t, path, strings.Replace(content, removed, added, 1))
}

// runPageCommand runs commandLine in directory and returns its output.
// The exit status must be 1 if the output reports a failed scenario, and 0 otherwise.
func runPageCommand(t *testing.T, directory, commandLine string) string {
	t.Helper()
	if name, ok := strings.CutPrefix(commandLine, "mkdir "); ok {
		if err := os.Mkdir(filepath.Join(directory, name), 0o700); err != nil {
			t.Fatal(err)
		}
		return ""
	}
	arguments := strings.Fields(commandLine)
	command := exec.CommandContext(t.Context(), arguments[0], arguments[1:]...)
	command.Dir, command.Env = directory, append(os.Environ(), "GITHUB_ACTIONS=")
	output, err := command.CombinedOutput()
	expectedStatus := 0
	if strings.HasPrefix(string(output), "FAIL") {
		expectedStatus = 1
	}
	if status := command.ProcessState.ExitCode(); status != expectedStatus {
		t.Errorf("%s: expected exit status %d, got %d (%v)\n%s", commandLine, expectedStatus, status, err, output)
	}
	return string(output)
}

// executePage processes the code blocks of a page in order, in directory. It saves each block that follows a file name,
// applies diffs, compares the output of console commands with the page, and runs the simulate steps of workflows.
func executePage(t *testing.T, pagePath, directory string) {
	t.Helper()
	commandCount := 0
	for _, match := range codeBlockPattern.FindAllStringSubmatch(readPage(t, filepath.Join(repositoryRoot, pagePath)), -1) {
		fileName, language, content := match[1], match[2], match[3]
		switch {
		case language == "console":
			for _, example := range strings.Split("\n"+content, "\n$ ")[1:] {
				commandCount++
				commandLine, expected, _ := strings.Cut(example, "\n")
				if actual := runPageCommand(t, directory, commandLine); strings.TrimSpace(actual) != strings.TrimSpace(expected) {
					t.Errorf("%s: %s: expected\n%s\ngot\n%s", pagePath, commandLine, expected, actual)
				}
			}
		case language == "diff":
			applyPageDiff(t, filepath.Join(directory, fileName), content)
		case language == "yaml":
			steps := workflowPattern.FindAllStringSubmatch(content, -1)
			if len(steps) == 0 {
				t.Errorf("%s: expected a simulate step in the workflow, got none", pagePath)
			}
			for _, step := range steps {
				if output := runPageCommand(t, directory, step[1]); strings.HasPrefix(output, "FAIL") {
					t.Errorf("%s: the workflow step %q failed:\n%s", pagePath, step[1], output)
				}
			}
		case fileName != "":
			writePageFile(t, filepath.Join(directory, fileName), content)
		}
	}
	if commandCount == 0 {
		t.Errorf("%s: expected a console command, got none", pagePath)
	}
}

func TestReadmeCommands(t *testing.T) {
	directory := t.TempDir()
	if err := os.CopyFS(filepath.Join(directory, "scenarios"), os.DirFS(filepath.Join(repositoryRoot, "scenarios"))); err != nil {
		t.Fatal(err)
	}
	executePage(t, "README.md", directory)
}

func TestTutorialCommands(t *testing.T) {
	executePage(t, "docs/tutorial.md", t.TempDir())
}

func TestProductionGuideCommands(t *testing.T) {
	executePage(t, "docs/production.md", t.TempDir())
}

// listAnchors returns the anchors that GitHub generates for the headings of page.
func listAnchors(page string) (anchors []string) {
	for _, match := range headingPattern.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(anchorPunctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

// TestManualLinksResolve checks the file and the anchor of every relative link in the top-level pages and in docs.
func TestManualLinksResolve(t *testing.T) {
	pagePaths, _ := filepath.Glob(filepath.Join(repositoryRoot, "*.md"))
	err := filepath.WalkDir(filepath.Join(repositoryRoot, "docs"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pagePaths = append(pagePaths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, pagePath := range pagePaths {
		for _, match := range linkPattern.FindAllStringSubmatch(readPage(t, pagePath), -1) {
			targetPath, anchor := pagePath, match[2]
			if match[1] != "" {
				targetPath = filepath.Join(filepath.Dir(pagePath), match[1])
			}
			if _, err := os.Stat(targetPath); err != nil {
				t.Errorf("%s: %v", pagePath, err)
			} else if anchor != "" && !slices.Contains(listAnchors(readPage(t, targetPath)), anchor) {
				t.Errorf("%s: %s has no heading with the anchor %q", pagePath, targetPath, anchor)
			}
		}
	}
}
