package main

import (
	"archive/zip"
	"slices"
	"strings"
)

// jarPaths holds the values of -jar, and jarEntryNames the names of the files in those jars.
var jarPaths, jarEntryNames []string

func addJar(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	jarPaths = append(jarPaths, path)
	for _, file := range archive.File {
		jarEntryNames = append(jarEntryNames, file.Name)
	}
	return archive.Close()
}

// hasExtensionClass reports whether a jar passed with -jar contains the class with this simple name.
func hasExtensionClass(className string) bool {
	return slices.ContainsFunc(jarEntryNames, func(name string) bool { return strings.HasSuffix(name, "/"+className+".class") })
}
