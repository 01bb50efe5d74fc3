package shoal

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/store"
)

// An image is all that decides a world's future, as a snapshot had it. Making
// one can fail and installing it cannot, so Load changes all or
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

// accepts returns an error unless the image suits the limit and the parts of w.
func (w *World) accepts(img *image) error {
	if err := w.hasRoom(img.entities.Len(), img.limit); err != nil {
		return err
	}
	for _, held := range img.parts {
		if p := w.parts.byID[held.like.partID]; p != nil {
			if err := p.accepts(held.state, img.entities.Alive); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasRoom returns an error unless w can take so many entities from a world with that limit.
func (w *World) hasRoom(n, limit int64) error {
	if limit = cmp.Or(w.census.limit, limit); limit > 0 && n > limit {
		return fmt.Errorf("%w: there are %d entities, and the world may hold %d; raise shoal.Limit", ErrLimit, n, limit)
	}
	return nil
}

// accepts returns an error unless a state, which is no world's yet, suits the part.
func (p *Part) accepts(state reflect.Value, alive func(Entity) bool) error {
	if p.state.Type() != state.Type() {
		return fmt.Errorf("the %v has another type; define both worlds alike", p)
	}
	err := p.definition.Validate(&state, alive)
	if errors.Is(err, errMalformed) {
		return fmt.Errorf("the %v %w", p, err)
	} else if err != nil {
		return fmt.Errorf("the %v %w, or have Load leave it out with shoal.Discard(w, %q)", p, err, p.world.typeNames.saved(p))
	}
	return nil
}

// resume takes over another world's seed, tick and limit.
func (w *World) resume(seed, tick uint64, limit int64) {
	w.reseeding.Lock()
	defer w.reseeding.Unlock()
	w.seed = seed
	w.tick.Store(tick)
	if w.census.limit == 0 && limit > 0 {
		w.census.limit = limit
	}
}

// install keeps every address that a handle or a system may have.
func (w *World) install(img *image) {
	w.resume(img.seed, img.tick, img.limit)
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
