package links

import (
	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// A cascade goes in rounds: the dead lose their links, and their sources are the
// next to die, in the order of the dead, of the relations and of the lists. A wide
// round is shared. A chain has one death in a round, and one list can only be
// walked from its end, so neither of those can be.

// Despawn ends the life of e, which is alive in the locked shard. The cascade's
// deaths are in the fixed order when sorted by order, and then by call.
type Despawn func(member int, sh *store.Shard, e entity.ID, order uint64, call uint32)

// A round is cut into about so many pieces, within these bounds on their length.
const (
	roundPieces                 = 256
	shortestPiece, longestPiece = 16, 2048
)

// cascade is the state of [Work.Cascade].
type cascade struct {
	despawn Despawn
	round   [][]entity.ID // in pieces; an entity that came twice is zero the second time
	size    int           // of the round
	found   [][]entity.ID // for each piece, the sources that die with it
	side    int           // which of the hands' orphans the next round goes into
	order   uint64        // of the round's first piece
	victims commands.Queue[victim]
	listing bool // the links that are cut
}

// A Link is a source's target in the relation with this number.
type Link struct {
	Source, Target entity.ID
	Relation       uint32
}

// A victim is an entity with its place in its piece.
type victim struct {
	entity entity.ID
	at     uint32
}

// Cascade cuts the links of the dead, and despawns the doomed and then all who
// die of these deaths. It returns how many it despawned, and spoils both slices.
// If asked to, it lists the links that it cut, in any order; the list is good until the next call.
func (w *Work) Cascade(dead, doomed []entity.ID, listCuts bool) (deaths int, cuts []Link) {
	first := w.hands[0]
	w.order, w.listing, first.cuts = 0, listCuts, first.cuts[:0]
	w.found = append(w.found[:0], dead)
	w.cut(nil)
	// A few roots may have large families, so they are shared sooner.
	for wide := len(dead) > shortestPiece; w.size+len(doomed) > 0; wide, doomed = w.size >= Wide, nil {
		if w.side ^= 1; wide {
			w.severWide()
		} else {
			w.severNarrow()
		}
		if w.cut(doomed); w.size >= Wide {
			deaths += w.killWide()
		} else {
			deaths += w.killNarrow()
		}
		w.order += uint64(len(w.round))
	}
	for _, h := range w.hands[1:] {
		first.cuts, h.cuts = append(first.cuts, h.cuts...), h.cuts[:0]
	}
	return deaths, first.cuts
}

// cut makes a round of the given entities and those that were found.
func (w *Work) cut(first []entity.ID) {
	w.round, w.size = w.round[:0], len(first)
	for _, part := range w.found {
		w.size += len(part)
	}
	length := min(max(w.size/roundPieces, shortestPiece), longestPiece)
	w.addPieces(first, length)
	for _, part := range w.found {
		w.addPieces(part, length)
	}
}

func (w *Work) addPieces(part []entity.ID, length int) {
	for len(part) > 0 {
		n := min(len(part), length)
		w.round, part = append(w.round, part[:n]), part[n:]
	}
}

func (w *Work) severNarrow() {
	orphans := &w.hands[0].orphans[w.side]
	*orphans = (*orphans)[:0]
	for _, piece := range w.round {
		*orphans = w.drop(w.hands[0], piece, *orphans)
	}
	w.found = append(w.found[:0], *orphans)
}

// drop cuts the links of the dead, and appends the sources that die with them.
func (w *Work) drop(h *Hand, dead, orphans []entity.ID) []entity.ID {
	for _, e := range dead {
		for _, number := range w.relations.Ordered {
			r, before := w.relations.Numbered[number], len(orphans)
			if w.listing {
				h.listLinks(e, number)
			}
			if orphans = r.Drop(e, orphans); !r.Cascade {
				orphans = orphans[:before]
			}
		}
	}
	return orphans
}

// listLinks lists the links to and from e, which are about to be cut.
func (h *Hand) listLinks(e entity.ID, relation uint32) {
	r := h.work.relations.Numbered[relation]
	if target, ok := r.Target(e); ok && target != e {
		h.cuts = append(h.cuts, Link{e, target, relation})
	}
	for source := range r.Sources(e) {
		h.cuts = append(h.cuts, Link{source, e, relation})
	}
}

// severWide first takes the dead off their targets' lists. After that each
// touches only its own lists.
func (w *Work) severWide() {
	w.Crew.Each(len(w.round), w.size >= Wide, w.steps.prune)
	w.detachAll()
	for _, h := range w.hands {
		h.orphans[w.side] = h.orphans[w.side][:0]
	}
	w.found = append(w.found[:0], w.round...)
	w.Crew.Each(len(w.round), true, w.steps.orphan)
}

// prune has a piece's dead leave their targets. Most have no link left, and
// those it is done with.
func (w *Work) prune(member, task int) {
	h, piece, kept := w.hands[member], w.round[task], 0
	for _, e := range piece {
		linked := false
		for number, r := range w.relations.Numbered {
			switch n := r.node(e); {
			case n == nil:
			case n.Target != entity.ID{}:
				h.leaves.Push(bucketOf(n.Target), 0, source{e, uint32(number)})
				if w.listing {
					h.cuts = append(h.cuts, Link{e, n.Target, uint32(number)})
				}
				linked = true
			case n.First != 0:
				linked = true
			default:
				*n = Node{}
			}
		}
		if linked {
			piece[kept] = e
			kept++
		}
	}
	w.round[task] = piece[:kept]
}

func (w *Work) orphan(member, task int) {
	orphans := &w.hands[member].orphans[w.side]
	before := len(*orphans)
	*orphans = w.drop(w.hands[member], w.round[task], *orphans)
	w.found[task] = (*orphans)[before:]
}

func (w *Work) killNarrow() (deaths int) {
	var held *store.Shard
	for i, piece := range w.round {
		for at, e := range piece {
			if held = relock(held, w.store.ShardOf(e)); held.Alive(e) {
				w.despawn(0, held, e, w.order+uint64(i), uint32(at))
				deaths++
			} else {
				piece[at] = entity.ID{}
			}
		}
	}
	relock(held, nil)
	return deaths
}

// killWide gives each shard its deaths in the order that killNarrow would, so the
// rows end up the same.
func (w *Work) killWide() (deaths int) {
	w.Crew.Each(len(w.round), true, w.steps.deal)
	w.lists, _ = w.victims.Lists()
	w.Crew.Each(len(w.lists), true, w.steps.kill)
	w.victims.Reset()
	for _, h := range w.hands {
		deaths, h.deaths = deaths+h.deaths, 0
	}
	return deaths
}

func (w *Work) deal(member, task int) {
	victims := w.hands[member].victims
	for at, e := range w.round[task] {
		victims.Push(int(e.Index()/shard.Size), uint64(task), victim{e, uint32(at)})
	}
}

func (w *Work) kill(member, task int) {
	h, sh := w.hands[member], w.store.Shards()[w.lists[task]]
	sh.Lock()
	defer sh.Unlock()
	for piece, run := range h.victims.Merge(sh.Number) {
		for _, v := range run {
			if sh.Alive(v.entity) {
				w.despawn(member, sh, v.entity, w.order+piece, v.at)
				h.deaths++
			} else {
				w.round[piece][v.at] = entity.ID{}
			}
		}
	}
}
