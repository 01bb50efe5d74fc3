package shoal_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

type (
	ant struct {
		At   shoal.Vec
		Mind uint64
	}
	diary struct {
		Days  []uint64
		Moods map[string]int
	}
	census struct{ Births, News uint64 }
)

// A colony is a model with every kind of state. Its ants act on what the last
// tick left, so whatever a checkpoint loses shows in the next.
type colony struct {
	*shoal.World
	ants     shoal.Component[ant]
	diaries  shoal.Component[diary]
	childOf  shoal.Relation[ChildOf]
	likes    shoal.Relation[Likes]
	census   shoal.Resource[census]
	scent    shoal.Grid[uint64]
	rooms    shoal.Occupants
	post     shoal.Messages[uint64]
	space    shoal.Neighbours[uint64]
	minds    shoal.Reduction[[]uint64]
	spread   shoal.Reduction[shoal.Histogram]
	all      *shoal.Query
	schedule *shoal.Schedule
}

// defineColony registers in one order for odd numbers of workers, and in the other for even.
func defineColony(w *shoal.World, workers int) *colony {
	c, shape := &colony{World: w, all: w.Query()}, shoal.Lattice{Width: 3, Height: 3, Wrap: true}
	steps := []func(){
		func() { c.ants = shoal.NewComponent[ant](w) },
		func() { c.diaries = shoal.NewComponent[diary](w) },
		func() { shoal.NewComponent[Frozen](w) },
		func() { c.childOf = shoal.NewRelation[ChildOf](w, shoal.Cascade) },
		func() { c.likes = shoal.NewRelation[Likes](w, shoal.Unlink) },
		func() { c.census = shoal.NewResource[census](w) },
		func() { c.scent = shoal.NewGrid[uint64](w, "scent", shape) },
		func() { c.rooms = shoal.NewOccupants(w, "rooms", shape) },
		func() { c.post = shoal.NewMessages[uint64](w, "post") },
		func() {
			c.space = shoal.NewNeighbours[uint64](w, "space", shoal.Box{Size: shoal.Vec{X: 3, Y: 3}, Wrap: true}, 1)
		},
		func() { c.minds = shoal.NewCollection[uint64](w, "minds") },
		func() { c.spread = shoal.NewHistogram(w, "spread", 0, 3, 2) },
		func() { shoal.NewClaims[int](w, "seats") },
	}
	if workers%2 == 0 {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		step()
	}
	c.schedule = shoal.NewSchedule(w, shoal.Workers(workers))
	c.schedule.Add("news", c.news)
	c.schedule.Add("sense", c.sense)
	c.schedule.Add("act", c.act)
	return c
}

func (c *colony) news(sys *shoal.System) {
	count := c.census.Write(sys)
	sys.Where(shoal.Changed(c.diaries))
	sys.Once(func(task *shoal.Task) error {
		for chunk := range task.Chunks() {
			for _, e := range chunk.Entities() {
				count.News = stir(count.News, e.Bits())
			}
		}
		return nil
	})
}

func (a *ant) cell() shoal.Cell { return shoal.Cell{X: int(a.Mind % 3), Y: int(a.Mind / 3 % 3)} }

func (c *colony) sense(sys *shoal.System) {
	ants, scent, rooms, post := shoal.Write[ant](sys), c.scent.Read(sys), c.rooms.Read(sys), c.post.Read(sys)
	space, minds, spread, likes := c.space.Read(sys), c.minds.Read(sys), c.spread.Read(sys), c.likes.Read(sys)
	sys.ChunkSize(8)
	eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
		a, rng := &ants.In(task)[row], task.Rand(e, 0)
		seen := slices.Concat([]uint64{rng.Uint64(), scent.At(a.cell()), uint64(spread.Bins[1])}, *minds, slices.Collect(post.For(e)))
		for _, other := range slices.Concat(rooms.At(a.cell()), slices.Collect(likes.Sources(e))) {
			seen = append(seen, other.Bits())
		}
		for _, n := range space.Near(task, e, shoal.Vec{X: 1, Y: 2}) {
			seen = append(seen, n.Payload)
		}
		for _, v := range seen {
			a.Mind = stir(a.Mind, v)
		}
		a.At = shoal.Vec{X: 3 * rng.Float64(), Y: 3 * rng.Float64()}
	})
}

