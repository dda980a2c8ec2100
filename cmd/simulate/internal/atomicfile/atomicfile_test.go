package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// listContents lists directory as name=content pairs, with "temporary" for a temporary file.
func listContents(t *testing.T, directory string) string {
	t.Helper()
	entries, err := os.ReadDir(directory)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(directory, entry.Name()))
		if strings.HasSuffix(entry.Name(), ".tmp") {
			found = append(found, "temporary")
		} else {
			found = append(found, entry.Name()+"="+string(data))
		}
	}
	return strings.Join(found, " ")
}

func createUncommittedFile(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := CreateFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := f.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOnlyCommitChangesDestination(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "a")
	assertContents := func(expected string, err error) {
		t.Helper()
		if got := listContents(t, directory); got != expected || err != nil {
			t.Fatalf("expected %q, got %q and %v", expected, got, err)
		}
	}
	assertContents("a=old", WriteFile(path, []byte("old")))
	f := createUncommittedFile(t, path, "dropped")
	assertContents("temporary a=old", nil)
	f.Abort()
	assertContents("a=old", nil)
	f = createUncommittedFile(t, path, "new")
	assertContents("a=new", f.Commit())
	f.Abort()
	assertContents("a=new", nil)
}

func TestCommitAllAbortsOnError(t *testing.T) {
	directory := t.TempDir()
	good, bad := createUncommittedFile(t, filepath.Join(directory, "good"), "x"), createUncommittedFile(t, filepath.Join(directory, "bad"), "y")
	bad.temporary.Close()
	if err := CommitAll([]*File{good, bad}); err == nil || !strings.Contains(err.Error(), bad.path) {
		t.Errorf("expected an error that contains the path, got %v", err)
	}
	if got := listContents(t, directory); got != "" {
		t.Errorf("expected an empty directory, got %q", got)
	}
}

func TestCreateFileRejectsDirectory(t *testing.T) {
	if _, err := CreateFile(t.TempDir()); err == nil {
		t.Error("expected an error for a directory, got nil")
	}
}
