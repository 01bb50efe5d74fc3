package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal"
)

// state has each edge twice, in a list of each end. Its layout is in docs/formats.md.
// In a tick it changes only at barriers.
type state[V any] struct {
	Directed bool
	Out, In  lists[V] // an undirected graph keeps both halves in Out
}

func (s *state[V]) incoming() *lists[V] {
	if s.Directed {
		return &s.In
	}
	return &s.Out
}

func (s *state[V]) link(from, to shoal.Entity, v V) {
	s.Out.reach(from.Index())
	s.Out.put(from, to, v)
	s.incoming().reach(to.Index())
	s.incoming().put(to, from, v)
}

func (s *state[V]) dropEmptyBlocks() {
	s.Out.dropEmptyBlocks()
	s.In.dropEmptyBlocks()
}

func (s *state[V]) value(from, to shoal.Entity) (v V, found bool) {
	side := &s.Out
	if in := s.incoming(); len(in.of(to)) < len(side.of(from)) {
		side, from, to = in, to, from
	}
	if list := side.of(from); len(list) > 0 {
		if at := side.blockOf(from).find(from, to); at >= 0 {
			return list[at].Value, true
		}
	}
	return v, false
}

func (s *state[V]) edges() (n int) {
	for i := range s.Out.Blocks {
		if b := &s.Out.Blocks[i]; s.Directed {
			n += b.Halves
		} else {
			n += b.Rising
		}
	}
	return n
}

// definition is immutable.
type definition[V any] struct{ directed bool }

var _ shoal.Forgetter[state[int]] = definition[int]{}

func manner(directed bool) string {
	if directed {
		return "directed"
	}
	return "undirected"
}

// NewState has empty slices, as a graph does that has lost its edges: a digest tells them from nil.
func (d definition[V]) NewState() *state[V] {
	return &state[V]{d.directed, lists[V]{[]block[V]{}}, lists[V]{[]block[V]{}}}
}

func (definition[V]) Trim(s *state[V]) {
	s.Out.trim()
	s.In.trim()
}

func (definition[V]) Forget(s *state[V], dead []shoal.Entity) {
	for _, e := range dead {
		if s.Out.cut(e, s.incoming()); s.Directed {
			s.In.cut(e, &s.Out)
		}
	}
	s.dropEmptyBlocks()
}

func (d definition[V]) Validate(s *state[V], alive func(shoal.Entity) bool) error {
	if s.Directed != d.directed {
		return fmt.Errorf("was %s and is now %s; define it as it was", manner(s.Directed), manner(d.directed))
	}
	if !s.Out.valid(alive) || !s.In.valid(alive) || !s.Directed && len(s.In.Blocks) > 0 ||
		!s.Out.mirroredIn(s.incoming()) || !s.In.mirroredIn(&s.Out) {
		return errors.New("has malformed data; use another snapshot")
	}
	return nil
}

// valid checks each list by itself, and leaves the long ones indexed.
func (l *lists[V]) valid(alive func(shoal.Entity) bool) bool {
	for number := range l.Blocks {
		b, halves, rises := &l.Blocks[number], 0, 0
		if len(b.Nodes) != blockSize && b.Nodes != nil {
			return false
		}
		for i, n := range b.Nodes {
			if n.Self == (shoal.Entity{}) && n.Neighbours == nil {
				continue
			}
			if !alive(n.Self) || uint64(n.Self.Index()) != uint64(number)*blockSize+uint64(i) || len(n.Neighbours) == 0 {
				return false
			}
			for at, other := range n.Neighbours {
				if b.seek(n.Self, other.Entity) != at {
					return false
				}
				halves, rises = halves+1, rises+rising(n.Self, other.Entity)
			}
		}
		if halves != b.Halves || rises != b.Rising {
			return false
		}
	}
	return true
}

// mirroredIn reports whether each half of an edge has its other half.
func (l *lists[V]) mirroredIn(others *lists[V]) bool {
	for i := range l.Blocks {
		for _, n := range l.Blocks[i].Nodes {
			if slices.ContainsFunc(n.Neighbours, func(to Neighbour[V]) bool {
				return len(others.of(to.Entity)) == 0 || others.blockOf(to.Entity).find(to.Entity, n.Self) < 0
			}) {
				return false
			}
		}
	}
	return true
}
