package shoal

import (
	"errors"
	"fmt"
	"reflect"
)

// A validator is the state of a holding that has rules of its own. A checksum
// shows that a file is as it was written, not that Save wrote it, so whatever
// could later index out of range or loop for ever is checked on the way in.
type validator interface {
	// validate completes "the grid so-and-so…" if the state is broken, or does
	// not suit the holding that is to take it.
	validate(held *holding, alive func(Entity) bool) error
}

var errMalformed = errors.New("has malformed data")

// sameShape returns an error unless a setting is as the world has defined it.
func sameShape[T comparable](saved, defined T) error {
	if saved != defined {
		return fmt.Errorf("was %+v and is now %+v; define it as it was", saved, defined)
	}
	return nil
}

func wellFormed(ok bool) error {
	if !ok {
		return errMalformed
	}
	return nil
}

// stateIn returns the present state of held, which has the type of like.
func stateIn[S any](_ *S, held *holding) *S {
	state, _ := reflect.TypeAssert[*S](held.state)
	return state
}

func (s *gridState[T]) validate(held *holding, _ func(Entity) bool) error {
	if err := sameShape(s.Lattice, stateIn(s, held).Lattice); err != nil {
		return err
	}
	return wellFormed(len(s.Cells) == s.Lattice.Len())
}

func (s *occupantsState) validate(held *holding, _ func(Entity) bool) error {
	if err := sameShape(s.Lattice, stateIn(s, held).Lattice); err != nil {
		return err
	}
	return wellFormed(s.Index.Valid() && (len(s.Index.Starts) == 0 || len(s.Index.Starts) == s.Lattice.Len()+1))
}

func (s *neighboursState[P]) validate(held *holding, _ func(Entity) bool) error {
	type shape struct {
		Box    Box
		Radius float64
	}
	defined := stateIn(s, held)
	if err := sameShape(shape{s.Box, s.Radius}, shape{defined.Box, defined.Radius}); err != nil {
		return err
	}
	return wellFormed(s.Index.Valid(&s.Cells))
}

func (s *surveyState[R]) validate(held *holding, _ func(Entity) bool) error {
	if defined := stateIn(s, held).Of; s.Of != defined {
		return fmt.Errorf("was of the neighbours %q and is now of %q; define it as it was", s.Of, defined)
	}
	return wellFormed(s.Pairs.Valid())
}

func (s *messagesState[T]) validate(*holding, func(Entity) bool) error {
	for _, bag := range s.Bags {
		if !bag.Mail.Valid() {
			return errMalformed
		}
	}
	return nil
}

// Of all reductions, only a histogram has settings in its value.
func (s *reductionState[T]) validate(held *holding, _ func(Entity) bool) error {
	saved, ok := any(&s.Value).(*Histogram)
	if !ok {
		return nil
	}
	type shape struct {
		Low, High float64
		Bins      int
	}
	initial, _ := reflect.TypeAssert[*reductionState[Histogram]](held.initial())
	if h := initial.Value; len(h.Bins) > 0 {
		return sameShape(shape{saved.Low, saved.High, len(saved.Bins)}, shape{h.Low, h.High, len(h.Bins)})
	}
	return nil
}

func (l *links) validate(held *holding, alive func(Entity) bool) error {
	if l.OnDeath != stateIn(l, held).OnDeath {
		return errors.New("had the other OnDeath; define it as it was")
	}
	sources, listed := 0, 0
	for i, n := range l.Nodes {
		if n == (linkNode{}) {
			continue
		}
		if uint(n.Self.Index()) != uint(i) || !alive(n.Self) || n.Target == (Entity{}) && n.Previous|n.Next != 0 {
			return errMalformed
		}
		if n.Target != (Entity{}) {
			sources++
		}
		// Each node must point back at the one before, so the walk cannot loop.
		var previous uint32
		for at := n.First; at != 0; previous, at = at, l.Nodes[at].Next {
			if uint(at) >= uint(len(l.Nodes)) || l.Nodes[at].Target != n.Self || l.Nodes[at].Previous != previous {
				return errMalformed
			}
			listed++
		}
		if n.Last != previous {
			return errMalformed
		}
	}
	return wellFormed(sources == listed)
}
