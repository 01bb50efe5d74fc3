package work

import (
	"cmp"
	"math"
	"sync"

	"github.com/shoal-ecs/shoal"
)

// A kernel is the loop of a system. Shoal and the baseline run the same machine
// code, so that its alignment cannot favour either. It is a plain value.
type kernel struct {
	start func(i int) mover
	loop  func(p []position, v []velocity)
	check func(i, steps int, got mover) error
}

func moving() kernel {
	return kernel{newMover, addVelocity, func(i, steps int, got mover) error {
		want := newMover(i)
		want.P.X += float64(steps) * want.V.X
		want.P.Y += float64(steps) * want.V.Y
		return expect("values", got, want)
	}}
}

//go:noinline
func addVelocity(p []position, v []velocity) {
	v = v[:len(p)]
	for i := range p {
		p[i].X += v[i].X
		p[i].Y += v[i].Y
	}
}

// steering takes a velocity as a heading and a speed.
func steering() kernel {
	start := func(i int) mover { return mover{V: velocity{float64(i%628) / 100, 1}} }
	return kernel{start, addHeading, func(i, steps int, got mover) error {
		sin, cos := math.Sincos(start(i).V.X)
		n := float64(steps)
		return expect("position within rounding", math.Hypot(got.P.X-n*cos, got.P.Y-n*sin) < 0.01, true)
	}}
}

//go:noinline
func addHeading(p []position, v []velocity) {
	v = v[:len(p)]
	for i := range p {
		p[i].X += v[i].Y * math.Cos(v[i].X)
		p[i].Y += v[i].Y * math.Sin(v[i].X)
	}
}

func (k kernel) system(sys *shoal.System) {
	pos, vel := shoal.Write[position](sys), shoal.Read[velocity](sys)
	sys.Each(func(t *shoal.Task) error {
		k.loop(pos.In(t), vel.In(t))
		return nil
	})
}

func (k kernel) scheduled(s *scene, workers int) *Trial {
	schedule := shoal.NewSchedule(s.w, shoal.Workers(workers))
	schedule.Add("update", k.system)
	return &Trial{Units: len(s.handles), run: ticks(schedule), check: k.checkScene(s)}
}

func (k kernel) checkScene(s *scene) func(int) error {
	return func(steps int) error {
		moved := 0
		for c := range s.w.Query(s.pos, shoal.Without(s.vel)).Chunks() {
			for _, p := range s.pos.In(c) {
				if p != (position{}) {
					moved++
				}
			}
		}
		return cmp.Or(expect("bystanders moved", moved, 0),
			each(len(s.handles), func(i int) error { return k.check(i, steps, s.get(i)) }))
	}
}

// split runs the kernel on two slices, in an equal part for each worker.
func (k kernel) split(n, workers int) *Trial {
	p, v := make([]position, n), make([]velocity, n)
	for i := range n {
		p[i], v[i] = k.start(i).P, k.start(i).V
	}
	var wg sync.WaitGroup
	return &Trial{
		Units: n,
		run: repeat(func() {
			for part := 1; part < workers; part++ {
				from, to := n*part/workers, n*(part+1)/workers
				wg.Go(func() { k.loop(p[from:to], v[from:to]) })
			}
			k.loop(p[:n/workers], v)
			wg.Wait()
		}),
		check: func(steps int) error {
			return each(n, func(i int) error { return k.check(i, steps, mover{p[i], v[i]}) })
		},
	}
}

// Move is a system that adds velocity to position.
func Move(n, workers int) *Trial { return moving().scheduled(populated(n, newMover), workers) }

// SinCos is a system that takes a sine and a cosine for each entity.
func SinCos(n, workers int) *Trial {
	k := steering()
	return k.scheduled(populated(n, k.start), workers)
}

func plainMove(n, workers int) *Trial   { return moving().split(n, workers) }
func plainSinCos(n, workers int) *Trial { return steering().split(n, workers) }

func moveIn(setting func(n int) *scene) Setup {
	return func(n, workers int) *Trial { return moving().scheduled(setting(n), workers) }
}

// moveByQuery is Move as a query loop, without a schedule.
func moveByQuery(n, _ int) *Trial {
	s := besideTenfold(n)
	q := s.w.Query(s.pos, s.vel)
	return &Trial{Units: n, check: moving().checkScene(s), run: repeat(func() {
		for c := range q.Chunks() {
			addVelocity(s.pos.In(c), s.vel.In(c))
		}
	})}
}

// besideTenfold follows the movers with ten times as many entities that have no velocity.
func besideTenfold(n int) *scene {
	s := populated(n, newMover)
	for range 10 * n {
		s.pos.Spawn(s.w, position{})
	}
	return s
}

// amongTenfold spawns the two kinds in turns, which spreads the movers over every shard.
func amongTenfold(n int) *scene {
	s := newScene()
	for i := range n {
		s.handles = append(s.handles, s.movers.Spawn(s.w, newMover(i)))
		for range 10 {
			s.pos.Spawn(s.w, position{})
		}
	}
	return s
}

// over32 deals the movers out to 32 archetypes in turn.
func over32(n int) *scene {
	s := newScene()
	for i := range n {
		s.handles = append(s.handles, s.movers.Spawn(s.w, newMover(i)))
		s.vary(s.handles[i], i%32)
	}
	return s
}

// beside256 follows the movers with as many entities, in 256 archetypes without velocity.
func beside256(n int) *scene {
	s := populated(n, newMover)
	for i := range n {
		s.vary(s.pos.Spawn(s.w, position{}), i%256)
	}
	return s
}
