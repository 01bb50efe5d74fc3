package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// A stretch of spawns and despawns is applied together: its deaths first, and
// then its births, which take the rows of the dead. That shows only in the order
// of rows. Where a stretch ends must depend on the commands alone, and not on how
// they are cut into runs, or on whether anyone observes them.

// turnover is a recorder's scratch space for a stretch, and for links.
type turnover struct {
	linking
	births   []birth
	deaths   [store.BatchSize]*command
	entities [store.BatchSize]Entity
	values   [store.BatchSize]store.Value
}

type birth struct {
	*command
	order uint64
}

// applyRun is apply for the next of a shard's runs. It may leave a stretch open,
// for the next run or for endStretch.
func (r *recorder) applyRun(w *World, sh *store.Shard, order uint64, run []command) (deaths int) {
	for len(run) > 0 {
		n, died := r.extendStretch(w, sh, order, run[:min(len(run), store.BatchSize)])
		if deaths += died; n == 0 {
			r.endStretch(w, sh)
			linking := run[0].action.op() == opLink
			for n = 1; n < len(run) && run[n].action.op() > opDespawn && (run[n].action.op() == opLink) == linking; {
				n++
			}
			if linking {
				r.admitLinks(w, sh, order, run[:n])
			} else {
				deaths += r.apply(w, sh, order, run[:n])
			}
		}
		run = run[n:]
	}
	return deaths
}

// extendStretch takes commands from the start of a batch, and returns how many
// it took and how many entities died.
func (r *recorder) extendStretch(w *World, sh *store.Shard, order uint64, batch []command) (taken, died int) {
	born, dying := len(r.births), 0
	births := slices.Grow(r.births, len(batch))[:born+len(batch)]
	for ; taken < len(batch) && batch[taken].action.op() <= opDespawn; taken++ {
		// Which it is cannot be predicted, so it goes into both lists and counts in one.
		c := &batch[taken]
		births[born], r.deaths[dying], r.entities[dying] = birth{c, order}, c, c.entity
		born, dying = born+int(opDespawn-c.action.op()), dying+int(c.action.op()-opSpawn)
	}
	r.births = births[:born]
	for i := 0; i < dying; i++ {
		if len(w.observers.all) == 0 {
			n := sh.Vacate(r.entities[i:dying])
			w.deaths.list(sh, r.entities[i:i+n]...)
			if i, died = i+n, died+n; i == dying {
				break
			}
		}
		switch c := r.deaths[i]; {
		case sh.Alive(c.entity):
			r.observeLosses(w, sh, order, c)
			r.releaseReferences(sh, order, c)
			died += sh.Vacate(r.entities[i : i+1])
			w.deaths.list(sh, c.entity)
		case c.entity.Generation() <= sh.Last(c.entity.Index()).Generation():
			r.skip(w, order, c)
		default: // it may be among the births, so the stretch ends before it
			for taken--; &batch[taken] != c; taken-- {
				if batch[taken].action.spawns() {
					r.births = r.births[:len(r.births)-1]
				}
			}
			return taken, died
		}
	}
	return taken, died
}

// endStretch carries out the births, and leaves the shard's tables without holes.
func (r *recorder) endStretch(w *World, sh *store.Shard) {
	births := r.births
	r.births = r.births[:0]
	defer sh.Compact()
	for len(births) > 0 {
		n, first := 0, births[0].action
		for ; n < min(len(births), store.BatchSize) && births[n].action == first; n++ {
			r.entities[n], r.values[n] = births[n].entity, births[n].value
		}
		sh.Settle(first.kind(), r.entities[:n], r.values[:n])
		if len(w.observers.all) > 0 {
			for _, b := range births[:n] {
				r.observeGains(w, sh, b.order, b.command, nil)
			}
		}
		births = births[n:]
	}
}
