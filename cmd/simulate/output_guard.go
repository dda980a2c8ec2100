package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/windowsim/windowsim/sim/source"
)

// outputGuard rejects a command line whose output file is also an input or another output.
// Every command with an output flag adds its outputs and then checks its inputs, before it writes anything.
type outputGuard struct{ outputs []outputFile }

type outputFile struct {
	flag, path string
	identity   fileIdentity
}

// addOutput registers the path that flag writes. It ignores an empty path, and one
// that cannot be replaced: an existing directory, pipe or device.
func (g *outputGuard) addOutput(flag, path string) error {
	identity := identifyFile(path)
	if path == "" || !identity.isReplaceable() {
		return nil
	}
	if other := g.findOutput(identity); other != nil {
		return fmt.Errorf("%s and %s would write the same file (%s and %s); choose a different path for one of them",
			other.flag, flag, source.EscapeUnprintable(other.path), source.EscapeUnprintable(path))
	}
	g.outputs = append(g.outputs, outputFile{flag, path, identity})
	return nil
}

// checkInput returns an error if path is an output. Description names the input in that error.
func (g *outputGuard) checkInput(description, path string) error {
	if path == "" || len(g.outputs) == 0 {
		return nil
	}
	return g.checkIdentity(description, identifyFile(path))
}

func (g *outputGuard) checkIdentity(description string, identity fileIdentity) error {
	output := g.findOutput(identity)
	if output == nil {
		return nil
	}
	return fmt.Errorf("%s would overwrite %s, which is also an input: %s",
		output.flag, source.EscapeUnprintable(output.path), source.EscapeUnprintable(description))
}

// checkEngine checks the executable of an --engine command, and each argument that is an existing file.
func (g *outputGuard) checkEngine(command string) error {
	words, _ := shellquote.Split(command) // starting the engine reports a syntax error
	for index, path := range words {
		if index == 0 {
			path, _ = exec.LookPath(path)
		}
		if !pathExists(path) {
			continue
		}
		if err := g.checkInput(path+" in the --engine command", path); err != nil {
			return err
		}
	}
	return nil
}

func (g *outputGuard) findOutput(identity fileIdentity) *outputFile {
	for index := range g.outputs {
		if output := &g.outputs[index]; output.identity.missingPath == identity.missingPath && os.SameFile(output.identity.info, identity.info) {
			return output
		}
	}
	return nil
}

// fileIdentity is the same for every hard link, symbolic link and spelling of one file.
type fileIdentity struct {
	// info describes the file or, if it does not exist, its nearest existing ancestor.
	info fs.FileInfo
	// missingPath is the path relative to that ancestor, and empty for an existing file.
	missingPath string
}

func identifyFile(path string) fileIdentity {
	if info, err := os.Stat(path); err == nil {
		return fileIdentity{info: info}
	}
	if cleanPath := filepath.Clean(path); cleanPath != path {
		return identifyFile(cleanPath)
	}
	directory := filepath.Dir(path)
	if directory == path {
		return fileIdentity{missingPath: path}
	}
	parent := identifyFile(directory)
	return fileIdentity{parent.info, filepath.Join(parent.missingPath, filepath.Base(path))}
}

func (i fileIdentity) isReplaceable() bool { return i.missingPath != "" || i.info.Mode().IsRegular() }
