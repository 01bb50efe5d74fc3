package runner

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/picture"
)

// Model describes a simulation whose parameters are the fields of the struct P.
// A field's tags say how the command line sets it:
//
//	Width int `param:"width" min:"1" max:"10000" help:"cells from east to west"`
//
// A tagged field is an exported int, float64, string or bool of P itself. Only param is required;
// min and max are inclusive, and for numbers. The tag start:"true" marks a parameter of the
// starting state, which -from refuses to change. The tag file:"true" marks a string as the path of
// an input file: a sweep then refuses to go on if its contents change, and sends the file to the
// worker processes of a cluster.
//
// A Model is not changed by the runner, and is safe to share.
type Model[P any] struct {
	// Name is the model's name on the command line, and About is its description there.
	Name, About string
	// Ticks is the default length of a run, or [shoal.Forever].
	Ticks int
	// Defaults holds the value of each parameter that the command line does not set.
	Defaults P
	// Sizes are named sets of parameters, which -set size=NAME starts from.
	Sizes map[string]P
	// Derive completes the parameters of a new run, such as a grid's size from an input file.
	// The other functions get its result, and Memory is asked both before and after it. A loaded run
	// does not call it, so -save fails if it sets a field that has no param tag. It may be nil.
	Derive func(p P) (P, error)
	// Define registers the types on a world, and adds the systems to its schedule.
	// A loaded run calls it without Populate, so it must register all that is saved.
	Define func(w *shoal.World, s *shoal.Schedule, p P)
	// Build takes the place of Define in a model whose definition can fail, such
	// as one that reads a file. Give one of the two.
	Build func(w *shoal.World, s *shoal.Schedule, p P) error
	// Memory estimates the bytes that a world needs once it is defined, once it is
	// populated, and in its first tick. A command that needs more than the process
	// may use is refused before it starts, so err on the low side. It may be nil.
	Memory func(p P) (defined, populated, running int64)
	// Populate creates the starting state of a world after Define. It may be nil.
	Populate func(w *shoal.World, p P) error
	// Complete adds what a loaded world lacks, such as a component that the model has
	// gained since the file was saved. It follows every -load and -from, so it must change
	// nothing in a world that is complete. With -save or -check it is called twice, and a
	// second change is an error. It may be nil.
	Complete func(w *shoal.World, p P) error
	// Metrics measures a world between ticks, and changes nothing in it. It may be nil.
	Metrics func(w *shoal.World, p P) map[string]float64
	// Draw paints a world between ticks, for -gif and the viewer, and changes nothing in it. It may be nil.
	Draw func(w *shoal.World, p P, c *Canvas)
}

// Runnable is a [Model] with any type of parameters, or an [Extension]. Nothing else implements it.
type Runnable interface {
	inspect() (*model, error)
}

// A model is a checked Model, with P hidden so that several fit in one list.
// It is immutable.
type model struct {
	name, about string
	ticks       int
	params      []param
	defaults    reflect.Value
	sizes       map[string]reflect.Value
	// These say whether the Model has Populate, Metrics and Draw.
	populates, measures, draws bool
	// derive calls Derive with a P, define calls Define or Build, and need calls Memory.
	derive func(p reflect.Value) (reflect.Value, error)
	define func(w *shoal.World, s *shoal.Schedule, p reflect.Value) (hooks, error)
	need   func(p reflect.Value) need
}

// hooks are a Model's Populate, Complete, Metrics and Draw, bound to one world. They are for use between ticks.
type hooks struct {
	populate func() error
	complete func() error // nil if the Model has none
	measure  func() map[string]float64
	draw     func(*picture.Surface)
}

func (m Model[P]) inspect() (*model, error) {
	switch {
	case m.Name == "" || strings.HasPrefix(m.Name, "-"):
		return nil, errors.New(`a model needs a Name that does not start with "-"`)
	case m.Define == nil && m.Build == nil:
		return nil, fmt.Errorf("model %s has no Define function", m.Name)
	case m.Define != nil && m.Build != nil:
		return nil, fmt.Errorf("model %s has both Define and Build; keep one", m.Name)
	case m.Ticks < shoal.Forever:
		return nil, fmt.Errorf("model %s has Ticks %d; give 0 or more, or shoal.Forever", m.Name, m.Ticks)
	}
	params, err := paramsOf(reflect.TypeFor[P]())
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	checked := &model{
		name: m.Name, about: m.About, ticks: m.Ticks, params: params, derive: m.derive, define: m.define, need: m.need,
		defaults: reflect.ValueOf(m.Defaults), sizes: map[string]reflect.Value{},
		populates: m.Populate != nil, measures: m.Metrics != nil, draws: m.Draw != nil,
	}
	for name, p := range m.Sizes {
		checked.sizes[name] = reflect.ValueOf(p)
	}
	if err := checked.checkPresets(); err != nil {
		return nil, fmt.Errorf("model %s: %w", m.Name, err)
	}
	return checked, nil
}

func (m Model[P]) derive(values reflect.Value) (reflect.Value, error) {
	if m.Derive == nil {
		return values, nil
	}
	p, _ := reflect.TypeAssert[P](values)
	p, err := m.Derive(p)
	return reflect.ValueOf(p), err
}

func (m Model[P]) need(values reflect.Value) (n need) {
	if m.Memory != nil {
		p, _ := reflect.TypeAssert[P](values)
		n.defined, n.populated, n.running = m.Memory(p)
	}
	return n
}

func (m Model[P]) define(w *shoal.World, s *shoal.Schedule, values reflect.Value) (hooks, error) {
	p, _ := reflect.TypeAssert[P](values)
	if m.Define != nil {
		m.Define(w, s, p)
	} else if err := m.Build(w, s, p); err != nil {
		return hooks{}, err
	}
	var complete func() error
	if m.Complete != nil {
		complete = func() error { return m.Complete(w, p) }
	}
	return hooks{
		complete: complete,
		populate: func() error {
			if m.Populate == nil {
				return nil
			}
			return m.Populate(w, p)
		},
		measure: func() map[string]float64 {
			if m.Metrics == nil {
				return nil
			}
			return m.Metrics(w, p)
		},
		draw: func(s *picture.Surface) { m.Draw(w, p, (*Canvas)(s)) },
	}, nil
}

// checkPresets holds the defaults and sizes to the rules that users are held to.
func (m *model) checkPresets() error {
	for _, p := range m.params {
		if m.picksSize(p.name) {
			return fmt.Errorf("the parameter name %q is taken by Sizes", sizeParam)
		}
		if err := p.check(m.defaults); err != nil {
			return fmt.Errorf("in Defaults, %w", err)
		}
		for _, size := range m.sizeNames() {
			if err := p.check(m.sizes[size]); err != nil {
				return fmt.Errorf("in size %s, %w", size, err)
			}
		}
	}
	return nil
}

func (m *model) sizeNames() []string { return slices.Sorted(maps.Keys(m.sizes)) }
