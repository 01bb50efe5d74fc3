package race_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// A faultPoint is a place in a tick where the engine calls the user's code.
type faultPoint struct {
	phase  int
	system string // "" for a barrier, which calls a Strict report
	task   int    // -1 for the count of a Range
	late   bool   // after the task's spawns
}

func (p faultPoint) culprit() string {
	if p.system == "" {
		return "the barrier"
	}
	return fmt.Sprintf("system %q", p.system)
}

func (p faultPoint) inBody() bool { return p.system != "" && p.task >= 0 }

const (
	rigTasks = 3
	rigTicks = 2 // tasks have no lanes in the first, and outgrow some in the second
	rigLimit = 200
)

// rigSystems are the systems under test. None conflicts, so all can be under way at once.
var rigSystems = []struct {
	phase      int
	name, body string
}{{0, "a", "each"}, {0, "b", "once"}, {0, "c", "range"}, {1, "d", "exclusive"}, {2, "e", "range"}, {2, "f", "each"}}

// faultPoints lists the points of a tick in the fixed order.
func faultPoints() (points []faultPoint) {
	for i, sys := range rigSystems {
		tasks := rigTasks
		switch sys.body {
		case "range":
			points = append(points, faultPoint{sys.phase, sys.name, -1, false})
		case "once", "exclusive":
			tasks = 1
		}
		for task := range tasks {
			points = append(points, faultPoint{sys.phase, sys.name, task, false}, faultPoint{sys.phase, sys.name, task, true})
		}
		if sys.body != "exclusive" && (i+1 == len(rigSystems) || rigSystems[i+1].phase != sys.phase) {
			points = append(points, faultPoint{phase: sys.phase})
		}
	}
	return points
}

// A passage is what happened at one point of one tick. It belongs to the task there.
type passage struct {
	faultPoint
	tick    uint64
	reached bool
	born    []shoal.Entity
}

// A rig is a schedule that calls inject at every point.
type rig struct {
	Fixture
	t        *testing.T
	s        *shoal.Schedule
	ctx      context.Context
	cancel   func()
	limit    int
	points   []faultPoint
	passages []passage // in the fixed order
	cells    []shoal.Entity
	writes   [rigTasks]int // by cell
	inject   func(at int, c shoal.Commands) error
}

func (r *rig) find(p faultPoint) int { return int(r.Tick())*len(r.points) + slices.Index(r.points, p) }

func (r *rig) pass(p faultPoint, c shoal.Commands) error {
	at := r.find(p)
	r.passages[at].reached = true
	runtime.Gosched() // so that later tasks get ahead, and wait for handles
	return r.inject(at, c)
}

func (r *rig) body(p faultPoint, c shoal.Commands) error {
	if err := r.pass(p, c); err != nil {
		return err
	}
	born := &r.passages[r.find(p)].born
	for range 1 + p.task*2*min(int(r.Tick()), 1) {
		*born = append(*born, r.Pos.Spawn(c, Position{}))
	}
	p.late = true
	return r.pass(p, c)
}

func newRig(t *testing.T, workers, limit int) *rig {
	r := &rig{t: t, limit: limit, points: faultPoints()}
	r.ctx, r.cancel = context.WithCancel(t.Context())
	for tick := range uint64(rigTicks + 2) {
		for _, p := range r.points {
			r.passages = append(r.passages, passage{faultPoint: p, tick: tick})
		}
	}
	barrier := 0 // written by one task of the phase
	w := shoal.NewWorld(shoal.Limit(limit), shoal.Strict(func(error) { _ = r.pass(faultPoint{phase: barrier}, nil) }))
	r.Fixture = Fixture{World: w, Pos: shoal.NewComponent[Position](w), Health: shoal.NewComponent[Health](w)}
	r.cells, r.s = r.Populate(rigTasks), r.Schedule(workers)
	for _, plan := range rigSystems {
		at := func(task int) faultPoint { return faultPoint{plan.phase, plan.name, task, false} }
		r.s.Add(plan.name, func(sys *shoal.System) {
			sys.ChunkSize(1)
			switch plan.body {
			case "each":
				health := shoal.Write[Health](sys)
				sys.Each(func(task *shoal.Task) error {
					i := slices.Index(r.cells, task.Entities()[0])
					health.In(task)[0]++
					r.writes[i]++
					if i == 0 {
						barrier = plan.phase
						task.Despawn(shoal.Entity{}) // gives the barrier something to report
					}
					return r.body(at(i), task)
				})
			case "range":
				count := func() int {
					_ = r.pass(at(-1), nil)
					return rigTasks
				}
				sys.Range(count, func(task *shoal.Task, i, _ int) error { return r.body(at(i), task) })
			case "once":
				sys.Once(func(task *shoal.Task) error { return r.body(at(0), task) })
			default:
				sys.Exclusive(func(w *shoal.World) error { return r.body(at(0), w) })
			}
		})
	}
	return r
}

