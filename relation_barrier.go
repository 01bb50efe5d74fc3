package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/store"
)

// The functions below resolve links at the end of a barrier. They need w.mu.

// relink carries out the link commands among the followUps, in order. It returns
// the sources that end up with a dead target and must die of it.
func (w *World) relink(followUps []followUp) (doomed []Entity) {
	type end struct {
		relation *relationState
		source   Entity
	}
	var candidates []end
	var dangling map[end]bool // a later link may still save a candidate
	for i := range followUps {
		n := &followUps[i]
		if n.action.op() != opLink || n.skipped {
			continue
		}
		l := store.As[link](n.value)
		all, source := l.relation.state, n.entity
		wasDangling := dangling[end{all, source}]
		delete(dangling, end{all, source})
		w.counts.applied++
		switch current, linked := all.Nodes.Target(source); {
		case !w.Alive(source):
		case l.remove:
			if !all.Nodes.Detach(source) && !wasDangling {
				w.counts.applied--
				w.skip(func() error {
					return fmt.Errorf("shoal: removing the %v from %v did nothing: it has no target", l.relation.part, source)
				})
			}
		case linked && current == l.target:
		case w.refer(l.target):
			all.Nodes.Detach(source)
			all.Nodes.Attach(source, l.target)
		default:
			if all.Nodes.Detach(source); all.OnDeath == Cascade {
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

// refer has the world hear of e's death, and reports whether e is alive.
func (w *World) refer(e Entity) bool {
	sh := w.store.ShardOf(e)
	if sh == nil {
		return false
	}
	sh.Lock()
	defer sh.Unlock()
	if !sh.Alive(e) {
		return false
	}
	sh.SetReferenced(e, true)
	return true
}

// sever cuts a dead entity's links, and appends the sources that die with it.
func (w *World) sever(dead Entity, doomed []Entity) []Entity {
	for _, r := range w.relations.all {
		if bereft := r.state.Nodes.Drop(dead, doomed); r.state.OnDeath == Cascade {
			doomed = bereft
		} else {
			doomed = bereft[:len(doomed)]
		}
	}
	return doomed
}
