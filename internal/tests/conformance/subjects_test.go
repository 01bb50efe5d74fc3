// Package conformance_test holds every part of the kit to the same rules.
package conformance_test

import (
	"testing"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/network"
	"github.com/shoal-ecs/shoal/terrain"
)

const entities = 800

// A subject is a part, reduced to putting a key in for an entity and seeing a number.
type subject struct {
	// write's function puts one key, from 0 up to entities. With add, it must keep what other systems put.
	write func(sys *shoal.System, add bool) func(t *shoal.Task, e shoal.Entity, key int)
	// read's function returns 1 for an entity whose key alone was put.
	read func(sys *shoal.System) func(t *shoal.Task, e shoal.Entity, key int) int
	// peek, if set, returns a condition that reads the part.
	peek func(sys *shoal.System) func() bool
	// finish, if set, adds the systems that come between writing and reading.
	finish func(s *shoal.Schedule)
	// value, if set, reads outside ticks. Its function gives what it found for key 0.
	value func() func() int
}

type trait uint8

const (
	undone   trait = 1 << iota // a failed tick leaves no trace in it
	replaced                   // a second writer replaces what the first put
	mailed                     // it has addressees
	oneTick                    // nothing in it outlasts a tick
	bare                       // its reader is a bare pointer
)

type kind struct {
	name   string // as errors give it
	traits trait
	define func(w *shoal.World) subject
}

type (
	writeFunc = func(*shoal.Task, shoal.Entity, int)
	readFunc  = func(*shoal.Task, shoal.Entity, int) int
)

var (
	line = shoal.Lattice{Width: entities, Height: 1}
	box  = shoal.Box{Size: shoal.Vec{X: 10 * entities, Y: 10}}
)

func place(key int) shoal.Vec { return shoal.Vec{X: 10 * float64(key)} }
func sum(a, b int) int        { return a + b }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func either[W any](add bool, adder, writer func(*shoal.System) W) func(*shoal.System) W {
	if add {
		return adder
	}
	return writer
}

func putPoints(n shoal.Neighbours[int]) func(*shoal.System, bool) writeFunc {
	return func(sys *shoal.System, add bool) writeFunc {
		out := either(add, n.Add, n.Write)(sys)
		return func(t *shoal.Task, e shoal.Entity, key int) { out.Put(t, e, place(key), key) }
	}
}

func send(write func(*shoal.System) shoal.MessagesWriter[int]) func(*shoal.System, bool) writeFunc {
	return func(sys *shoal.System, _ bool) writeFunc {
		out := write(sys)
		return func(t *shoal.Task, e shoal.Entity, key int) { out.Send(t, e, key+1) }
	}
}

// reduction is the subject for a reduction to which put adds a key, and in which count finds one.
func reduction[T any](r shoal.Reduction[T], put func(*T, int), count func(T, int) int) subject {
	return subject{
		write: func(sys *shoal.System, _ bool) writeFunc {
			out := r.Write(sys)
			return func(t *shoal.Task, _ shoal.Entity, key int) { put(out.In(t), key) }
		},
		read: func(sys *shoal.System) readFunc {
			in := r.Read(sys)
			return func(_ *shoal.Task, _ shoal.Entity, key int) int { return count(*in, key) }
		},
		value: func() func() int {
			v := r.Value()
			return func() int { return count(v, 0) }
		},
	}
}

