package runner

import (
	"errors"
	"fmt"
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

// files are the destinations of a run, each nil unless asked for. They are immutable.
type files struct {
	csv, plot, gif, save, cpuProfile, trace *destination
}

// newFiles checks that the files that o names can be written, and are distinct.
// Only -save may replace the file of -load.
func newFiles(o options) (f files, _ error) {
	var taken []*destination
	if loaded, err := os.Stat(o.load); err == nil {
		taken = append(taken, &destination{flag: "load", old: loaded})
	}
	for _, want := range []struct {
		flag, name string
		to         **destination
	}{
		{"csv", o.csv, &f.csv}, {"plot", o.plot, &f.plot}, {"gif", o.gif, &f.gif},
		{"save", o.save, &f.save}, {"cpuprofile", o.cpuProfile, &f.cpuProfile}, {"trace", o.trace, &f.trace},
	} {
		if want.name == "" {
			continue
		}
		d, err := newDestination(want.flag, want.name)
		if err != nil {
			return f, err
		}
		for _, other := range taken {
			if d.same(other) && (d.flag != "save" || other.flag != "load") {
				return f, usageError(fmt.Sprintf("-%s and -%s both name %s; give each its own file", other.flag, d.flag, d.name))
			}
		}
		*want.to, taken = d, append(taken, d)
	}
	return f, nil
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

// isStream reports whether the file is a pipe or a device.
func (d *destination) isStream() bool { return d.old != nil && !d.old.Mode().IsRegular() }

func (d *destination) hasContents() bool { return d.old != nil && !d.isStream() && d.old.Size() > 0 }

func (d *destination) failure(err error) error { return fileError(d.flag, d.name, err) }

// fileError names the flag and the file in err, unless that is nil.
func fileError(flag, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("-%s %s: %w", flag, name, cause(err))
}

// cause drops the paths from an error of the file system, since they may be a draft's.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
