package folder

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

// Survey returns the plan of the whole sweep that these folders are parts of, or names what they lack.
func Survey(dirs []string) (*Plan, error) {
	var (
		whole  *Plan
		have   []bool
		parts  int
		places = map[int]string{} // of the parts that were given
	)
	for _, dir := range dirs {
		m, err := readManifest(dir)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errForeign) {
			return nil, fmt.Errorf("%s holds no sweep; name the folders that sweep -part wrote", dir)
		}
		part := m.Part
		if m.Part = (Part{}); err == nil && whole == nil {
			if whole, err = NewPlan(m); err == nil {
				have, parts = make([]bool, whole.runs()), part.Of
			}
		} else if err == nil && !reflect.DeepEqual(m, whole.Manifest) {
			err = fmt.Errorf("it is of another sweep than %s: %w", dirs[0], cmp.Or(whole.differs(&m), errors.New("its design differs")))
		}
		if err == nil {
			err = whole.scanPart(dir, func(run int, _ entry) error {
				have[run] = true
				return nil
			})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		if part.Of == parts {
			places[part.Index] = dir
		}
	}
	return whole, whole.missing(have, parts, places)
}

func (p *Plan) scanPart(dir string, visit func(run int, e entry) error) error {
	l, err := lock(dir, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = l.Unlock() }() // nothing was written under it
	file, err := os.Open(filepath.Join(dir, journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it is only read
	_, err = scan(file, func(e entry, _ int64) error {
		if run, ok := p.find(e.key); ok && hasAgents(dir, e) {
			return visit(run, e)
		}
		return nil
	})
	return err
}

func (p *Plan) missing(have []bool, parts int, places map[int]string) error {
	const shown = 10
	lacking, counts := map[int][]string{}, map[int]int{}
	for run := range have {
		if part := min(p.partOf(run, max(parts, 1)), parts); !have[run] && p.first(run) == run {
			if counts[part]++; counts[part] <= shown {
				lacking[part] = append(lacking[part], strconv.Itoa(run+1))
			}
		}
	}
	if len(counts) == 0 {
		return nil
	}
	text := "runs are missing, so nothing was merged; run or finish these, and merge again:"
	for _, part := range slices.Sorted(maps.Keys(counts)) {
		state, runs := "was not given", strings.Join(lacking[part], ", ")
		if dir, ok := places[part]; ok {
			state = "in " + dir + " is unfinished"
		}
		if counts[part] > shown {
			runs += fmt.Sprintf(" and %d more", counts[part]-shown)
		}
		text += fmt.Sprintf("\n  %v %s (missing runs: %s)", Part{part, parts}, state, runs)
	}
	return errors.New(text)
}

// Absorb adds the results of a folder that Survey has passed.
func (f *Folder) Absorb(dir string) error {
	return f.scanPart(dir, func(_ int, e entry) error {
		return f.store(e.key, e.agentsSize > 0, func(agents io.Writer) (entry, error) {
			if e.agentsSize == 0 {
				return e, nil
			}
			file, err := os.Open(filepath.Join(dir, e.agentsFile()))
			if err != nil {
				return e, err
			}
			defer func() { _ = file.Close() }() // it is only read
			hash := sha256.New()
			if _, err = io.Copy(io.MultiWriter(agents, hash), file); err == nil && string(hash.Sum(nil)) != e.agentsHash {
				err = fmt.Errorf("%s is damaged; delete it, and run that part again", file.Name())
			}
			return e, atomicfile.Cause(err)
		})
	})
}
