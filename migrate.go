package shoal

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// migrations is what a model has declared about older files. It is guarded by World.mu.
type migrations struct {
	rules     codec.Rules
	discarded []string
}

// MatchFields lets [World.Load] read a T that was saved with another layout, wherever it occurs: as
// a component, a resource, a grid's cell or a message, or inside any of those. Fields are matched
// by name at any depth. Dropped fields are skipped, and added fields get a copy of their value in
// defaults. Arrays may have grown, and numbers may have widened if no value can be lost.
//
// Added fields of the elements of a slice or map are zero, unless their type has a MatchFields call
// of its own. A bundle is not saved as a value, so call MatchFields for the component that changed.
// MatchFields panics if T cannot be saved.
func MatchFields[T any](w *World, defaults T) {
	w.enter()
	defer w.mu.Unlock()
	if err := codec.Match(&w.migrations.rules, defaults); err != nil {
		panic(fmt.Sprintf("shoal: MatchFields: %v", err))
	}
}

// Convert lets [World.Load] turn a value that was saved with the layout of Old into a New, wherever
// a New occurs. A component or resource that was saved under Old's name also becomes a New, if the
// world has no type of that name. [NameType] can set Old's name. Old need not be registered.
//
// Conversions chain, so each version of a type needs only a conversion from the version before.
// They must not form a loop. An error from convert fails the Load. Other calls on the world wait
// for Load, so convert must not call the world.
func Convert[Old, New any](w *World, convert func(Old) (New, error)) {
	w.enter()
	defer w.mu.Unlock()
	if convert == nil || !codec.Convert(&w.migrations.rules, convert) {
		panic(fmt.Sprintf("shoal: Convert[%v, %v] has no function, or leads from a type back to itself; "+
			"give each version a type of its own", reflect.TypeFor[Old](), reflect.TypeFor[New]()))
	}
}

// Discard lets [World.Load] skip a saved component, resource, grid or other part that the world
// lacks, or has in an incompatible form. Saved state that fits is still loaded. Name the state as
// Load's error does, by its kind and its name: "component main.Age", "grid heat". Discarding a
// component does not discard its entities.
func Discard(w *World, what string) {
	if !strings.Contains(what, " ") {
		panic(fmt.Sprintf(`shoal: Discard(%q) lacks a kind; give one before the name, as in "component main.Age" or "grid heat"`, what))
	}
	w.enter()
	defer w.mu.Unlock()
	w.migrations.discarded = append(w.migrations.discarded, what)
}

func (m *migrations) discards(what string) bool { return slices.Contains(m.discarded, what) }

// A destination is what a world has for something in a file.
type destination[T any] struct {
	holder  T
	typ     reflect.Type
	savedAs reflect.Type // typ, or the forerunner that has the saved name
}

// destinationOf finds the holder with a name or, failing that, the one whose type is converted
// from a type of that name. The function nameAs gives a holder's name if it had another type.
func destinationOf[T any](rules *codec.Rules, name string, known map[string]T,
	typeOf func(T) reflect.Type, nameAs func(T, reflect.Type) string,
) (found destination[T], err error) {
	if holder, ok := known[name]; ok {
		return destination[T]{holder, typeOf(holder), typeOf(holder)}, nil
	}
	for _, own := range slices.Sorted(maps.Keys(known)) {
		typ := typeOf(known[own])
		olds := rules.Forerunners(typ)
		// Of several versions with one name this is the latest, and the layout decides among them.
		i := slices.IndexFunc(olds, func(old reflect.Type) bool { return nameAs(known[own], old) == name })
		if i < 0 {
			continue
		}
		if found.typ != nil {
			return destination[T]{}, fmt.Errorf("it converts both to %v and to %v; keep one of the calls of shoal.Convert", found.typ, typ)
		}
		found = destination[T]{known[own], typ, olds[i]}
	}
	if found.typ == nil {
		return found, errMissing
	}
	return found, nil
}

var errMissing = errors.New("the world does not; register it before Load, give a renamed type its old name with shoal.NameType")

// plan returns nil if the values can be read as they are.
func (to destination[T]) plan(rules *codec.Rules, what, layout string, now *codec.Codec) (*codec.Migration, error) {
	if to.savedAs == to.typ && layout == now.Layout() {
		return nil, nil
	}
	m, err := rules.Plan(layout, to.savedAs, to.typ)
	if err != nil {
		return nil, fmt.Errorf("the %s has changed since the snapshot: %w; declare how it loads with shoal.MatchFields or "+
			"shoal.Convert, %s", what, err, orDiscard(what))
	}
	return m, nil
}

func orDiscard(what string) string {
	return fmt.Sprintf("or leave it out with shoal.Discard(w, %q)", what)
}

func nowhere(what string, why error) error {
	return fmt.Errorf("the snapshot has the %s, and %w, %s", what, why, orDiscard(what))
}

// decodeTypes reads the list of component types. One that cannot be loaded is only an error if it has values.
func (w *World) decodeTypes(d *codec.Decoder, known map[string]*store.Type) (sources []store.Source) {
	rules := &w.migrations.rules
	decodeSorted(d, func(name string) error {
		what, layout := "component "+name, d.String()
		to, err := destinationOf(rules, name, known, func(t *store.Type) reflect.Type { return t.Go },
			func(_ *store.Type, old reflect.Type) string { return w.typeNames.of(old) })
		s := store.Source{Type: to.holder}
		if err != nil {
			s.Refusal = nowhere(what, err)
		} else {
			s.Migration, s.Refusal = to.plan(rules, what, layout, s.Type.Codec())
			if holders := rules.MatchedHolders(to.typ); s.Refusal != nil && holders != nil {
				s.Refusal = fmt.Errorf("%w; MatchFields of %s does not cover it, since a bundle's components are saved one by one", s.Refusal, holders[0])
			}
		}
		if (s.Refusal != nil || to.savedAs != to.typ) && w.migrations.discards(what) {
			s = store.Source{}
			s.Migration, s.Refusal = codec.Skip(layout)
		}
		sources = append(sources, s)
		return nil
	})
	return sources
}

func (w *World) decodeParts(d *codec.Decoder, img *image, known map[string]*Part) {
	filled := map[*Part]string{}
	decodeSorted(d, func(name string) error {
		layout, discard := d.String(), w.migrations.discards(name)
		p, m, err := w.planPart(name, layout, known)
		if discard && (err != nil || p != known[name]) {
			if m, err = codec.Skip(layout); err == nil {
				m.Value(d, nil)
			}
			return err
		}
		if err != nil {
			return err
		}
		if other, taken := filled[p]; taken {
			return fmt.Errorf("the %s and the %s both become the %v; leave one out with shoal.Discard", other, name, p)
		}
		filled[p] = name
		state := reflect.New(p.state.Type().Elem())
		if m == nil {
			d.Values(p.codec(), state.UnsafePointer(), 1)
		} else {
			m.Value(d, state.UnsafePointer())
		}
		if d.Err() == nil && (!discard || p.definition.Validate(&state, img.entities.Alive) == nil) {
			img.parts = append(img.parts, partImage{p, state})
		}
		return nil
	})
}

func (w *World) planPart(name, layout string, known map[string]*Part) (*Part, *codec.Migration, error) {
	rules := &w.migrations.rules
	to, err := destinationOf(rules, name, known, func(p *Part) reflect.Type { return p.state.Type().Elem() },
		func(p *Part, old reflect.Type) string { return p.kind + " " + w.typeNames.of(old) })
	if err != nil {
		return nil, nil, nowhere(name, err)
	}
	m, err := to.plan(rules, name, layout, to.holder.codec())
	return to.holder, m, err
}
