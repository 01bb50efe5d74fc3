package runner

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const draftSuffix = ".tmp"

// A draft is a destination's next contents. It is written beside the file and
// then renamed, so that a kill or a full disk leaves the old one whole. One
// goroutine at a time may use it.
type draft struct {
	file   *os.File
	target string // what to rename it to; "" if written in place, or done with
	err    error  // the first failed write, which the profilers would not report
}

// draftPrefix marks the drafts of one file. A hash keeps it short whatever the
// name. The rest is random, so that two runs never write into the same draft.
func (d *destination) draftPrefix() string {
	return fmt.Sprintf(".shoal-%08x-", checksum([]byte(filepath.Base(d.path))))
}

func (d *destination) newDraft() (*draft, error) {
	name, mode := filepath.Join(filepath.Dir(d.path), d.draftPrefix()+rand.Text()+draftSuffix), fs.FileMode(0o666)
	if d.old != nil {
		mode = d.old.Mode().Perm()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if d.old != nil {
		_ = file.Chmod(mode) // undoes the umask, on file systems that have modes
	}
	return &draft{file: file, target: d.path}, nil
}

// open is newDraft, but writes in place to a pipe, or where only the file may
// be written and not its folder.
func (d *destination) open() (*draft, error) {
	if !d.isStream() {
		d.sweep()
		if next, err := d.newDraft(); !errors.Is(err, fs.ErrPermission) {
			return next, err
		}
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	return &draft{file: file}, err
}

// sweep removes the drafts that killed runs have left. Failing to costs only space.
func (d *destination) sweep() {
	folder, prefix := filepath.Dir(d.path), d.draftPrefix()
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, draftSuffix) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}

// syncFolder makes a rename outlast a power cut, where the platform can.
func (d *destination) syncFolder() error {
	if runtime.GOOS == "windows" || d.isStream() {
		return nil
	}
	folder, err := os.Open(filepath.Dir(d.path))
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	return cmp.Or(syncFile(folder), folder.Close())
}

// syncFile is Sync, which not every kind of file and file system has.
func syncFile(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// replace writes the whole file.
func (d *destination) replace(encode func(io.Writer) error) error {
	var data bytes.Buffer // first, in case the file is written in place
	if err := encode(&data); err != nil {
		return d.failure(err)
	}
	next, err := d.open()
	if err != nil {
		return d.failure(err)
	}
	_, _ = next.Write(data.Bytes()) // commit reports any error
	return d.finish(next)
}

func (d *destination) finish(next *draft) error {
	defer next.discard()
	if err := next.commit(); err != nil {
		return d.failure(err)
	}
	return d.failure(d.syncFolder())
}

func (d *draft) Write(data []byte) (n int, _ error) {
	if d.err == nil {
		n, d.err = d.file.Write(data)
	}
	return n, d.err
}

// commit puts the draft in the file's place.
func (d *draft) commit() error {
	if d.err == nil && d.target != "" {
		d.err = syncFile(d.file)
	}
	if err := cmp.Or(d.err, d.file.Close()); err != nil || d.target == "" {
		return err
	}
	if err := os.Rename(d.file.Name(), d.target); err != nil {
		return err
	}
	d.target = ""
	return nil
}

// discard removes the draft, unless it was committed.
func (d *draft) discard() {
	_ = d.file.Close() // the error that led here is the one to report
	if d.target != "" {
		_ = os.Remove(d.file.Name())
	}
}