var kinds = []kind{
	{`grid "it"`, 0, func(w *shoal.World) subject {
		g := shoal.NewGrid[int](w, "it", line)
		return subject{write: func(sys *shoal.System, _ bool) writeFunc {
			out := g.Write(sys)
			return func(t *shoal.Task, _ shoal.Entity, key int) { out.Set(t, line.Cell(key), 1) }
		}, read: func(sys *shoal.System) readFunc {
			in := g.Read(sys)
			return func(_ *shoal.Task, _ shoal.Entity, key int) int { return in.At(line.Cell(key)) }
		}}
	}},
	{`distances "it"`, 0, func(w *shoal.World) subject {
		d := terrain.NewDistances(w, "it", shoal.Lattice{Width: entities, Height: 2})
		return subject{write: func(sys *shoal.System, _ bool) writeFunc {
			out := d.Write(sys)
			return func(t *shoal.Task, _ shoal.Entity, key int) { out.SetGoal(t, line.Cell(key), true) }
		}, read: func(sys *shoal.System) readFunc {
			in := d.Read(sys)
			return func(_ *shoal.Task, _ shoal.Entity, key int) int { return oneIf(in.At(shoal.Cell{X: key, Y: 1}) == 1) }
		}, peek: func(sys *shoal.System) func() bool {
			in := d.Read(sys)
			return func() bool { return in.At(shoal.Cell{Y: 1}) < 2 }
		}}
	}},
	{`graph "it"`, 0, func(w *shoal.World) subject {
		g := network.NewUndirected[int](w, "it")
		return subject{write: func(sys *shoal.System, _ bool) writeFunc {
			out := g.Write(sys)
			return func(t *shoal.Task, e shoal.Entity, key int) { out.Link(t, e, e, key) }
		}, read: func(sys *shoal.System) readFunc {
			in := g.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int {
				found := in.Neighbours(e)
				return oneIf(len(found) == 1 && found[0].Value == key)
			}
		}, peek: func(sys *shoal.System) func() bool {
			in := g.Read(sys)
			return func() bool { return in.Len() > 0 }
		}, finish: (*shoal.Schedule).Barrier}
	}},
	{`occupants "it"`, replaced, func(w *shoal.World) subject {
		o := shoal.NewOccupants(w, "it", line)
		return subject{write: func(sys *shoal.System, add bool) writeFunc {
			out := either(add, o.Add, o.Write)(sys)
			return func(t *shoal.Task, e shoal.Entity, key int) { out.Put(t, e, line.Cell(key)) }
		}, read: func(sys *shoal.System) readFunc {
			in := o.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int {
				found := in.At(line.Cell(key))
				return oneIf(len(found) == 1 && found[0] == e)
			}
		}, value: func() func() int {
			found := o.At(shoal.Cell{})
			return func() int { return int(found[0].Index()) }
		}}
	}},
	{`neighbours "it"`, replaced, func(w *shoal.World) subject {
		n := shoal.NewNeighbours[int](w, "it", box, 1)
		return subject{write: putPoints(n), read: func(sys *shoal.System) readFunc {
			in := n.Read(sys)
			return func(t *shoal.Task, e shoal.Entity, key int) int {
				found := in.Near(t, shoal.Entity{}, place(key))
				return oneIf(len(found) == 1 && found[0].Entity == e && found[0].Payload == key)
			}
		}}
	}},
	{`"it"`, replaced, func(w *shoal.World) subject {
		n := shoal.NewNeighbours[int](w, "it", box, 1)
		survey := shoal.NewSurvey[int](w, "it", n)
		return subject{write: putPoints(n), read: func(sys *shoal.System) readFunc {
			in := survey.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int {
				got, _ := in.For(e)
				return oneIf(got == key+1)
			}
		}, peek: func(sys *shoal.System) func() bool {
			in := survey.Read(sys)
			return func() bool {
				_, found := in.For(shoal.EntityFromBits(1<<32 | 1))
				return found
			}
		}, finish: func(s *shoal.Schedule) {
			s.Add("survey", func(sys *shoal.System) {
				survey.EachPoint(sys, func(_ *shoal.Task, p *shoal.SurveyPoint[int, int], _ []shoal.Neighbour[int]) {
					p.Result = p.Payload + 1
				})
			})
		}}
	}},
	{`messages "it"`, undone | mailed, func(w *shoal.World) subject {
		m := shoal.NewMessages[int](w, "it")
		return subject{write: send(m.Write), read: func(sys *shoal.System) readFunc {
			in := m.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) (n int) {
				for got := range in.For(e) {
					n += oneIf(got == key+1)
				}
				return n
			}
		}}
	}},
	{`totals "it"`, undone | mailed, func(w *shoal.World) subject {
		m := shoal.NewTotals(w, "it", 0, sum)
		return subject{write: send(m.Write), read: func(sys *shoal.System) readFunc {
			in := m.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int { return in.For(e) / (key + 1) }
		}}
	}},
	{`claims "it"`, undone | oneTick, func(w *shoal.World) subject {
		c := shoal.NewClaims[int](w, "it")
		return subject{write: func(sys *shoal.System, _ bool) writeFunc { return c.Write(sys).Ask }, read: func(sys *shoal.System) readFunc {
			in := c.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int {
				got, won := in.Won(e)
				return oneIf(won && got == key)
			}
		}}
	}},
	{`ranked claims "it"`, undone | oneTick, func(w *shoal.World) subject {
		c := shoal.NewRankedClaims[int](w, "it")
		return subject{write: func(sys *shoal.System, _ bool) writeFunc {
			out := c.Write(sys)
			return func(t *shoal.Task, e shoal.Entity, key int) { out.Ask(t, e, key, -1) }
		}, read: func(sys *shoal.System) readFunc {
			in := c.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, key int) int {
				got, won := in.Won(e)
				return oneIf(won && got == key)
			}
		}}
	}},
	{`pairs "it"`, undone | oneTick, func(w *shoal.World) subject {
		p := shoal.NewPairs[int](w, "it")
		return subject{write: func(sys *shoal.System, _ bool) writeFunc {
			out := p.Write(sys)
			return func(t *shoal.Task, e shoal.Entity, key int) { []writeFunc{out.Offer, out.Ask}[key%2](t, e, key/2) }
		}, read: func(sys *shoal.System) readFunc {
			in := p.Read(sys)
			return func(_ *shoal.Task, e shoal.Entity, _ int) int {
				_, paired := in.Partner(e)
				return oneIf(paired)
			}
		}}
	}},
	{`reduction "it"`, undone | bare, func(w *shoal.World) subject {
		return reduction(shoal.NewReduction(w, "it", 0, sum), func(n *int, key int) { *n += 1000*entities + key },
			func(n, _ int) int { return n / 1000 / entities / entities })
	}},
	{`reduction "it"`, undone | bare, func(w *shoal.World) subject {
		return reduction(shoal.NewSummary(w, "it"), func(s *shoal.Summary, key int) { s.Add(float64(key)) },
			func(s shoal.Summary, _ int) int { return s.Count() / entities })
	}},
	{`reduction "it"`, undone | bare, func(w *shoal.World) subject {
		return reduction(shoal.NewHistogram(w, "it", 0, entities, entities), func(h *shoal.Histogram, key int) { h.Add(float64(key)) },
			func(h shoal.Histogram, key int) int { return h.Bins[key] })
	}},
	{`reduction "it"`, undone | bare, func(w *shoal.World) subject {
		return reduction(shoal.NewCollection[int](w, "it"), func(list *[]int, key int) { *list = append(*list, key) },
			func(list []int, key int) int { return oneIf(len(list) == entities && list[key] == key) })
	}},
}

