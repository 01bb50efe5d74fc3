package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// A holding is state that the world keeps beside its entities, such as a
// resource or a grid. The fields are immutable; what state points at is guarded
// by the access sets during a tick, and by the user outside one.
type holding struct {
	holdingID
	world *World
	key   int           // in access sets
	state reflect.Value // a pointer to plain data
	// derived state is worked out from the rest, so the digest leaves it out.
	derived bool
}

// A holding is known by its kind and name or, for a resource or a relation, by its type.
type holdingID struct {
	kind, name string
	typ        reflect.Type
}

func (id holdingID) String() string {
	if id.typ != nil {
		return fmt.Sprintf("%s %v", id.kind, id.typ)
	}
	return fmt.Sprintf("%s %q", id.kind, id.name)
}

// holdings is guarded by World.mu.
type holdings struct {
	all  []*holding
	byID map[holdingID]*holding
}

// Components have the even keys in access sets, and holdings the odd ones.
func componentKey(t *store.Type) int { return 2 * t.ID }

// hold returns the holding with this ID and its state. If there is none, it
// makes one and passes the zero state to init.
func hold[S any](w *World, id holdingID, derived bool, init func(*S)) (*holding, *S) {
	w.mu.Lock()
	defer w.mu.Unlock()
	h := w.holdings.byID[id]
	if h == nil {
		state := new(S)
		if init != nil {
			init(state)
		}
		h = w.addHolding(id, reflect.ValueOf(state), derived)
	}
	state, ok := reflect.TypeAssert[*S](h.state)
	if !ok {
		panic(fmt.Sprintf("shoal: the world has a %v of another type; give this one its own name", id))
	}
	return h, state
}

func (w *World) allHoldings() []*holding {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.holdings.all
}

// addHolding needs w.mu.
func (w *World) addHolding(id holdingID, state reflect.Value, derived bool) *holding {
	all := &w.holdings
	if all.byID == nil {
		all.byID = map[holdingID]*holding{}
	}
	h := &holding{id, w, 2*len(all.all) + 1, state, derived}
	all.all, all.byID[id] = append(all.all, h), h
	if l, ok := reflect.TypeAssert[*links](state); ok {
		w.addRelation(relation{h, l})
	}
	return h
}

// stableName names a holding the same in every process.
func (w *World) stableName(h *holding) string {
	if h.typ != nil {
		return h.kind + " " + codec.TypeName(h.typ)
	}
	return h.String()
}
