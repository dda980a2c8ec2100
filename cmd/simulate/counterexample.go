package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/cmd/simulate/internal/atomicfile"
	"github.com/windowsim/windowsim/sim/scenario"
)

// saveCounterexample writes counterexample into directory, creating it if necessary, and returns the file's path.
// The file name derives from commandName and origin: a scenario path, a property or a finding. A file with different content is never overwritten.
func saveCounterexample(directory, commandName, origin string, counterexample *scenario.Scenario) (path string, err error) {
	var text bytes.Buffer
	if err := scenario.Write(&text, counterexample); err != nil {
		return "", err
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return "", err
	}
	// The content hash in the name maps the same failure to the same file, regardless of other files.
	hash := fnv.New64a()
	hash.Write(text.Bytes())
	name := fmt.Sprintf("%s-%08x", buildFileStem(commandName, origin), uint32(hash.Sum64()))
	for copyNumber := 1; ; copyNumber++ {
		path = filepath.Join(directory, name+".toml")
		if copyNumber > 1 {
			path = filepath.Join(directory, fmt.Sprintf("%s-%d.toml", name, copyNumber))
		}
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, atomicfile.WriteFile(path, text.Bytes())
		case err != nil:
			return "", err
		case info.Mode().IsRegular() && info.Size() == int64(text.Len()):
			if existing, err := os.ReadFile(path); err == nil && bytes.Equal(existing, text.Bytes()) {
				return path, nil
			}
		}
	}
}

// maxStemRunes keeps a file name within file system limits, even with 4-byte runes.
const maxStemRunes = 48

func buildFileStem(commandName, origin string) string {
	if extension := filepath.Ext(origin); extension != "" {
		origin = strings.TrimSuffix(filepath.Base(origin), extension)
	}
	words := strings.FieldsFunc(strings.ToLower(origin), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return fmt.Sprintf("%.*s", maxStemRunes, strings.Join(append([]string{commandName}, words...), "-"))
}