// eachKind runs a test on each kind that has the traits of with, and none of without.
func eachKind(t *testing.T, with, without trait, test func(t *testing.T, k kind)) {
	for _, k := range kinds {
		if k.traits&with == with && k.traits&without == 0 {
			t.Run(k.name, func(t *testing.T) { test(t, k) })
		}
	}
}

// A rig is a world with a subject, whose entities have their keys as Health.
type rig struct {
	Fixture
	subject
	s *shoal.Schedule
}

func newRig(t *testing.T, k kind, options ...shoal.ScheduleOption) rig {
	f := NewFixture(t)
	f.Populate(entities)
	return rig{f, k.define(f.World), shoal.NewSchedule(f.World, options...)}
}

func ownKey(_ *shoal.Task, key int) int { return key }

// writer adds a system that puts a key for each entity, unless that is negative.
func (r rig) writer(name string, add bool, keyOf func(t *shoal.Task, own int) int, setUps ...func(*shoal.System)) {
	r.s.Add(name, func(sys *shoal.System) {
		for _, setUp := range setUps {
			setUp(sys)
		}
		own, put := shoal.Read[Health](sys), r.write(sys, add)
		EachEntity(sys, func(t *shoal.Task, row int, e shoal.Entity) {
			if key := keyOf(t, int(own.In(t)[row])); key >= 0 {
				put(t, e, key)
			}
		})
	})
}

// reader adds a system that appends, in each tick that it runs, the sum of what the entities see.
func (r rig) reader(name string, setUps ...func(*shoal.System)) *[]int {
	var sums []int
	r.s.Add(name, func(sys *shoal.System) {
		own, see := shoal.Read[Health](sys), r.read(sys)
		for _, setUp := range setUps {
			setUp(sys)
		}
		sys.Once(func(t *shoal.Task) error {
			total := 0
			for chunk := range t.Chunks() {
				for row, e := range chunk.Entities() {
					total += see(t, e, int(own.In(chunk)[row]))
				}
			}
			sums = append(sums, total)
			return nil
		})
	})
	return &sums
}

// complete adds what must follow the writers.
func (r rig) complete() {
	if r.finish != nil {
		r.finish(r.s)
	}
}

// pipeline adds a writer and then a reader.
func (r rig) pipeline(keyOf func(*shoal.Task, int) int) *[]int {
	r.writer("write", false, keyOf)
	r.complete()
	return r.reader("read")
}