// checkFailure checks the world after Run has failed at a passage, and then runs it again.
func (r *rig) checkFailure(err error, at int) {
	t, failed := r.t, r.passages[at]
	require.ErrorContains(t, err, fmt.Sprintf("%s failed in tick %d:", failed.culprit(), failed.tick))
	require.Equal(t, failed.tick, r.Tick())
	require.NoError(t, probe.CheckInvariants(r.World))
	for i, e := range r.cells {
		require.EqualValues(t, i+r.writes[i], ValueOf(t, r.Health, e), "writes to columns stay")
	}
	issued, alive := HandleSet{}, len(r.cells)
	var dropped []shoal.Entity
	for i, p := range r.passages {
		inPhase := p.tick == failed.tick && p.phase == failed.phase
		// A barrier reports after it has applied, and an exclusive system's changes apply at once.
		kept := !inPhase || failed.system == "" || p.system == "d"
		if i <= at && !p.reached || i > at && !inPhase && p.reached {
			t.Fatalf("after a failure at %+v: %+v", failed, p)
		}
		if issued.Add(t, p.born...); kept {
			alive += len(p.born)
		} else {
			dropped = append(dropped, p.born...)
		}
		if slices.ContainsFunc(p.born, func(e shoal.Entity) bool { return r.Alive(e) != kept }) {
			t.Fatalf("after a failure at %+v, Alive is not %v for all of %+v", failed, kept, p)
		}
		r.passages[i].born = nil
	}
	require.Equal(t, alive, r.Len())
	soak.Operations.Add(int64(len(issued)))

	r.Query(r.Pos).DespawnAll(r.World)
	r.inject = func(int, shoal.Commands) error { return nil }
	if err := r.s.Run(t.Context(), 1); err != nil {
		require.ErrorIs(t, err, shoal.ErrLimit)
		require.Less(t, r.limit, rigLimit, "only a low limit may stop the next tick")
	} else {
		require.Equal(t, len(r.cells)+r.births(), r.Len(), "no dropped command may apply later")
	}
	for _, p := range r.passages {
		issued.Add(t, p.born...)
	}
	require.False(t, slices.ContainsFunc(dropped, r.Alive), "a dropped spawn came to life")
	require.NoError(t, probe.CheckInvariants(r.World))
}

func (r *rig) births() (n int) {
	for _, p := range r.passages {
		n += len(p.born)
	}
	return n
}

var faultKinds = []struct {
	name     string
	bodyOnly bool
	strike   func(r *rig, at int, c shoal.Commands) error
	check    func(r *rig, at int, err error)
}{
	{"error", true, func(*rig, int, shoal.Commands) error { return ErrBoom }, func(r *rig, at int, err error) {
		require.ErrorIs(r.t, err, ErrBoom)
		r.checkFailure(err, at)
	}},
	{"panic", false, func(*rig, int, shoal.Commands) error { panic(ErrBoom) }, func(r *rig, at int, err error) {
		require.ErrorIs(r.t, err, ErrBoom)
		require.ErrorContains(r.t, err, "fault_test.go", "the stack")
		r.checkFailure(err, at)
	}},
	{"Goexit", false, func(*rig, int, shoal.Commands) error { runtime.Goexit(); return nil }, func(r *rig, at int, err error) {
		require.ErrorContains(r.t, err, "runtime.Goexit")
		r.checkFailure(err, at)
	}},
	{"runaway", true, func(r *rig, at int, c shoal.Commands) error {
		for born := &r.passages[at].born; len(*born) < 10*rigLimit; {
			*born = append(*born, r.Pos.Spawn(c, Position{}))
		}
		return errors.New("the limit did not stop the task")
	}, func(r *rig, at int, err error) {
		require.ErrorIs(r.t, err, shoal.ErrLimit)
		require.Less(r.t, len(r.passages[at].born), 2*rigLimit)
		r.checkFailure(err, at)
	}},
	{"cancel", false, func(r *rig, _ int, _ shoal.Commands) error { r.cancel(); return nil }, func(r *rig, at int, err error) {
		require.Equal(r.t, context.Canceled, err)
		require.Equal(r.t, r.passages[at].tick+1, r.Tick(), "the tick ends, and no other starts")
		require.False(r.t, slices.ContainsFunc(r.passages, func(p passage) bool { return p.reached != (p.tick < r.Tick()) }))
		require.Equal(r.t, len(r.cells)+r.births(), r.Len())
		require.NoError(r.t, probe.CheckInvariants(r.World))
	}},
}

func TestRaceFaultAtEveryPoint(t *testing.T) {
	for _, fault := range faultKinds {
		t.Run(fault.name, func(t *testing.T) {
			points, at := faultPoints(), -1
			others := goleak.IgnoreCurrent()
			soak.Rounds(t, rigTicks*len(points), func(seed uint64) {
				if at++; fault.bodyOnly && !points[at%len(points)].inBody() {
					return
				}
				rng := NewRNG(seed, 0)
				defer soak.UseProcs(PickFrom(rng, []int{1, 2, 4}))()
				for _, workers := range []int{1, 2, PickFrom(rng, []int{3, 8, 64})} {
					r, decoy := newRig(t, workers, rigLimit), at+1+rng.IntN(len(points))
					r.inject = func(here int, c shoal.Commands) error {
						switch {
						case here == at:
							return fault.strike(r, at, c)
						case here == decoy && fault.name != "cancel":
							panic("a later failure, which may come sooner but must not be the one reported")
						}
						return nil
					}
					fault.check(r, at, r.s.Run(r.ctx, rigTicks+1))
					r.cancel()
				}
				goleak.VerifyNone(t, others)
			})
		})
	}
}

func TestRaceLimitAtEverySpawn(t *testing.T) {
	harmless := func(int, shoal.Commands) error { return nil }
	free := newRig(t, 1, rigLimit)
	defer free.cancel()
	free.inject = harmless
	RunTicks(t, free.s, rigTicks)
	var passageOf []int // each spawn, in the fixed order
	for at, p := range free.passages {
		passageOf = append(passageOf, slices.Repeat([]int{at}, len(p.born))...)
	}
	room := -1
	soak.Rounds(t, len(passageOf), func(seed uint64) {
		room++
		defer soak.UseProcs(1 + int(seed%4))()
		for _, workers := range []int{1, 2, 3, 8, 64} {
			r := newRig(t, workers, rigTasks+room)
			r.inject = harmless
			err := r.s.Run(r.ctx, rigTicks)
			r.cancel()
			require.ErrorIs(t, err, shoal.ErrLimit)
			r.checkFailure(err, passageOf[room])
		}
	})
}
