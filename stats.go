package shoal

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shoal-ecs/shoal/internal/footprint"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// Stats is a world's state in numbers. It is a plain value.
type Stats struct {
	Entities, Shards, Tables int
	// Bytes estimates the memory of the world, its parts and its schedules' buffers, without what
	// values point at. Buffers make it vary with the workers and with timing.
	Bytes int64
	// Applied and Skipped count the changes that did something and those that did not, such as the
	// second despawn of one entity. They count only this world's changes: a clone or a loaded world
	// starts from zero.
	Applied, Skipped int64
	// Lost counts the messages that were not delivered. It also starts from zero in a clone or a
	// loaded world. A Stats that is stored in a world leaves it out.
	Lost Losses `json:",omitempty" shoal:"-"`
}

// counts are what a world counts beside its shards. They are guarded by World.mu.
type counts struct {
	applied, skipped int64
	bytes            footprint.Counter // kept for what it knows of types
}

// Losses counts, for each part of the kit, the messages that were not delivered: those sent to an
// entity that was not alive, and those that a reading system missed. It counts the [Removals] that
// a system missed too. It is a string, with a count and a part on each line, so that [Stats] stays
// comparable.
type Losses string

// ByPart yields each part that has losses, named as in `messages "gifts"`, with its count. They are
// in order of name.
func (l Losses) ByPart() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for line := range strings.Lines(string(l)) {
			count, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			if n, _ := strconv.ParseInt(count, 10, 64); !yield(name, n) {
				return
			}
		}
	}
}

func lossesOf(parts []*Part) (l Losses) {
	lossy := slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return p.lost == 0 })
	slices.SortFunc(lossy, func(a, b *Part) int { return cmp.Compare(a.String(), b.String()) })
	for _, p := range lossy {
		l += Losses(fmt.Sprintf("%d %v\n", p.lost, p))
	}
	return l
}

// Stats returns the world's current counts and memory use.
func (w *World) Stats() Stats {
	w.enter()
	defer w.mu.Unlock()
	s := Stats{Applied: w.counts.applied, Skipped: w.counts.skipped, Lost: lossesOf(w.parts.all), Bytes: w.bytesBesideShards()}
	for _, sh := range w.store.Shards() {
		sh.Lock()
		s.Shards++
		s.Entities += sh.Len()
		s.Tables += len(sh.Tables())
		s.Bytes += sh.Bytes()
		s.Applied += sh.Changes
		sh.Unlock()
	}
	return s
}

// bytesBesideShards needs w.mu.
func (w *World) bytesBesideShards() int64 {
	const nameBytes = 100 // in two maps
	total := w.store.Bytes() + nameBytes*int64(len(w.names.of))
	c := &w.counts.bytes
	defer c.Reset()
	c.Skip = []reflect.Type{
		reflect.TypeFor[World](), reflect.TypeFor[Schedule](), reflect.TypeFor[System](), reflect.TypeFor[Part](),
		reflect.TypeFor[observer](), reflect.TypeFor[scheduler.Worker](), reflect.TypeFor[shard.Shard](),
		reflect.TypeFor[store.Shard](), reflect.TypeFor[store.Table](), reflect.TypeFor[store.Kind](),
	}
	c.Add(reflect.ValueOf(&w.deferred))
	for _, p := range w.parts.all {
		if p.keeping == usersOwn { // who may be writing to it
			total += int64(p.state.Type().Elem().Size())
		} else {
			c.Add(p.state)
		}
	}
	for _, s := range w.schedules.all.Live() {
		c.Add(reflect.ValueOf(&s.journal))
		c.Add(reflect.ValueOf(s.tasks))
		for _, t := range s.tasks {
			for _, p := range t.pads {
				c.Add(p.memory())
			}
		}
		for _, sys := range s.systems {
			c.Add(reflect.ValueOf(&sys.systemRun))
			c.Add(reflect.ValueOf(&sys.selection.Selection))
			if sys.levels != nil {
				c.Add(reflect.ValueOf(&sys.levels.levelOrder))
			}
			for _, list := range sys.queries {
				c.Add(reflect.ValueOf(&list.selection.Selection))
				c.Add(reflect.ValueOf(list.starts))
				c.Add(reflect.ValueOf(list.linked))
			}
			for _, u := range sys.uses {
				for _, b := range u.buffers {
					c.Add(reflect.ValueOf(b))
				}
			}
		}
	}
	return total + c.Bytes()
}

// Timing is the time spent in a system or a barrier. It is a plain value.
type Timing struct {
	// Name is the system's name. For a barrier, it is the name of the system before the barrier.
	Name    string
	Barrier bool
	// Time is summed over workers and ticks. A system's time includes the sorting and settling that
	// the kit does for it. A barrier's time includes the observers.
	Time time.Duration
}

// Timings returns the time spent in each system and barrier, in their order. Adding a system resets
// the times of all the systems between the same two barriers. Call it between ticks.
func (s *Schedule) Timings() []Timing {
	s.world.mustBeOutsideTick()
	var all []Timing
	for _, p := range s.phases {
		p.compile()
		for job, sys := range p.owners {
			if job == 0 || sys != p.owners[job-1] {
				all = append(all, Timing{Name: sys.name})
			}
			all[len(all)-1].Time += p.plan.Time(job)
		}
		barrier := Timing{Name: all[len(all)-1].Name, Barrier: true}
		for job := range barrierJobs {
			barrier.Time += p.barrier.Time(job)
		}
		for job := range p.stepOwners {
			barrier.Time += p.partSteps.Time(job)
		}
		all = append(all, barrier)
	}
	return all
}

// Unused names the systems that have had nothing to do since they were added, in their order: those
// that never ran, and those that ran but never matched an entity. Only components count towards a
// match here, not links or marks. Call it between ticks.
func (s *Schedule) Unused() (neverRan, neverMatched []string) {
	s.world.mustBeOutsideTick()
	for _, sys := range s.systems {
		if !sys.everRan {
			neverRan = append(neverRan, sys.name)
		} else if sys.hasEntities() && !sys.everHadRows {
			neverMatched = append(neverMatched, sys.name)
		}
	}
	return neverRan, neverMatched
}
