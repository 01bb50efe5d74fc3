// Package rollback_test rolls back models that use sub-steps, hierarchies, marks and lists of removals together.
package rollback_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

type (
	towedBy struct{}
	offset  int
	place   int
	shown   int // follows place, by its marks alone
	cargo   struct{ Crates []int }
	wagon   struct {
		offset
		place
		shown
		cargo
	}
	roster struct{ Wagons []shoal.Entity } // follows the world, by marks and removals alone
)

var errDerailed = errors.New("derailed")

// A convoy audits itself in each sub-step.
type convoy struct {
	*shoal.World
	schedule *shoal.Schedule
	towed    shoal.Relation[towedBy]
	wagons   shoal.Bundle[wagon]
	failIn   int // counts sub-steps down to a failure
}

func defineConvoy(w *shoal.World, options ...shoal.ScheduleOption) *convoy {
	c := &convoy{World: w, schedule: shoal.NewSchedule(w, options...)}
	c.towed, c.wagons = shoal.NewRelation[towedBy](w, shoal.Unlink), shoal.NewBundle[wagon](w)
	s := c.schedule
	s.Repeat(3, func() {
		s.Add("shunt", c.shunt)
		s.Barrier()
		s.Add("place", c.place)
		s.Add("show towed", show(c.towed))
		s.Add("show leading", show(shoal.Without(c.towed)))
		s.Add("enrol", c.enrol)
		s.Add("derail", func(sys *shoal.System) {
			sys.Once(func(*shoal.Task) error {
				if c.failIn--; c.failIn == 0 {
					return errDerailed
				}
				return nil
			})
		})
		s.Add("audit", func(sys *shoal.System) { sys.Exclusive(c.audit) })
	})
	return c
}

// newConvoy has a gap that puts its wagons into two shards.
func newConvoy(options ...shoal.ScheduleOption) *convoy {
	c := defineConvoy(shoal.NewWorld(shoal.Seed(1), shoal.ReuseSlices()), options...)
	var all []shoal.Entity
	for i := range 60 {
		for i == 30 && c.Len() < shard.Size {
			c.Spawn()
		}
		all = append(all, c.wagons.Spawn(c.World, wagon{offset: offset(i), place: -1, shown: -1, cargo: cargo{[]int{i}}}))
	}
	for i, e := range all[:50] {
		c.towed.Set(c.World, e, all[i+1+i*7%(59-i)])
	}
	return c
}

// shunt makes one change or none, so that the order of the levels is often kept.
func (c *convoy) shunt(sys *shoal.System) {
	all, links := c.Query(c.wagons).Read(sys), c.towed.Read(sys)
	offsets, loads := shoal.NewComponent[offset](c.World), shoal.NewComponent[cargo](c.World)
	load := shoal.Lookup[cargo](sys)
	sys.Once(func(t *shoal.Task) error {
		rng := t.RandAt(0, 0)
		e, _ := all.Random(&rng)
		other, _ := all.Random(&rng)
		switch rng.IntN(8) {
		case 0:
			t.Despawn(e)
		case 1:
			c.towed.CopyTree(t, e)
		case 2:
			c.towed.Remove(t, e)
		case 3:
			if _, towed := links.Target(other); !towed && other != e {
				c.towed.Set(t, e, other)
			}
		case 4:
			offsets.Set(t, e, offset(rng.IntN(100)))
		case 5:
			loads.Set(t, e, *load.Ref(other))
		case 6:
			loads.Set(t, e, cargo{append(slices.Clip(load.Ref(e).Crates), rng.IntN(100))})
		}
		return nil
	})
}

func (c *convoy) place(sys *shoal.System) {
	offsets, places := shoal.Read[offset](sys), shoal.WriteSome[place](sys)
	sys.ChunkSize(4)
	// Only the checksum reads these.
	horn, moved := shoal.NewMessages[place](c.World, "horn").Write(sys), shoal.NewCollection[shoal.Entity](c.World, "moved").Write(sys)
	shoal.EachLevel(sys, c.towed, places, func(t *shoal.Task, parents []*place) error {
		for i, parent := range parents {
			now := place(offsets.In(t)[i])
			if parent != nil {
				now += *parent
			}
			if own := &places.In(t)[i]; *own != now {
				*own = now
				places.Mark(t, i)
				horn.Send(t, t.Entities()[i], now)
				*moved.In(t) = append(*moved.In(t), t.Entities()[i])
			}
		}
		return nil
	})
}

