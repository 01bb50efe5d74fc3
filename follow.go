package shoal

import (
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/inventory"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// A following watches one entity through a schedule's ticks, for the viewer and for run -follow.
// Jobs take turns under it, so it belongs to whichever is starting.
type following struct {
	schedule *Schedule
	entity   Entity
	follower inventory.Follower
	actor    *inventory.Actor // who has had the world since the last look, if anyone
}

// follow swaps the plans for ones that look at e before each job, so other runs pay nothing.
func (s *Schedule) follow(e Entity, follower inventory.Follower) (stop func()) {
	s.mustRest("following an entity")
	f := &following{schedule: s, entity: e, follower: follower}
	usual := make([]*scheduler.Plan, len(s.phases))
	for i, p := range s.phases {
		p.compile()
		usual[i], p.plan = p.plan, f.plan(p)
	}
	s.beforeApply = f.readCommands
	return func() {
		f.handOver(nil)
		s.beforeApply = nil
		for i, plan := range usual {
			s.phases[i].plan = plan
		}
	}
}

// plan keeps the jobs' numbers, which decide the order of commands and the handles of spawns.
func (f *following) plan(p *phase) *scheduler.Plan {
	jobs := slices.Clone(p.jobs)
	for i := range jobs {
		start := jobs[i].Start
		jobs[i].Writes = append(slices.Clip(jobs[i].Writes), keyTurn)
		if i == 0 || p.owners[i] != p.owners[i-1] {
			jobs[i].Start = func() (tasks, size int) {
				f.handOver(new(f.actorOf(p.owners[i])))
				return start()
			}
		}
	}
	return scheduler.NewPlan(jobs)
}

func (f *following) actorOf(sys *System) inventory.Actor {
	w := f.schedule.world
	actor := inventory.Actor{Tick: w.Tick(), Substep: -1, System: sys.name}
	if sys.phase.repeat != nil {
		actor.Substep = int(w.substep.Load())
	}
	return actor
}

// handOver shows what the last actor did, and notes who is next.
func (f *following) handOver(next *inventory.Actor) {
	last := f.actor
	if f.actor = next; last != nil {
		f.follower.After(*last, f.schedule.world.sight(f.entity))
	}
}

// readCommands shows the entity's commands, once those of copies have their values.
func (f *following) readCommands() {
	s := f.schedule
	owners := s.current.owners
	barrier := f.actorOf(owners[len(owners)-1])
	barrier.Barrier = true
	f.handOver(&barrier)
	for order, run := range s.journal.recorders[0].buffer.Merge(int(f.entity.Index() / shard.Size)) {
		for i := range run {
			if run[i].entity != f.entity {
				continue
			}
			if c, ok := s.world.showCommand(&run[i]); ok {
				f.follower.Command(f.actorOf(owners[order>>32]), c)
			}
		}
	}
}

func (w *World) showCommand(c *command) (shown inventory.Command, ok bool) {
	switch c.action.op() {
	case opDespawn:
		return inventory.Command{Verb: inventory.Despawn}, true
	case opName:
		return inventory.Command{Verb: inventory.Rename, Name: *store.As[string](c.value)}, true
	case opLink:
		r := w.relations.numbered[changeOf(c).Relation]
		return inventory.Command{Verb: inventory.Relink, Link: r.showLink(changeOf(c).Target)}, true
	case opSpawn:
		shown.Verb = inventory.Spawn
	case opSet:
		shown.Verb = inventory.Set
	case opRemove:
		shown.Verb = inventory.Remove
	default:
		return shown, false
	}
	kind := w.store.Kind(c.action.kind())
	for i, t := range kind.Types {
		if shown.Types = append(shown.Types, t.Go); shown.Verb != inventory.Remove {
			shown.Values = append(shown.Values, kind.Member(c.value, i))
		}
	}
	return shown, true
}

func (r relation) showLink(target Entity) inventory.Link {
	return inventory.Link{Relation: r.part.typ, Target: target, Cascade: r.state.OnDeath == Cascade}
}

// sight needs a world that is left alone.
func (w *World) sight(e Entity) inventory.Sighting {
	sh := w.store.ShardOf(e)
	if sh == nil || e.Generation() == 0 || e.Generation() > sh.Last(e.Index()).Generation() {
		return inventory.Sighting{Life: inventory.Unborn}
	}
	table, _ := sh.Find(e)
	if table == nil {
		return inventory.Sighting{Life: inventory.Dead}
	}
	seen := inventory.Sighting{Life: inventory.Alive, Name: w.names.of[e]}
	for _, t := range table.Archetype.Types {
		seen.Values = append(seen.Values, reflect.NewAt(t.Go, sh.Value(e, t).Pointer()).Elem())
	}
	for _, r := range w.relations.all {
		target, _ := r.state.Nodes.Target(e)
		link := r.showLink(target)
		link.Sources = r.state.Nodes.Sources(e)
		seen.Links = append(seen.Links, link)
	}
	return seen
}
