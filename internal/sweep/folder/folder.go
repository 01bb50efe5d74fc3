// Package folder keeps a sweep on disk. The manifest says what is to be run and
// the journal what has been; the tables are made from those two alone.
package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

const (
	manifestFile = "manifest.json"
	journalFile  = "journal"
	lockFile     = ".lock"
	agentsFolder = "agents"
)

// A Folder is a sweep's folder, locked against other processes. It is safe for concurrent use.
type Folder struct {
	*Plan
	dir  string
	lock *flock.Flock

	mu      sync.Mutex // guards the rest
	journal *journal
	places  []int64         // for each run, 1 more than where its record starts, or 0
	metrics map[string]bool // the names in those records
	next    int             // the first run that Next has not passed
	left    int
}

// Open starts a sweep in dir, or goes on with the one there. It changes nothing in a folder that it refuses.
func Open(dir string, p *Plan) (_ *Folder, err error) {
	// The first look spares a stranger's folder the lock file, and the second is the one that counts.
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err != nil {
		if err := p.admits(dir); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{Plan: p, dir: dir, places: make([]int64, p.runs()), metrics: map[string]bool{}}
	if f.lock, err = lock(dir, os.O_RDWR); err != nil {
		return nil, err
	}
	if err := f.load(); err != nil {
		return nil, cmp.Or(err, f.lock.Unlock())
	}
	return f, nil
}

// lock takes a folder for os.O_RDWR, or shares it for os.O_RDONLY. NFS locks a file only in the way that it was opened.
func lock(dir string, access int) (*flock.Flock, error) {
	l := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|access), flock.SetPermissions(0o666))
	try := l.TryLock
	if access == os.O_RDONLY {
		try = l.TryRLock
	}
	if locked, err := try(); err != nil {
		return nil, fmt.Errorf("it cannot be locked: %w", atomicfile.Cause(err))
	} else if !locked {
		return nil, errors.New("it is in use by another sweep; wait for that to end, or name another folder")
	}
	return l, nil
}

// checkEmpty passes over what systems put in any folder, and what a sweep leaves if it is killed at once.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		if !atomicfile.IsDraft(e.Name()) && !slices.Contains([]string{lockFile, ".DS_Store", "lost+found"}, e.Name()) {
			return errForeign
		}
	}
	return err
}

func (f *Folder) load() (err error) {
	if err := f.admits(f.dir); err != nil {
		return err
	}
	atomicfile.RemoveDrafts(f.dir)
	atomicfile.RemoveDrafts(f.path(agentsFolder))
	if err := f.replace(manifestFile, f.encode); err != nil {
		return err
	}
	if f.Agents {
		if err := os.MkdirAll(f.path(agentsFolder), 0o777); err != nil {
			return err
		}
	}
	for run := range f.places {
		if f.toDo(run) {
			f.left++
		}
	}
	f.journal, err = openJournal(f.path(journalFile), func(e entry, at int64) error {
		run, ok := f.find(e.key)
		if !ok || !hasAgents(f.dir, e) {
			return nil
		}
		r, err := decodeResult(e.encoded)
		f.note(run, r, at)
		return err
	})
	return err
}

// hasAgents reports whether a run's file of agents, if it had one, is still there.
func hasAgents(dir string, e entry) bool {
	if e.agentsSize == 0 {
		return true
	}
	info, err := os.Stat(filepath.Join(dir, e.agentsFile()))
	return err == nil && info.Size() == e.agentsSize
}

func (k key) agentsFile() string { return path.Join(agentsFolder, k.String()+".parquet") }

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) replace(name string, write func(io.Writer) error) error {
	_, err := atomicfile.At(f.path(name)).Replace(func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10)
		if err := write(out); err != nil {
			return err
		}
		return out.Flush()
	})
	return err
}

func (f *Folder) toDo(run int) bool { return f.places[run] == 0 && f.first(run) == run && f.owns(run) }

func (f *Folder) note(run int, r result, at int64) {
	if f.toDo(run) {
		f.left--
	}
	f.places[run] = at + 1
	for _, name := range r.names {
		f.metrics[name] = true
	}
}

// Left returns how many runs have no result yet.
func (f *Folder) Left() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.left
}

// A Run is a point's values, one for each of Params, with a seed. It is not changed once made.
type Run struct {
	Key    string
	Seed   uint64
	Values []string
}

// Next returns each run that has no result, once.
func (f *Folder) Next() (Run, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.next < len(f.places) {
		run := f.next
		if f.next++; f.toDo(run) {
			return Run{f.key(run).String(), f.seed(run), f.Values(run / f.Replicates)}, true
		}
	}
	return Run{}, false
}

// Done stores what a [Recorder] wrote. A second result of a run must be the same as the first.
func (f *Folder) Done(name string, stream io.Reader) error {
	k, ok := parseKey(name)
	if _, known := f.find(k); !ok || !known {
		return fmt.Errorf("a result came for %q, which is not a run of this sweep", name)
	}
	return f.store(k, f.Agents, func(agents io.Writer) (entry, error) { return readStream(stream, agents) })
}

// Abandon makes a failed row of a run that has no result.
func (f *Folder) Abandon(name, reason string) error {
	var stream bytes.Buffer
	_ = NewRecorder(&stream).end(abandoned, reason, 0, 0, nil) // a Buffer never fails
	return f.Done(name, &stream)
}

var errNothingToKeep = errors.New("the draft is not needed")

// store puts the agents' file in place before the record, so that a record vouches for its file.
func (f *Folder) store(k key, withAgents bool, receive func(agents io.Writer) (entry, error)) (err error) {
	var (
		e entry
		r result
	)
	run, _ := f.find(k)
	take := func(agents io.Writer) (err error) {
		if e, err = receive(agents); err != nil {
			return err
		}
		if r, err = decodeResult(e.encoded); err != nil {
			return err
		}
		e.key = k
		f.mu.Lock()
		defer f.mu.Unlock()
		if fresh, err := f.isNew(run, e, r); err != nil || fresh && e.agentsSize > 0 {
			return err
		}
		return errNothingToKeep
	}
	if withAgents {
		err = f.replace(k.agentsFile(), take)
	} else {
		err = take(io.Discard)
	}
	if err != nil && !errors.Is(err, errNothingToKeep) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if fresh, err := f.isNew(run, e, r); !fresh {
		return err
	}
	at, err := f.journal.append(e)
	if err == nil {
		f.note(run, r, at)
	}
	return err
}

// isNew reports whether a result is to be kept, and fails if it contradicts the one that is there.
func (f *Folder) isNew(run int, e entry, r result) (bool, error) {
	if f.places[run] == 0 || r.outcome == abandoned {
		return f.places[run] == 0, nil
	}
	old, err := newCursor(f.journal.file, f.journal.size).read(f.places[run] - 1)
	if err != nil || old.same(e) {
		return false, err
	}
	if was, err := decodeResult(old.encoded); err != nil || was.outcome == abandoned {
		return err == nil, err
	}
	return false, fmt.Errorf("run %d gave two different results, so the model is not reproducible; "+
		"look for the cause with verify, and for clocks, map order or global state", run+1)
}

// Close releases the folder.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return cmp.Or(f.journal.close(), f.lock.Unlock())
}
