package work

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/shard"
)

// Shards has goroutines remove and add a component on an idle world of so many
// full shards. No two goroutines touch the same shard.
func Shards(shards, goroutines int) *Trial {
	n := shards*shard.Size - 1 // index 0 is never issued
	s := populated(n, newMover)
	parts, left := make([][]shoal.Entity, goroutines), make([]int, goroutines)
	for _, e := range s.handles {
		g := int(e.Index()/shard.Size) % goroutines
		parts[g] = append(parts[g], e)
	}
	done := 0
	return &Trial{
		Units: n,
		run: func(steps int) error {
			var wg sync.WaitGroup
			for g, part := range parts {
				wg.Go(func() {
					for step := range steps {
						left[g] += s.removeAdd(part, done+step+1)
					}
				})
			}
			wg.Wait()
			done += steps
			return nil
		},
		check: func(steps int) error { return readded(n, steps, cmp.Or(left...), s.get) },
	}
}

// fewEntities keeps a system's own work small beside the cost of scheduling it.
const fewEntities = 64

// Writers is a tick of so many systems that all conflict. Its unit is a system.
func Writers(systems, workers int) *Trial {
	s, k := populated(fewEntities, newMover), moving()
	schedule := shoal.NewSchedule(s.w, shoal.Workers(workers))
	for i := range systems {
		schedule.Add(fmt.Sprint("writer ", i), k.system)
	}
	return &Trial{Units: systems, run: ticks(schedule), check: func(steps int) error { return k.checkScene(s)(steps * systems) }}
}

// Readers is a tick of so many systems that may all run at once. Its unit is a system.
func Readers(systems, workers int) *Trial {
	s := populated(fewEntities, newMover)
	schedule := shoal.NewSchedule(s.w, shoal.Workers(workers))
	totals := make([]struct {
		sum float64
		_   [120]byte // a cache line to each
	}, systems)
	for i := range systems {
		schedule.Add(fmt.Sprint("reader ", i), func(sys *shoal.System) {
			vel := shoal.Read[velocity](sys)
			sys.ChunkSize(fewEntities) // one task, so that it alone writes the total
			sys.Each(func(t *shoal.Task) error {
				sum := 0.0
				for _, v := range vel.In(t) {
					sum += v.X
				}
				totals[i].sum += sum
				return nil
			})
		})
	}
	return &Trial{Units: systems, run: ticks(schedule), check: func(steps int) (err error) {
		for i := range totals {
			err = cmp.Or(err, expect("sum", totals[i].sum, float64(steps)*fewEntities))
		}
		return err
	}}
}

// Wolfsheep returns two equal worlds of that model, on two worker counts. The unit
// is a tick. Ticks differ in cost, so the two must take the same steps; the check
// is that they are then still equal.
func Wolfsheep(size string, workers [2]int) (pair [2]*Trial, err error) {
	p, ok := wolfsheep.Model.Sizes[size]
	if !ok {
		return pair, fmt.Errorf("wolfsheep has no size %q", size)
	}
	var worlds [2]*shoal.World
	for i := range pair {
		w, s, err := start(wolfsheep.Model, p, 1, workers[i])
		if err != nil {
			return pair, err
		}
		worlds[i] = w
		pair[i] = &Trial{Units: 1, run: ticks(s), check: func(steps int) error {
			got, err1 := w.Digest()
			want, err2 := worlds[1-i].Digest()
			return errors.Join(err1, err2, expect("ticks", w.Tick(), uint64(steps)), expect("digest", got, want))
		}}
	}
	return pair, nil
}
