package runner

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A destination is a file that a flag names, and that could be written when
// the run began. It is immutable.
type destination struct {
	flag, name string      // as the user gave them
	path       string      // absolute, with links followed
	old        fs.FileInfo // nil if there was no file
}

// newDestination checks that name can be written, and leaves no trace.
func newDestination(flag, name string) (*destination, error) {
	d := &destination{flag: flag, name: name, path: name}
	d.old, _ = os.Stat(name) // opening it reports any error that matters
	mode := os.O_WRONLY
	switch {
	case d.old == nil:
		mode |= os.O_CREATE
	case d.old.IsDir():
		return nil, d.failure(errors.New("it is a folder; name a file"))
	case !d.old.Mode().IsRegular():
		return d, nil // closing a pipe would end its reader
	}
	f, err := os.OpenFile(name, mode, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("its folder does not exist; create that first")
	}
	if err != nil {
		return nil, d.failure(err)
	}
	if err = f.Close(); err == nil {
		d.path, err = filepath.EvalSymlinks(name)
	}
	if err == nil {
		d.path, err = filepath.Abs(d.path)
	}
	if err == nil && d.old == nil {
		err = os.Remove(d.path)
	}
	return d, d.failure(err)
}

func (d *destination) same(other *destination) bool {
	return d.path == other.path || d.old != nil && other.old != nil && os.SameFile(d.old, other.old)
}

// failure names the flag and the file in err, unless that is nil.
func (d *destination) failure(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("-%s %s: %w", d.flag, d.name, err)
}

// replace writes the whole file. Where it can, it fills a new one and renames
// that, so that a full disk leaves the old one as it was.
func (d *destination) replace(encode func(io.Writer) error) error {
	var data bytes.Buffer
	if err := encode(&data); err != nil {
		return d.failure(err)
	}
	if d.old == nil || !d.old.Mode().IsRegular() {
		return d.failure(os.WriteFile(d.path, data.Bytes(), 0o666))
	}
	draft := filepath.Join(filepath.Dir(d.path), "."+rand.Text()+".tmp")
	err := os.WriteFile(draft, data.Bytes(), d.old.Mode().Perm())
	if errors.Is(err, fs.ErrPermission) { // the file may be written, but not its folder
		return d.failure(os.WriteFile(d.path, data.Bytes(), 0o666))
	}
	if err == nil {
		err = os.Rename(draft, d.path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error is the one to report
	}
	return d.failure(err)
}
