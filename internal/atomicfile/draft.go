package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const draftMark, draftSuffix = ".shoal-", ".tmp"

// A Draft is a target's next contents. It is written beside the file and then
// renamed. One goroutine at a time may use it.
type Draft struct {
	target  *Target
	file    *os.File
	beside  bool  // false if it is written in place, or has been renamed
	placed  bool  // whether it has become the file
	mayCopy bool  // whether it may be copied over a file that cannot be replaced
	err     error // the first failed write, which a profiler would not report
}

// draftPrefix marks the drafts of one file. A hash keeps it short whatever the
// name. The rest is random, so that two programs never write into the same draft.
func (t *Target) draftPrefix() string {
	return fmt.Sprintf(draftMark+"%08x-", crc32.Checksum([]byte(filepath.Base(t.path)), crc32.MakeTable(crc32.Castagnoli)))
}

func (t *Target) newDraft() (*Draft, error) {
	name, mode := filepath.Join(filepath.Dir(t.path), t.draftPrefix()+rand.Text()+draftSuffix), fs.FileMode(0o666)
	if t.Existed() {
		mode = t.old.Mode().Perm()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if t.Existed() {
		_ = file.Chmod(mode) // undoes the umask, on file systems that have modes
	}
	return &Draft{target: t, file: file, beside: true}, nil
}

// Open starts a draft, to be committed or discarded. It writes in place to a
// stream, or where only the file may be written and not its folder. A file that
// proves impossible to replace, such as a mounted one, gets a copy of the draft.
func (t *Target) Open() (*Draft, error) {
	if !t.IsStream() {
		t.sweep()
		d, err := t.newDraft()
		if err == nil {
			d.mayCopy = true
		}
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
			return d, err
		}
	}
	file, err := t.OpenInPlace(0)
	if err != nil {
		return nil, err
	}
	return &Draft{target: t, file: file}, nil
}

func (t *Target) sweep() { removeDrafts(filepath.Dir(t.path), t.draftPrefix()) }

// IsDraft reports whether a name in a folder is that of a draft.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, draftMark) && strings.HasSuffix(name, draftSuffix)
}

// RemoveDrafts is for a folder in which no other program may be writing.
func RemoveDrafts(folder string) { removeDrafts(folder, draftMark) }

// removeDrafts removes the drafts that killed programs have left. Failing to costs only space.
func removeDrafts(folder, prefix string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && IsDraft(name) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}

// Write adds to the draft. Later calls, and Commit, repeat any error.
func (d *Draft) Write(data []byte) (n int, _ error) {
	if d.err == nil {
		n, d.err = d.file.Write(data)
	}
	return n, d.err
}

// Commit puts the draft in the file's place, durably. One that could not be
// written is discarded; a whole one that cannot take that place is kept, and the error says where.
func (d *Draft) Commit() error {
	defer d.Discard()
	if d.err == nil && d.beside {
		d.err = Sync(d.file)
	}
	if err := cmp.Or(d.err, d.file.Close()); err != nil {
		return err
	}
	if d.beside {
		err := os.Rename(d.file.Name(), d.target.path)
		if err == nil {
			d.beside = false
		} else if d.mayCopy {
			err = d.copyInPlace()
		}
		if err != nil {
			return d.keep(err)
		}
	}
	d.placed = true
	return d.target.syncFolder()
}

func (d *Draft) copyInPlace() error {
	from, err := os.Open(d.file.Name())
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // it was only read
	to, err := d.target.OpenInPlace(0)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return cmp.Or(err, Sync(to), to.Close())
}

// keep gives the draft a name that shows, and that no sweep removes.
func (d *Draft) keep(cause error) error {
	name := filepath.Join(filepath.Dir(d.target.path), "kept-"+rand.Text()[:8]+filepath.Ext(d.target.path))
	if os.Rename(d.file.Name(), name) != nil {
		return cause
	}
	d.beside = false
	return fmt.Errorf("%w; the new contents are in %s", Cause(cause), name)
}

// Discard removes the draft, unless it was committed. It may be called again.
func (d *Draft) Discard() {
	_ = d.file.Close() // the error that led here is the one to report
	if d.beside {
		_ = os.Remove(d.file.Name())
	}
}

// syncFolder makes a rename outlast a power cut, where the platform can.
func (t *Target) syncFolder() error {
	if runtime.GOOS == "windows" || t.IsStream() {
		return nil
	}
	folder, err := os.Open(filepath.Dir(t.path))
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	return cmp.Or(Sync(folder), folder.Close())
}

// Sync is f.Sync, for the kinds of file and file system that have it.
func Sync(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}
