// Package design turns -vary, -sample and -design into the points of a sweep.
package design

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The largest design. Beyond it, the index of a sweep's runs would crowd the runs out of memory.
const (
	MaxPoints = 1_000_000
	MaxRuns   = 10_000_000
)

var errTooLarge = fmt.Errorf("the design has more than %d points, the most that a sweep takes; use fewer values, or -sample", MaxPoints)

// A Kind is the type of a parameter.
type Kind int

// The kinds of parameter.
const (
	Text Kind = iota
	Bool
	Whole
	Real
)

func (k Kind) numeric() bool { return k == Whole || k == Real }

// A Param is something that can be varied. It is immutable.
type Param struct {
	Name string
	Kind Kind
	// Check returns the one spelling of a valid value.
	Check func(text string) (string, error)
}

// An Axis is the values that a parameter takes. It is not changed once made.
type Axis struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// A Factor is axes of one length, which move together, as the columns of a table do.
type Factor []Axis

// A Design is every combination of its factors' rows, with the last factor changing
// fastest. Without factors it has one point. It is not changed once made.
type Design []Factor

// A Request is a design as the user gave it. It is a plain value.
type Request struct {
	Vary   []string
	Sample int
	Seed   uint64
	File   string
}

// New returns the design with the file's rows first, then the sample, and then the grid.
func New(r Request, params []Param) (Design, error) {
	d := Design{}
	if r.File != "" {
		rows, err := readFile(r.File, params)
		if err != nil {
			return nil, fmt.Errorf("-design %s: %w", r.File, err)
		}
		d = append(d, rows)
	}
	var (
		spans []span
		grid  Design
	)
	for _, text := range r.Vary {
		axis, s, err := parseVary(text, params, r.Sample > 0)
		switch {
		case err != nil:
			return nil, fmt.Errorf("-vary %s: %w", text, err)
		case s != nil:
			spans = append(spans, *s)
		default:
			grid = append(grid, Factor{axis})
		}
	}
	if r.Sample > MaxPoints {
		return nil, fmt.Errorf("-sample %d is more than the %d points that a sweep takes", r.Sample, MaxPoints)
	} else if r.Sample > 0 {
		rows, err := sample(spans, r.Sample, r.Seed)
		if err != nil {
			return nil, err
		}
		d = append(d, rows)
	}
	d = append(d, grid...)
	return d, d.Check()
}

// Check makes sure that the other methods can be called.
func (d Design) Check() error {
	points := int64(1)
	for _, f := range d {
		if len(f) == 0 || slices.ContainsFunc(f, func(a Axis) bool { return len(a.Values) == 0 || len(a.Values) != len(f[0].Values) }) {
			return errors.New("the design lacks some values")
		}
		if points *= int64(len(f[0].Values)); points > MaxPoints {
			return errTooLarge
		}
	}
	names := d.Names()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("%s is varied twice; give all its values in one place", name)
		}
	}
	return nil
}

// Points returns the number of points.
func (d Design) Points() int {
	points := 1
	for _, f := range d {
		points *= len(f[0].Values)
	}
	return points
}

// Names returns what is varied.
func (d Design) Names() (names []string) {
	for _, f := range d {
		for _, axis := range f {
			names = append(names, axis.Name)
		}
	}
	return names
}

// Point returns the values of Names at a point, counted from 0.
func (d Design) Point(i int) (values []string) {
	stride := d.Points()
	for _, f := range d {
		stride /= len(f[0].Values)
		for _, axis := range f {
			values = append(values, axis.Values[i/stride])
		}
		i %= stride
	}
	return values
}

func unknown(name string, params []Param) error {
	if len(params) == 0 {
		return fmt.Errorf("unknown parameter %q; the model has none", name)
	}
	return fmt.Errorf("unknown parameter %q; choose from: %s", name, listNames(params))
}

func listNames(params []Param) string {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}
