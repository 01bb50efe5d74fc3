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
	holdingKind
	world *World
	key   int           // in access sets
	state reflect.Value // a pointer to plain data
}

// holdingKind is what a holding has in common with its twins in clones.
type holdingKind struct {
	holdingID
	nature
	initial func() reflect.Value // returns a new state
}

// nature says what a holding takes part in.
type nature uint8

const (
	primary  nature = iota // the digest and snapshots
	derived                // snapshots; the digest covers it in some other way
	fleeting               // neither, since nothing in it outlasts a tick
)

func (h *holding) codec() *codec.Codec { return codec.Compile(h.state.Type().Elem()) }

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
func hold[S any](w *World, id holdingID, n nature, init func(*S)) (*holding, *S) {
	w.mu.Lock()
	defer w.mu.Unlock()
	h := w.holdings.byID[id]
	if h == nil {
		kind := holdingKind{id, n, func() reflect.Value {
			state := new(S)
			if init != nil {
				init(state)
			}
			return reflect.ValueOf(state)
		}}
		h = w.addHolding(kind, kind.initial())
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
func (w *World) addHolding(kind holdingKind, state reflect.Value) *holding {
	all := &w.holdings
	if all.byID == nil {
		all.byID = map[holdingID]*holding{}
	}
	h := &holding{kind, w, 2*len(all.all) + 1, state}
	all.all, all.byID[kind.holdingID] = append(all.all, h), h
	if l, ok := reflect.TypeAssert[*links](state); ok {
		w.addRelation(relation{h, l})
	}
	return h
}

// stableName names a holding the same in every process. It needs w.mu.
func (w *World) stableName(h *holding) string {
	if h.typ != nil {
		return h.kind + " " + w.typeName(h.typ)
	}
	return h.String()
}
