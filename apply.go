package shoal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Deferred changes apply in three steps: prepare, applyShard for each shard in
// any order or in parallel, and conclude. An entity stays in its shard, so only
// what crosses shards is left for the last step, as notes.

// A note is a command that its shard could not finish alone.
type note struct {
	command
	order   uint64
	skipped bool
}

// prepare returns the shards that have commands, having added those that spawns
// need, and the number of commands.
func (w *World) prepare(j *journal) (shards []int, commands int) {
	shards, commands = j.queue.Lists()
	// A forged handle must not make the world grow, so look for a real spawn.
	for i := len(shards) - 1; i >= 0 && shards[i] >= len(w.store.Shards()); i-- {
		for _, run := range j.recorders[0].buffer.Merge(shards[i]) {
			if slices.ContainsFunc(run, func(c command) bool { return c.action.spawns() }) {
				w.store.Grow(shards[i])
				break
			}
		}
	}
	return shards, commands
}

// applyShard applies all workers' commands for one shard, in the fixed order.
func (r *recorder) applyShard(w *World, number int) {
	shards := w.store.Shards()
	if number >= len(shards) {
		for order, run := range r.buffer.Merge(number) {
			for i := range run {
				r.skip(w, order, &run[i])
			}
		}
		return
	}
	sh, deaths := shards[number], 0
	sh.Lock() // only Len can want it
	defer sh.Unlock()
	for order, run := range r.buffer.Merge(number) {
		deaths += r.apply(w, sh, order, run)
	}
	w.dismiss(deaths)
}

// apply applies commands to their shard, and returns how many entities died.
func (r *recorder) apply(w *World, sh *store.Shard, order uint64, run []command) (deaths int) {
	for i := range run {
		c := &run[i]
		done := true
		switch c.action.op() {
		case opSpawn:
			sh.Spawn(c.entity, c.action.kind(), c.value)
		case opDespawn:
			if done = sh.Despawn(c.entity); done {
				deaths++
				if sh.Tied(c.entity) {
					sh.Tie(c.entity, false)
					r.notes = append(r.notes, note{command: *c, order: order})
				}
			}
		case opSet:
			done = sh.Set(c.entity, c.action.kind(), c.value)
		case opRemove:
			done = sh.Remove(c.entity, c.action.kind())
		case opName:
			if done = sh.Alive(c.entity); done {
				sh.Tie(c.entity, true)
				r.notes = append(r.notes, note{command: *c, order: order})
			}
		}
		if !done {
			r.skip(w, order, c)
		}
	}
	return deaths
}

func (r *recorder) skip(w *World, order uint64, c *command) {
	r.skipped++
	if w.report != nil {
		r.notes = append(r.notes, note{*c, order, true})
	}
}

// conclude works through the notes in the fixed order, and empties the journal.
// It needs w.mu.
func (w *World) conclude(j *journal) {
	notes := j.notes[:0]
	for _, r := range j.recorders {
		notes = append(notes, r.notes...)
		w.skipped += r.skipped
	}
	slices.SortFunc(notes, func(a, b note) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.call, b.call))
	})
	for i := range notes {
		switch n := &notes[i]; {
		case n.skipped:
			w.reportSkip(w.whySkipped(&n.command))
		case n.action.op() == opDespawn:
			w.names.drop(n.entity)
		case n.action.op() == opName:
			w.rename(n.entity, *store.As[string](n.value))
		}
	}
	clear(notes)
	j.notes = notes
	j.reset()
	w.epoch++
}

// discard drops a journal's commands, and uses up the handles that they reserved.
// It needs w.mu.
func (w *World) discard(j *journal) {
	shards, _ := w.prepare(j)
	for _, number := range shards {
		if number >= len(w.store.Shards()) {
			break
		}
		sh := w.store.Shards()[number]
		sh.Lock()
		for _, run := range j.recorders[0].buffer.Merge(number) {
			for _, c := range run {
				if c.action.spawns() && sh.Last(c.entity.Index()) != c.entity {
					sh.Discard(c.entity)
				}
			}
		}
		sh.Unlock()
	}
	j.reset()
}

func (w *World) whySkipped(c *command) error {
	switch c.action.op() {
	case opSet:
		return fmt.Errorf("shoal: setting %v on %v did nothing: it is not alive", w.store.Kind(c.action.kind()).Go, c.entity)
	case opRemove:
		return fmt.Errorf("shoal: removing %v from %v did nothing: it has none, or is not alive", w.store.Kind(c.action.kind()).Go, c.entity)
	case opName:
		return fmt.Errorf("shoal: naming %v did nothing: it is not alive", c.entity)
	default:
		return fmt.Errorf("shoal: despawning %v did nothing: it is not alive", c.entity)
	}
}
