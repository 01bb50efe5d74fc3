// Package links keeps the lists of a relation: for each target, its sources. It
// also carries out a barrier's links and cascades, on several workers.
package links

import (
	"iter"

	"github.com/shoal-ecs/shoal/entity"
)

// Lists has, for each target, a list of its sources that is threaded through the
// nodes, so that every change takes constant time. The nodes are by entity index,
// and 0 ends a list. It is plain data, safe for concurrent reading.
type Lists []Node

// Node is an entity's part in [Lists]. Its layout is in snapshots.
type Node struct {
	Self, Target   entity.ID
	Previous, Next uint32 // among the target's sources
	First, Last    uint32 // of its own sources
}

// node returns e's node, or nil if it has none.
func (l Lists) node(e entity.ID) *Node {
	if i := uint(e.Index()); i > 0 && i < uint(len(l)) && l[i].Self == e {
		return &l[i]
	}
	return nil
}

// Target returns a source's target, if it has one.
func (l Lists) Target(source entity.ID) (entity.ID, bool) {
	if n := l.node(source); n != nil {
		return n.Target, n.Target != entity.ID{}
	}
	return entity.ID{}, false
}

// Sources yields a target's sources, in the order in which they were attached.
func (l *Lists) Sources(target entity.ID) iter.Seq[entity.ID] {
	return func(yield func(entity.ID) bool) {
		if n := l.node(target); n != nil {
			for i := n.First; i != 0 && yield((*l)[i].Self); {
				i = (*l)[i].Next
			}
		}
	}
}

// Attach links a source that has no target.
func (l *Lists) Attach(source, target entity.ID) {
	l.extend(int(max(source.Index(), target.Index())) + 1)
	(*l)[source.Index()].Self, (*l)[target.Index()].Self = source, target
	l.thread(source, target)
}

// extend makes sure of n nodes.
func (l *Lists) extend(n int) {
	if n > len(*l) {
		*l = append(*l, make([]Node, n-len(*l))...)
	}
}

// thread puts a source at the end of a target's list. Both have nodes.
func (l Lists) thread(source, target entity.ID) {
	s, t := &l[source.Index()], &l[target.Index()]
	s.Target, s.Previous = target, t.Last
	if t.Last == 0 {
		t.First = source.Index()
	} else {
		l[t.Last].Next = source.Index()
	}
	t.Last = source.Index()
}

// Detach takes a source's target away, and reports whether it had one.
func (l Lists) Detach(source entity.ID) bool {
	s := l.node(source)
	if s == nil || s.Target == (entity.ID{}) {
		return false
	}
	t := &l[s.Target.Index()]
	before, after := &t.First, &t.Last
	if s.Previous != 0 {
		before = &l[s.Previous].Next
	}
	if s.Next != 0 {
		after = &l[s.Next].Previous
	}
	*before, *after = s.Next, s.Previous
	s.Target, s.Previous, s.Next = entity.ID{}, 0, 0
	return true
}

// loosen leaves a source with a node, for which there must be room, and without a target.
func (l Lists) loosen(source entity.ID) {
	if !l.Detach(source) {
		l[source.Index()].Self = source
	}
}

// Drop cuts all of e's links, and appends those who were its sources.
func (l Lists) Drop(e entity.ID, sources []entity.ID) []entity.ID {
	n := l.node(e)
	if n == nil {
		return sources
	}
	l.Detach(e)
	for at := n.First; at != 0; {
		s := &l[at]
		sources, at = append(sources, s.Self), s.Next
		s.Target, s.Previous, s.Next = entity.ID{}, 0, 0
	}
	*n = Node{}
	return sources
}

// Trim drops the nodes after the last that has a link.
func (l *Lists) Trim() {
	n := len(*l)
	for n > 0 && (*l)[n-1] == (Node{Self: (*l)[n-1].Self}) {
		n--
	}
	*l = append(Lists(nil), (*l)[:n]...)
}

// Valid reports whether every node is of a live entity, and the lists of sources
// are the targets read backwards. They may not be if they came from a file.
func (l Lists) Valid(alive func(entity.ID) bool) bool {
	sources, listed := 0, 0
	for i, n := range l {
		if n == (Node{}) {
			continue
		}
		if uint(n.Self.Index()) != uint(i) || !alive(n.Self) || n.Target == (entity.ID{}) && n.Previous|n.Next != 0 {
			return false
		}
		if n.Target != (entity.ID{}) {
			sources++
		}
		// Each node must point back at the one before, so the walk cannot loop.
		var previous uint32
		for at := n.First; at != 0; previous, at = at, l[at].Next {
			if uint(at) >= uint(len(l)) || l[at].Target != n.Self || l[at].Previous != previous {
				return false
			}
			listed++
		}
		if n.Last != previous {
			return false
		}
	}
	return sources == listed
}