func (c *colony) act(sys *shoal.System) {
	ants, scent, rooms, post := shoal.Read[ant](sys), c.scent.Write(sys), c.rooms.Write(sys), c.post.Write(sys)
	space, minds, spread := c.space.Write(sys), c.minds.Write(sys), c.spread.Write(sys)
	frozen := shoal.NewComponent[Frozen](c.World)
	sys.ChunkSize(8)
	eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
		a, first := ants.In(task)[row], task.Entities()[0]
		scent.Set(task, a.cell(), a.Mind)
		rooms.Put(task, e, a.cell())
		space.Put(task, e, a.At, a.Mind)
		post.Send(task, first, a.Mind)
		spread.In(task).Add(a.At.X)
		switch a.Mind >> 32 % 8 {
		case 0:
			task.Despawn(e)
		case 1, 2:
			c.childOf.Set(task, c.ants.Spawn(task, ant{Mind: a.Mind}), e)
		case 3:
			c.diaries.Set(task, e, diary{[]uint64{a.Mind}, map[string]int{"glad": row, "sad": 1}})
		case 4:
			frozen.Set(task, e, Frozen{})
			task.SetName(e, fmt.Sprint("ant ", a.Mind%8))
		case 5:
			post.Broadcast(task, a.Mind)
			*minds.In(task) = append(*minds.In(task), a.Mind)
		default:
			c.likes.Set(task, e, first)
		}
	})
}

// populate leaves a dead and a retired slot among the ants.
func (c *colony) populate(n int) *colony {
	retired := c.Spawn()
	c.Despawn(retired)
	shoal.AgeSlot(c.World, retired.Index())
	c.Despawn(c.Spawn())
	dead := c.Spawn()
	for i := range n {
		e := c.ants.Spawn(c.World, ant{Mind: uint64(i)})
		if i%2 == 0 {
			c.diaries.Set(c.World, e, diary{[]uint64{1}, map[string]int{"new": i}})
		}
	}
	c.Despawn(dead)
	c.census.Ref().Births = uint64(n)
	return c
}

// A colonyView is what can be seen of a colony, without going through a snapshot.
type colonyView struct {
	Tick, Digest uint64
	Order, Next  []shoal.Entity
	Sources      [][]shoal.Entity
}

// future runs some ticks, and spawns between them.
func (c *colony) future(t *testing.T, ticks int) (views []colonyView) {
	t.Helper()
	for range ticks {
		require.NoError(t, shoal.CheckInvariants(c.World))
		v := colonyView{Tick: c.Tick(), Digest: digestOf(t, c.World), Order: slices.Collect(c.all.Entities())}
		for _, e := range v.Order {
			v.Sources = append(v.Sources, slices.Collect(c.likes.Sources(e)), slices.Collect(c.childOf.Sources(e)))
		}
		v.Next = []shoal.Entity{c.Spawn(), c.ants.Spawn(c.World, ant{})}
		views = append(views, v)
		runTicks(t, c.schedule, 1)
	}
	return views
}

// smallColony returns a colony whose snapshot has every part, in a few kilobytes.
func smallColony(t testing.TB) *colony {
	c := defineColony(shoal.NewWorld(shoal.Seed(3)), 1).populate(8)
	require.NoError(t, c.schedule.Run(t.Context(), 2))
	return c
}

func snapshotOf(t testing.TB, w *shoal.World) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, w.Save(&file))
	return file.Bytes()
}

func cloneOf(t *testing.T, w *shoal.World) *shoal.World {
	t.Helper()
	twin, err := w.Clone()
	require.NoError(t, err)
	return twin
}

// carriers are the ways to take a world's state to a new one, which define registers types on.
var carriers = map[string]func(t *testing.T, from *shoal.World, define func(*shoal.World)){
	"Load": func(t *testing.T, from *shoal.World, define func(*shoal.World)) {
		w := shoal.NewWorld(shoal.Seed(999))
		define(w)
		require.NoError(t, w.Load(bytes.NewReader(snapshotOf(t, from))))
	},
	"Clone": func(t *testing.T, from *shoal.World, define func(*shoal.World)) { define(cloneOf(t, from)) },
	"Restore": func(t *testing.T, from *shoal.World, define func(*shoal.World)) {
		w := shoal.NewWorld(shoal.Seed(999))
		define(w)
		w.SetName(w.Spawn(), "stray")
		require.NoError(t, w.Restore(from))
	},
}

// eachCarrier runs a test for each carrier. Its carry returns the new world.
func eachCarrier(t *testing.T, test func(t *testing.T, carry carryFunc)) {
	for name, carrier := range carriers {
		t.Run(name, func(t *testing.T) {
			test(t, func(from *shoal.World, define func(*shoal.World)) (to *shoal.World) {
				carrier(t, from, func(w *shoal.World) {
					to = w
					define(w)
				})
				require.NoError(t, shoal.CheckInvariants(to))
				return to
			})
		})
	}
}

type carryFunc = func(from *shoal.World, define func(*shoal.World)) *shoal.World
