package main

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"

	"github.com/windowsim/windowsim/cmd/simulate/internal/protocol"
)

// realEngine runs cases on Siddhi, or reads their results from a cache.
type realEngine struct {
	*protocol.Process
	cacheDirectory string
}

func newRealEngine(command, cacheDirectory string) *realEngine {
	return &realEngine{Process: protocol.StartProcess(command, 0), cacheDirectory: cacheDirectory}
}

// runCase ignores errors of the cache: a missing entry only costs time.
func (e *realEngine) runCase(c *testCase) (result runResult) {
	cachePath := filepath.Join(e.cacheDirectory, fmt.Sprintf("%x.json", sha256.Sum256([]byte(c.appText+c.formatTimeline()))))
	if e.cacheDirectory != "" {
		if data, err := os.ReadFile(cachePath); err == nil && json.Unmarshal(data, &result) == nil {
			return result
		}
	}
	result, err := runJob(e.Process, c.newJob())
	if e.cacheDirectory != "" && (err == nil || result.IsUnsupported) {
		data, _ := json.Marshal(result)
		_ = os.WriteFile(cachePath, data, 0o666)
	}
	return result
}
