package adapter

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tool is a program that builds or runs the adapter.
type tool struct {
	productName, executableName, minVersion string
	// versionPattern captures the version in the output of -version.
	versionPattern string
	isInJavaHome   bool
}

var (
	javaRuntime  = tool{"Java", "java", "25", `version "(\d+(?:\.\d+)?)`, true}
	javaCompiler = tool{"JDK", "javac", "25", `javac (\d+(?:\.\d+)?)`, true}
	maven        = tool{"Maven", "mvn", "3.10", `Apache Maven (\d+\.\d+)`, false}
)

// findTool returns the path of t, after checking its version. Like Maven, it prefers JAVA_HOME to PATH.
func findTool(ctx context.Context, t tool) (string, error) {
	requirement := fmt.Sprintf("--engine %s needs %s %s or later", EngineName, t.productName, t.minVersion)
	name, location := t.executableName, "PATH"
	if javaHome := os.Getenv("JAVA_HOME"); t.isInJavaHome && javaHome != "" {
		name, location = filepath.Join(javaHome, "bin", name), "JAVA_HOME ("+javaHome+")"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s, but %s is not in %s", requirement, t.executableName, location)
	}
	output, _ := exec.CommandContext(ctx, path, "-version").CombinedOutput() // a program that fails prints no version
	match := regexp.MustCompile(t.versionPattern).FindSubmatch(output)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case match == nil:
		return "", fmt.Errorf("%s, but %s -version printed %.200q", requirement, path, strings.TrimSpace(string(output)))
	case slices.Compare(parseVersion(string(match[1])), parseVersion(t.minVersion)) < 0:
		return "", fmt.Errorf("%s, but %s is version %s", requirement, path, match[1])
	}
	return path, nil
}

func parseVersion(text string) (numbers []int) {
	for part := range strings.SplitSeq(text, ".") {
		number, _ := strconv.Atoi(part) // versionPattern matches only digits
		numbers = append(numbers, number)
	}
	return numbers
}
