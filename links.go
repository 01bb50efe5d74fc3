package shoal

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// links is the state of a relation: for each target, a list of its sources that
// is threaded through the nodes, so that every change takes constant time.
type links struct {
	OnDeath OnDeath
	Nodes   []linkNode // by entity index; 0 ends a list
}

type linkNode struct {
	Self, Target   Entity
	Previous, Next uint32 // among the target's sources
	First, Last    uint32 // of its own sources
}

// node returns e's node, or nil if it has none.
func (l *links) node(e Entity) *linkNode {
	if i := uint(e.Index()); i > 0 && i < uint(len(l.Nodes)) && l.Nodes[i].Self == e {
		return &l.Nodes[i]
	}
	return nil
}

func (l *links) target(source Entity) (Entity, bool) {
	if n := l.node(source); n != nil {
		return n.Target, n.Target != Entity{}
	}
	return Entity{}, false
}

func (l *links) sources(target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		if n := l.node(target); n != nil {
			for i := n.First; i != 0 && yield(l.Nodes[i].Self); {
				i = l.Nodes[i].Next
			}
		}
	}
}

// attach links a source that has no target.
func (l *links) attach(source, target Entity) {
	if n := int(max(source.Index(), target.Index())) + 1; n > len(l.Nodes) {
		l.Nodes = append(l.Nodes, make([]linkNode, n-len(l.Nodes))...)
	}
	s, t := &l.Nodes[source.Index()], &l.Nodes[target.Index()]
	s.Self, t.Self = source, target
	s.Target, s.Previous = target, t.Last
	if t.Last == 0 {
		t.First = source.Index()
	} else {
		l.Nodes[t.Last].Next = source.Index()
	}
	t.Last = source.Index()
}

// detach takes a source's target away, and reports whether it had one.
func (l *links) detach(source Entity) bool {
	s := l.node(source)
	if s == nil || s.Target == (Entity{}) {
		return false
	}
	t := &l.Nodes[s.Target.Index()]
	before, after := &t.First, &t.Last
	if s.Previous != 0 {
		before = &l.Nodes[s.Previous].Next
	}
	if s.Next != 0 {
		after = &l.Nodes[s.Next].Previous
	}
	*before, *after = s.Next, s.Previous
	s.Target, s.Previous, s.Next = Entity{}, 0, 0
	return true
}

// trim drops the nodes after the last that has a link.
func (l *links) trim() {
	n := len(l.Nodes)
	for n > 0 && l.Nodes[n-1] == (linkNode{Self: l.Nodes[n-1].Self}) {
		n--
	}
	l.Nodes = append([]linkNode(nil), l.Nodes[:n]...)
}

// The functions below resolve links at the end of a barrier. They need w.mu.

// relink carries out the link commands among the notes, in order. It returns
// the sources that end up with a dead target and must die of it.
func (w *World) relink(notes []note) (doomed []Entity) {
	type end struct {
		links  *links
		source Entity
	}
	var candidates []end
	var dangling map[end]bool // a later link may still save a candidate
	for i := range notes {
		n := &notes[i]
		if n.action.op() != opLink || n.skipped {
			continue
		}
		l := store.As[link](n.value)
		all, source := l.relation.links, n.entity
		wasDangling := dangling[end{all, source}]
		delete(dangling, end{all, source})
		w.applied++
		switch current, linked := all.target(source); {
		case !w.Alive(source):
		case l.remove:
			if !all.detach(source) && !wasDangling {
				w.applied--
				w.skip(func() error {
					return fmt.Errorf("shoal: removing the %v from %v did nothing: it has no target", l.relation.holding, source)
				})
			}
		case linked && current == l.target:
		case w.tie(l.target):
			all.detach(source)
			all.attach(source, l.target)
		default:
			if all.detach(source); all.OnDeath == Cascade {
				if dangling == nil {
					dangling = map[end]bool{}
				}
				candidates, dangling[end{all, source}] = append(candidates, end{all, source}), true
			}
		}
	}
	for _, c := range candidates {
		if dangling[c] {
			doomed = append(doomed, c.source)
		}
	}
	return doomed
}

// tie has the world hear of e's death, and reports whether e is alive.
func (w *World) tie(e Entity) bool {
	sh := w.store.ShardOf(e)
	if sh == nil {
		return false
	}
	sh.Lock()
	defer sh.Unlock()
	if !sh.Alive(e) {
		return false
	}
	sh.Tie(e, true)
	return true
}

// sever cuts a dead entity's links, and appends the sources that die with it.
func (w *World) sever(dead Entity, doomed []Entity) []Entity {
	for _, r := range w.relations {
		l := r.links
		n := l.node(dead)
		if n == nil {
			continue
		}
		l.detach(dead)
		for n.First != 0 {
			source := l.Nodes[n.First].Self
			if l.detach(source); l.OnDeath == Cascade {
				doomed = append(doomed, source)
			}
		}
		*n = linkNode{}
	}
	return doomed
}

func (w *World) addRelation(r relation) {
	if w.linkKind == nil {
		w.linkKind = w.store.Carrier(reflect.TypeFor[link]())
	}
	w.relations = append(slices.Clip(w.relations), r)
	w.sortRelations()
}

// sortRelations orders the relations by name, because their order decides that
// of cascades, and the order of registration must not.
func (w *World) sortRelations() {
	slices.SortStableFunc(w.relations, func(a, b relation) int {
		return cmp.Compare(w.stableName(a.holding), w.stableName(b.holding))
	})
}
