// Package atomicfile replaces files atomically: after a crash, a path has either its old or its new content.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// File buffers content in a temporary file. The destination path is unchanged until Commit.
type File struct {
	temporary *os.File
	path      string
}

// CreateFile starts writing to path. It preserves the mode of an existing file, and follows symbolic links.
func CreateFile(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	existing, err := os.Stat(path)
	exists := err == nil
	if exists {
		if mode = existing.Mode(); !mode.IsRegular() {
			return nil, newWriteError(path, errors.New("not a regular file"))
		}
	}
	// The temporary file is in the destination directory, because a rename is atomic only within one file system.
	name := filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp")
	temporary, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return nil, newWriteError(path, err)
	}
	f := &File{temporary: temporary, path: path}
	if exists {
		if err := temporary.Chmod(mode); err != nil { // the umask may have cleared bits
			f.Abort()
			return nil, newWriteError(path, err)
		}
	}
	return f, nil
}

// WriteFile writes data to path with [CreateFile] and [File.Commit].
func WriteFile(path string, data []byte) error {
	f, err := CreateFile(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.temporary.Write(data)
	return n, newWriteError(f.path, err)
}

// Commit renames the temporary file to the destination path. On error, the destination is unchanged.
func (f *File) Commit() error { return CommitAll([]*File{f}) }

// CommitAll commits related files. It syncs all of them before the first rename, because a
// full disk may be reported only by the sync. An error aborts the files that are not yet renamed.
func CommitAll(files []*File) error {
	for _, stage := range []func(*File) error{(*File).syncAndClose, (*File).renameToPath} {
		for _, f := range files {
			if err := stage(f); err != nil {
				for _, f := range files {
					f.Abort()
				}
				return newWriteError(f.path, err)
			}
		}
	}
	return nil
}

func (f *File) syncAndClose() error { return cmp.Or(f.temporary.Sync(), f.temporary.Close()) }
func (f *File) renameToPath() error { return os.Rename(f.temporary.Name(), f.path) }

// Abort removes the temporary file. It is a no-op after Commit, so it can be deferred.
func (f *File) Abort() {
	f.temporary.Close()
	os.Remove(f.temporary.Name())
}

// newWriteError replaces the temporary path in err with the destination path.
func newWriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