func show(which shoal.Term) func(*shoal.System) {
	return func(sys *shoal.System) {
		places, shows := shoal.Read[place](sys), shoal.Write[shown](sys)
		sys.Where(which, shoal.Changed(places))
		sys.Each(func(t *shoal.Task) error {
			for i, p := range places.In(t) {
				shows.In(t)[i] = shown(p)
			}
			return nil
		})
	}
}

func (c *convoy) enrol(sys *shoal.System) {
	r, gone := shoal.NewResource[roster](c.World).Write(sys), shoal.Removed[offset](sys)
	sys.Where(shoal.Added(shoal.NewComponent[offset](c.World)))
	sys.Once(func(t *shoal.Task) error {
		r.Wagons = slices.DeleteFunc(r.Wagons, func(e shoal.Entity) bool { return slices.Contains(gone.Entities(), e) })
		for chunk := range t.Chunks() {
			for _, e := range chunk.Entities() {
				if !slices.Contains(r.Wagons, e) { // a failed tick is seen twice
					r.Wagons = append(r.Wagons, e)
				}
			}
		}
		return nil
	})
}

func (c *convoy) audit(w *shoal.World) error {
	offsets, shows := shoal.NewComponent[offset](w), shoal.NewComponent[shown](w)
	listed := shoal.NewResource[roster](w).Ref().Wagons
	if n := w.Query(c.wagons).Count(); n != len(listed) || slices.ContainsFunc(listed, func(e shoal.Entity) bool { return !w.Alive(e) }) {
		return fmt.Errorf("the roster of %d wagons is %v", n, listed)
	}
	for _, e := range listed {
		var want shown
		for at, ok := e, true; ok; at, ok = c.towed.Target(at) {
			want += shown(*offsets.Ref(at))
		}
		if got := *shows.Ref(e); got != want {
			return fmt.Errorf("%v is shown at %d, not %d", e, got, want)
		}
	}
	return nil
}

func TestConvoyKeepsItsCourseWhateverComesBetweenTicks(t *testing.T) {
	const ticks = 40
	straight := newConvoy(shoal.Workers(1))
	want := []uint64{ChecksumOf(t, straight.World)}
	for range ticks {
		require.NoError(t, straight.schedule.Run(t.Context(), 1))
		want = append(want, ChecksumOf(t, straight.World))
	}
	for name, option := range map[string]shoal.ScheduleOption{"4 workers": shoal.Workers(4), "Check": shoal.Check()} {
		t.Run(name, func(t *testing.T) {
			c, rng := newConvoy(option), NewRNG(1, 2)
			keep := CloneOf(t, c.World)
			for c.Tick() < ticks {
				event := rng.IntN(12)
				switch event {
				case 0, 1, 2:
					require.NoError(t, keep.Restore(c.World))
				case 3:
					require.NoError(t, c.Restore(keep))
				case 4:
					require.NoError(t, c.Shrink())
				case 5:
					c = defineConvoy(CloneOf(t, c.World), option)
				case 6:
					file := SnapshotOf(t, c.World)
					c = defineConvoy(shoal.NewWorld(shoal.ReuseSlices()), option)
					require.NoError(t, c.Load(bytes.NewReader(file)))
				case 7:
					c.failIn = 1 + rng.IntN(3)
					require.ErrorIs(t, c.schedule.Run(t.Context(), 1), errDerailed)
					require.NoError(t, c.schedule.Run(t.Context(), 1), "the audit after a failed tick")
					require.NoError(t, c.Restore(keep))
				}
				require.Equal(t, want[c.Tick()], ChecksumOf(t, c.World), "event %d in tick %d", event, c.Tick())
				require.NoError(t, c.schedule.Run(t.Context(), 1))
			}
			require.NoError(t, probe.CheckInvariants(c.World))
			assertInStep(t, straight.World, c.World)
		})
	}
}
