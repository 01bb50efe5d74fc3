package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// A linker resolves a journal's links and cascades at the end of a barrier. Its
// methods need w.mu; the members of its crew use the recorder of their number.
type linker struct {
	*links.Work
	world        *World
	journal      *journal
	shards       []int // those with links to decide
	wide         bool  // whether they have enough to share
	decide       func(member, task int)
	dead, doomed []Entity
	noted        []links.Link // the targets before the barrier, for observers
}

// linking is a recorder's part in its journal's links.
type linking struct {
	linker    *linker     // only in the first recorder, once needed; guarded by World.mu
	hand      *links.Hand // nil until it records a link
	linked    []int       // the shards in which it admitted links
	admitted  int         // how many, less those that proved needless
	twinnings []twinning  // scratch space for CopyTree
}

// linker returns the journal's linker. It needs w.mu.
func (w *World) linker(j *journal) *linker {
	first := j.recorders[0]
	if first.linker == nil {
		l := &linker{world: w, journal: j}
		l.Work, l.decide = links.NewWork(w.store, &w.relations.lists, len(j.recorders), l.despawn), l.decideShard
		first.linker = l
	}
	return first.linker
}

// handOf finds the hand for a task's recorder.
func (w *World) handOf(r *recorder) *links.Hand {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.schedules.all.Live() {
		if member := slices.Index(s.journal.recorders, r); member >= 0 {
			return w.linker(&s.journal).Hand(member)
		}
	}
	panic("shoal: a Task was used after its schedule was dropped")
}

// admitLinks is apply for deferred links, which wait for the end of the barrier.
func (r *recorder) admitLinks(w *World, sh *store.Shard, order uint64, run []command) {
	for i := range run {
		if c := &run[i]; sh.Alive(c.entity) {
			sh.SetReferenced(c.entity, true)
			if r.admitted++; len(w.observers.ofLinks) > 0 {
				r.followUp(order, c).admitted = true
			}
		} else {
			changeOf(c).Outcome = links.Void
			r.skip(w, order, c)
		}
	}
	if n := len(r.linked); n == 0 || r.linked[n-1] != sh.Number {
		r.linked = append(r.linked, sh.Number)
	}
}

func (j *journal) admitted() (n int) {
	for _, r := range j.recorders {
		n += r.admitted
	}
	return n
}

func changeOf(c *command) *links.Change { return store.As[links.Change](c.value) }

// resolveLinks carries out the links, and then the cascades, given the follow-ups
// of the barrier's commands. It uses those up.
func (w *World) resolveLinks(j *journal, followUps []followUp) {
	l := w.linker(j)
	l.dead, l.doomed = l.dead[:0], l.doomed[:0]
	for i := range followUps {
		switch n := &followUps[i]; {
		case n.observer != nil || n.skipped:
		case n.action.op() == opDespawn:
			l.dead = append(l.dead, n.entity)
		case n.action.op() == opLink:
			if len(w.observers.ofLinks) > 0 {
				l.noteTarget(changeOf(&n.command))
			}
			if !n.admitted {
				l.relinkNow(changeOf(&n.command))
			}
		}
	}
	clear(followUps)
	l.relinkDeferred()
	if len(l.noted) > 0 {
		l.reportChanges()
	}
	if len(l.dead)+len(l.doomed) > 0 {
		deaths, cuts := l.Cascade(l.dead, l.doomed, len(w.observers.all)+len(w.observers.ofLinks) > 0)
		w.census.dismiss(deaths)
		l.reportCuts(cuts)
		clear(w.resolve(j))
		w.keepLastLinks(cuts)
	}
	j.forgetLinks()
}

// relinkNow makes a change on an idle world, where no other can overrule it.
func (l *linker) relinkNow(c *links.Change) {
	w := l.world
	r := w.relations.lists.Numbered[c.Relation]
	switch current, linked := r.Target(c.Source); {
	case c.Remove:
		if !r.Detach(c.Source) {
			w.skip(func() error { return w.whyNeedless(c) })
			return
		}
	case linked && current == c.Target:
	case w.refer(c.Target):
		r.Detach(c.Source)
		r.Attach(c.Source, c.Target)
	default:
		if r.Detach(c.Source); r.Cascade {
			l.doomed = append(l.doomed, c.Source)
		}
	}
	w.counts.applied++
}

// relinkDeferred carries out the links that the shards admitted.
func (l *linker) relinkDeferred() {
	w, j := l.world, l.journal
	size := j.admitted()
	if size == 0 {
		return
	}
	l.shards = l.shards[:0]
	for _, r := range j.recorders {
		l.shards = append(l.shards, r.linked...)
	}
	l.wide = size >= links.Wide
	l.Crew.Each(len(l.shards), l.wide, l.decide)
	l.Relink()
	w.counts.applied += int64(j.admitted())
	followUps := j.gather()
	for i := range followUps {
		if c := changeOf(&followUps[i].command); c.Outcome == links.Needless {
			w.reportSkip(w.whyNeedless(c))
		} else {
			l.doomed = append(l.doomed, c.Source)
		}
	}
	clear(followUps)
}

// decideShard decides the links of one shard's sources. It leaves a follow-up for
// each that dooms its source, or that Strict must hear of.
func (l *linker) decideShard(member, task int) {
	r, h, sh := l.journal.recorders[member], l.Hand(member), l.world.store.Shards()[l.shards[task]]
	strict, followed := l.world.observers.strict != nil, false
	h.BeginShard(!l.wide)
	var batch [links.BatchSize]*links.Change
	for _, run := range r.buffer.Merge(sh.Number) {
		for part := range slices.Chunk(run, len(batch)) {
			changes := batch[:0]
			for i := range part {
				if c := &part[i]; c.action.op() == opLink && sh.Alive(c.entity) && changeOf(c).Outcome != links.Void {
					changes = append(changes, changeOf(c))
				}
			}
			needless, dooming := h.Decide(changes)
			r.admitted, r.skipped = r.admitted-needless, r.skipped+int64(needless)
			followed = followed || dooming || strict && needless > 0
		}
	}
	if !followed {
		return
	}
	for order, run := range r.buffer.Merge(sh.Number) {
		for i := range run {
			if c := &run[i]; c.action.op() == opLink && (strict && changeOf(c).Outcome == links.Needless || h.Dooms(changeOf(c))) {
				r.followUp(order, c)
			}
		}
	}
}

// despawn is one death in a cascade. It leaves follow-ups only for observers and names.
func (l *linker) despawn(member int, sh *store.Shard, e Entity, order uint64, call uint32) {
	if w := l.world; len(w.observers.all)+len(w.names.of) > 0 {
		r, c := l.journal.recorders[member], command{entity: e, action: newAction(opDespawn, store.Bare), call: call}
		r.observeLosses(w, sh, order, &c)
		if _, named := w.names.of[e]; named {
			r.followUp(order, &c)
		}
	}
	sh.Despawn(e)
	l.world.deaths.list(sh, e)
	sh.SetReferenced(e, false)
}

// forgetLinks comes before the journal is reset.
func (j *journal) forgetLinks() {
	if l := j.recorders[0].linker; l != nil {
		l.Forget()
		for _, r := range j.recorders {
			r.linked, r.admitted = r.linked[:0], 0
		}
	}
}

func (w *World) whyNeedless(c *links.Change) error {
	return fmt.Errorf("shoal: removing the %v from %v did nothing: it has no target", w.relations.numbered[c.Relation].part, c.Source)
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
