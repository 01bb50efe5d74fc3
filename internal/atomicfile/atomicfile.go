// Package atomicfile replaces files so that a kill, a power cut or a full disk
// leaves either the old contents or the new ones.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Target is a file that could be written when it was checked. Its methods
// describe the file as it was then. It is immutable.
type Target struct {
	path string
	old  fs.FileInfo // nil if there was no file
	// shared says that the process has the file open as descriptor. Opening it
	// again would write over what goes through that, and replacing it would lose it.
	shared     bool
	descriptor int
}

// Check makes sure that name can be written, and leaves no trace.
func Check(name string) (*Target, error) {
	t := &Target{path: name}
	t.old, _ = os.Stat(name) // opening it reports any error that matters
	if t.old != nil {
		t.descriptor, t.shared = findDescriptor(name, t.old)
	}
	mode := os.O_WRONLY
	switch {
	case t.old == nil:
		mode |= os.O_CREATE
	case t.old.IsDir():
		return nil, errors.New("it is a folder; name a file")
	case t.shared:
		return t, checkDescriptor(t.descriptor)
	case t.IsStream():
		return t, nil // closing a pipe would end its reader
	}
	f, err := os.OpenFile(name, mode, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("its folder does not exist; create that first")
	} else if err != nil {
		return nil, err
	}
	if err = f.Close(); err == nil {
		t.path, err = filepath.EvalSymlinks(name)
	}
	if err == nil {
		t.path, err = filepath.Abs(t.path)
	}
	if err == nil && t.old == nil {
		err = os.Remove(t.path)
	}
	return t, err
}

// At is Check without the checks, for Replace in a folder that is the program's own.
func At(path string) *Target { return &Target{path: path} }

// Path returns the file's path. Unless it is a stream, that is absolute, with links followed.
func (t *Target) Path() string { return t.path }

// Existed reports whether there was a file.
func (t *Target) Existed() bool { return t.old != nil }

// IsStream reports whether the file can only be added to: a pipe, a device, or
// one that the process was given open, such as its standard output.
func (t *Target) IsStream() bool { return t.shared || t.Existed() && !t.old.Mode().IsRegular() }

// HasContents reports whether replacing the file would lose anything.
func (t *Target) HasContents() bool { return t.Existed() && !t.IsStream() && t.old.Size() > 0 }

// Is reports whether info, which may be nil, describes the file.
func (t *Target) Is(info fs.FileInfo) bool { return os.SameFile(t.old, info) }

// Same reports whether two targets are one file, under whatever names.
func (t *Target) Same(other *Target) bool { return t.path == other.path || t.Is(other.old) }

// Prepare removes the drafts of killed programs, and makes sure that Replace can work.
func (t *Target) Prepare() error {
	t.sweep()
	trial, err := t.newDraft()
	if err != nil {
		return fmt.Errorf("cannot create a file in its folder: %w", Cause(err))
	}
	if trial.Discard(); t.Existed() {
		return checkReplaceable(t.path)
	}
	return nil
}

// OpenInPlace opens the file for writing after its first keep bytes, and drops
// the rest. A stream loses nothing.
func (t *Target) OpenInPlace(keep int64) (*os.File, error) {
	if t.shared {
		return duplicate(t.descriptor, t.path)
	}
	mode := os.O_WRONLY
	if _, err := os.Stat(t.path); err != nil {
		mode |= os.O_CREATE // which Linux may refuse for another user's file in /tmp
	}
	file, err := os.OpenFile(t.path, mode, 0o666)
	if err != nil || t.IsStream() {
		return file, err
	}
	if err = file.Truncate(keep); err == nil {
		_, err = file.Seek(keep, io.SeekStart)
	}
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return file, nil
}

// Replace gives the file what write produces, and never writes in place. The
// file may be replaced in spite of an error, if its folder could not be synced.
func (t *Target) Replace(write func(io.Writer) error) (replaced bool, _ error) {
	d, err := t.newDraft()
	if err != nil {
		return false, err
	}
	defer d.Discard()
	if err = write(d); err == nil {
		err = d.Commit()
	}
	return d.placed, err
}

// Cause drops the paths from an error of the file system, since they may be a draft's.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
