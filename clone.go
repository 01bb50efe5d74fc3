package shoal

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/store"
)

// An image is all that decides a world's future, apart from any world. Making
// one can fail and installing it cannot, so Load and Restore change all or
// nothing. It belongs to one goroutine, and is used up by install.
type image struct {
	seed, tick uint64
	limit      int64
	entities   *store.Image
	names      map[Entity]string
	systems    map[string]systemState
	parts      []partImage
}

// A partImage is a state for a part like this one.
type partImage struct {
	like  *Part
	state reflect.Value
}

// Clone returns a world with exactly w's future, which shares no mutable memory
// with it. It takes what [World.Save] takes, and fails where that does. It has
// w's types, resources, grids and limit, but no observers, [Strict] report or
// schedule: call the function that defines the model on it. Transient fields are
// zero in it, and marshalling methods may be called on several goroutines at once.
//
// Clone works between ticks, also in an observer that is called then. In a tick,
// even in an exclusive system or an observer, it returns [ErrRunning], and on a
// locked world [ErrLocked]. To clone after every tick, run one at a time.
func (w *World) Clone() (*World, error) {
	twin := NewWorld()
	err := w.betweenTicks(func() error {
		img, err := w.image()
		if err == nil {
			twin.typeNames = maps.Clone(w.typeNames)
			twin.install(img)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("shoal: Clone: %w", err)
	}
	return twin, nil
}

// Restore rolls w back, in place, to the state of another world: as a rule, a
// clone of it. That one is not changed, and can be restored again.
//
// The components, queries, schedules and observers made for w stay usable, and
// no observer is called. Entity handles issued since the clone must be
// discarded, because they will be issued again. So must pointers and slices into
// w, except those to resources. The [Limit] and transient fields fare as in
// [World.Load]. On an error w is as it was.
//
// Restore works between ticks, also in an observer that is called then. In a tick,
// even in an exclusive system or an observer, it returns [ErrRunning], and on a
// locked world [ErrLocked]. That goes for both worlds. Calls still owed to
// observers are made afterwards, though their changes may have been undone.
func (w *World) Restore(from *World) error {
	var img *image
	err := from.betweenTicks(func() (err error) {
		img, err = from.image()
		return err
	})
	if err == nil {
		err = w.betweenTicks(func() error {
			if err := w.accepts(img); err != nil {
				return err
			}
			w.resetOthers(img)
			w.install(img)
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("shoal: Restore: %w", err)
	}
	return nil
}

// The functions below need a world that is left alone.

// storable returns an error for the first value that no snapshot could hold.
func (w *World) storable() error {
	hasValues := w.store.UsedTypes()
	for _, t := range w.store.Types() {
		if hasValues[t] && t.Codec().Storable() != nil {
			return t.Codec().Storable()
		}
	}
	for _, p := range w.parts.all {
		if err := p.codec().Storable(); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

// image copies the world.
func (w *World) image() (*image, error) {
	if err := w.storable(); err != nil {
		return nil, err
	}
	entities, err := w.store.Image()
	if err != nil {
		return nil, err
	}
	img := &image{w.seed, w.Tick(), w.census.limit, entities, maps.Clone(w.names.of), map[string]systemState{}, nil}
	for name, state := range w.schedules.systems {
		img.systems[name] = *state
	}
	for _, p := range w.parts.all {
		state := reflect.New(p.state.Type().Elem())
		if err := p.codec().Copy(state.UnsafePointer(), p.state.UnsafePointer(), 1); err != nil {
			return nil, fmt.Errorf("%v: %w", p, err)
		}
		img.parts = append(img.parts, partImage{p, state})
	}
	return img, nil
}

// accepts returns an error unless the image suits the limit and the parts of w.
func (w *World) accepts(img *image) error {
	if n, limit := img.entities.Len(), cmp.Or(w.census.limit, img.limit); limit > 0 && n > limit {
		return fmt.Errorf("%w: there are %d entities, and the world may hold %d; raise shoal.Limit", ErrLimit, n, limit)
	}
	for _, held := range img.parts {
		p := w.parts.byID[held.like.partID]
		if p == nil {
			continue
		}
		if p.state.Type() != held.state.Type() {
			return fmt.Errorf("the %v has another type; define both worlds alike", p)
		}
		if err := p.definition.Validate(&held.state, img.entities.Alive); errors.Is(err, errMalformed) {
			return fmt.Errorf("the %v %w", p, err)
		} else if err != nil {
			return fmt.Errorf("the %v %w, or have Load leave it out with shoal.Discard(w, %q)", p, err, w.typeNames.saved(p))
		}
	}
	return nil
}

// resetOthers takes the parts that the image lacks back to how they started.
func (w *World) resetOthers(img *image) {
	has := map[partID]bool{}
	for _, held := range img.parts {
		has[held.like.partID] = true
	}
	for _, p := range w.parts.all {
		if !has[p.partID] {
			p.codec().Move(p.state.UnsafePointer(), p.definition.NewState().UnsafePointer())
		}
	}
}

// install keeps every address that a handle or a system may have.
func (w *World) install(img *image) {
	w.reseeding.Lock()
	w.seed = img.seed
	w.tick.Store(img.tick)
	w.reseeding.Unlock()
	if w.census.limit == 0 && img.limit > 0 {
		w.census.limit = img.limit
	}
	w.store.Install(img.entities)
	w.census.population.Store(int64(w.Len()))
	for _, state := range w.schedules.systems {
		*state = systemState{}
	}
	for name, state := range img.systems {
		*w.schedules.stateOf(name) = state
	}
	for _, held := range img.parts {
		if p := w.parts.byID[held.like.partID]; p != nil {
			p.codec().Move(p.state.UnsafePointer(), held.state.UnsafePointer())
		} else {
			w.parts.add(w, held.like.partKind, held.state)
		}
	}
	w.findRelations()
	w.names = names{}
	for e, name := range img.names {
		w.names.add(e, name)
		w.refer(e)
	}
	for _, r := range w.relations.all {
		for i := range r.state.Nodes {
			if e := r.state.Nodes[i].Self; e != (Entity{}) {
				w.refer(e)
			}
		}
	}
}
