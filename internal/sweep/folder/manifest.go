package folder

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
)

// A change to the manifest, the journal, the keys or the seeds needs a new
// version, and a way to read the old ones.
const (
	format  = "shoal sweep"
	version = 1
)

var errForeign = errors.New("it holds files that are not a sweep's; name a new or empty folder")

// Common is what all runs of a sweep share, however its design grows. It is a plain value.
type Common struct {
	Model  string `json:"model"`
	Build  string `json:"build"`
	Seed   uint64 `json:"seed"`
	Ticks  int    `json:"ticks"`
	Every  int    `json:"every"`
	Agents bool   `json:"agents"`
	Check  bool   `json:"check"`
	Limit  int    `json:"limit"`
	From   string `json:"from"` // the checkpoint's SHA-256, or ""
}

// A Param is a column of runs.csv. It is a plain value.
type Param struct {
	Name string `json:"name"`
	Text bool   `json:"text,omitempty"`
	File bool   `json:"file,omitempty"`
}

// A Part is share Index of Of, counted from 1. The zero value is the whole. It is a plain value.
type Part struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

func (p Part) String() string {
	if p.Of == 0 {
		return "the whole sweep"
	}
	return fmt.Sprintf("part %d/%d", p.Index, p.Of)
}

// A Manifest says all that the tables need besides the results, so that merging
// takes no model. It is not changed once it has a Plan.
type Manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Common
	Part       Part    `json:"part,omitzero"`
	Replicates int     `json:"replicates"`
	Params     []Param `json:"params"`
	// Fixed has the values of the parameters that are not varied. They depend
	// on the parameter named Preset, so they stand under its value, or under "".
	Preset string                       `json:"preset,omitempty"`
	Fixed  map[string]map[string]string `json:"fixed"`
	Inputs map[string]string            `json:"inputs,omitempty"` // each input file's SHA-256
	Design design.Design                `json:"design"`           // last, for encode
}

func readManifest(dir string) (m Manifest, _ error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(data, &m)
	switch {
	case m.Format != format:
		return m, errForeign
	case m.Version != version:
		return m, fmt.Errorf("it has format %d, and this program reads format %d; use a newer Shoal", m.Version, version)
	case err != nil:
		return m, fmt.Errorf("its %s is damaged: %w", manifestFile, err)
	}
	return m, nil
}

// encode writes the design a value at a time, since the encoder would hold several copies of a large one.
func (m Manifest) encode(w io.Writer) error {
	d := m.Design
	m.Design = nil
	rest, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	put := func(texts ...string) {
		for _, text := range texts {
			_, _ = out.WriteString(text) // Flush repeats any error
		}
	}
	quote := func(text string) string {
		quoted, _ := json.Marshal(text) // a string never fails
		return string(quoted)
	}
	comma := func(i int) string { return ","[:min(i, 1)] }
	put(strings.TrimSuffix(string(rest), "null\n}"), "[")
	for i, factor := range d {
		put(comma(i), "\n    [")
		for j, axis := range factor {
			put(comma(j), "\n      {\"name\": ", quote(axis.Name), ", \"values\": [")
			for k, value := range axis.Values {
				put(comma(k), quote(value))
			}
			put("]}")
		}
		put("\n    ]")
	}
	put("\n  ]\n}\n")
	return out.Flush()
}

// differs says how the runs of old would differ from those of m, or returns nil.
func (m *Manifest) differs(old *Manifest) error {
	for _, path := range slices.Sorted(maps.Keys(old.Inputs)) {
		if now, ok := m.Inputs[path]; ok && now != old.Inputs[path] {
			return fmt.Errorf("the input file %s had other contents", path)
		}
	}
	if old.From != m.From {
		return errors.New("it has another starting point (-from)")
	}
	return cmp.Or(
		differ("model", old.Model, m.Model), differ("-seed", old.Seed, m.Seed), differ("-ticks", old.Ticks, m.Ticks),
		differ("-every", old.Every, m.Every), differ("-agents", old.Agents, m.Agents), differ("-check", old.Check, m.Check),
		differ("-limit", old.Limit, m.Limit), differ("build of the program", old.Build, m.Build))
}

func differ[T comparable](what string, old, now T) error {
	if old == now {
		return nil
	}
	return fmt.Errorf("its %s is %v, not %v", what, old, now)
}

// admits makes sure that dir is free for p, or holds a sweep that p goes on with. It changes nothing.
func (p *Plan) admits(dir string) error {
	m, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return checkEmpty(dir)
	} else if err != nil {
		return err
	}
	old, err := NewPlan(m)
	if err != nil {
		return fmt.Errorf("its %s is damaged: %w", manifestFile, err)
	}
	if err := cmp.Or(p.differs(&m), p.lacks(old)); err != nil {
		remedy := "repeat that sweep's command"
		if m.Build != p.Build { // the command may well be the same, after an edit of the model
			remedy += " with the program that began it"
		}
		return fmt.Errorf("it holds another sweep: %w; %s, or name a new folder", err, remedy)
	}
	if m.Part != p.Part {
		return fmt.Errorf("it holds %v, not %v; give each its own folder", m.Part, p.Part)
	}
	return nil
}
