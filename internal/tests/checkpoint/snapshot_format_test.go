package checkpoint_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

// An heirloom is the model of testdata/format1.shoal, which has every kind of
// state, and so pins the layouts of the structs that hold them. Never write that
// file again: if it fails to load, so do users' files.
type heirloom struct {
	*shoal.World
	values  shoal.Component[assortment]
	health  shoal.Component[Health]
	frozen  shoal.Component[Frozen]
	childOf shoal.Relation[ChildOf]
	home    shoal.Resource[shoal.Cell]
	heat    shoal.Grid[int16]
	rooms   shoal.Occupants
	post    shoal.Messages[string]
	air     shoal.Neighbours[uint8]
	summary shoal.Reduction[shoal.Summary]
	bins    shoal.Reduction[shoal.Histogram]
	list    shoal.Reduction[[]int]
}

func defineHeirloom(w *shoal.World) heirloom {
	shoal.NameType[assortment](w, "assortment")
	shoal.NameType[Health](w, "health")
	shoal.NameType[Frozen](w, "frozen")
	shoal.NameType[ChildOf](w, "child of")
	shape := shoal.Lattice{Width: 2, Height: 1, Wrap: true}
	return heirloom{
		w, shoal.NewComponent[assortment](w), shoal.NewComponent[Health](w), shoal.NewComponent[Frozen](w),
		shoal.NewRelation[ChildOf](w, shoal.Cascade), shoal.NewResource[shoal.Cell](w),
		shoal.NewGrid[int16](w, "heat", shape), shoal.NewOccupants(w, "rooms", shape), shoal.NewMessages[string](w, "post"),
		shoal.NewNeighbours[uint8](w, "air", shoal.Box{Size: shoal.Vec{X: 4, Y: 4, Z: 4}, Wrap: true}, 1),
		shoal.NewSummary(w, "summary"), shoal.NewHistogram(w, "bins", 0, 4, 2), shoal.NewCollection[int](w, "list"),
	}
}

// newHeirloom returns the world that the file was saved from.
func newHeirloom(t *testing.T) heirloom {
	h := defineHeirloom(shoal.NewWorld(shoal.Seed(1<<40+7), shoal.Limit(6)))
	w := h.World
	probe.AgeSlot(w, 1)
	w.Despawn(w.Spawn())
	a, dead := h.values.Spawn(w, newAssortment()), h.health.Spawn(w, 0)
	b, c := h.health.Spawn(w, 10), h.health.Spawn(w, 20)
	w.SetName(a, "ancestor")
	h.frozen.Set(w, a, Frozen{})
	h.childOf.Set(w, c, a)
	h.childOf.Set(w, b, a)
	*h.home.Ref() = shoal.Cell{X: -1, Y: 2}
	copy(h.heat.Cells(), []int16{-5, 6})
	s := shoal.NewSchedule(w)
	s.Add("watch", func(sys *shoal.System) {
		sys.Where(shoal.Changed(h.health))
		sys.Each(IdleBody)
	})
	s.Add("write", func(sys *shoal.System) {
		rooms, post, air := h.rooms.Write(sys), h.post.Write(sys), h.air.Write(sys)
		summary, bins, list := h.summary.Write(sys), h.bins.Write(sys), h.list.Write(sys)
		Once(func(task *shoal.Task) {
			for i, e := range []shoal.Entity{c, b} {
				rooms.Put(task, e, shoal.Cell{X: 1})
				post.Send(task, e, e.String())
				air.Put(task, e, shoal.Vec{X: 3.5, Y: 2 * float64(i), Z: 1.5}, uint8(7+i))
				summary.In(task).Add(float64(1 + 4*i))
				bins.In(task).Add(float64(1 + 4*i))
				*list.In(task) = append(*list.In(task), -i)
			}
			post.Broadcast(task, "all")
			task.Spawn()
			task.Despawn(dead)
		})(sys)
	})
	RunTicks(t, s, 1)
	h.health.Set(w, b, 11)
	return h
}

func TestFormat1(t *testing.T) {
	file, err := os.ReadFile("../../../testdata/format1.shoal")
	require.NoError(t, err)
	loaded := defineHeirloom(shoal.NewWorld())
	require.NoError(t, loaded.Load(bytes.NewReader(file)))
	require.NoError(t, probe.CheckInvariants(loaded.World))
	assert.Equal(t, file, SnapshotOf(t, loaded.World), "the seed, the lanes and all else come back out")
	t.Run("loaded", func(t *testing.T) { checkHeirloom(t, loaded) })
	t.Run("made now", func(t *testing.T) { checkHeirloom(t, newHeirloom(t)) })
}

func checkHeirloom(t *testing.T, h heirloom) {
	a, b, c, bare := entity.New(2, 1), entity.New(4, 1), entity.New(5, 1), entity.New(6, 1)
	assert.Equal(t, uint64(1), h.Tick())
	assert.Equal(t, []shoal.Entity{bare, c, b, a}, slices.Collect(h.Query().Entities()))
	assert.Equal(t, newAssortment(), ValueOf(t, h.values, a))
	assert.Equal(t, []Health{11, 20}, []Health{ValueOf(t, h.health, b), ValueOf(t, h.health, c)})
	assert.True(t, h.frozen.Has(a))
	assert.Equal(t, "ancestor", h.Name(a))
	assert.Equal(t, []shoal.Entity{c, b}, slices.Collect(h.childOf.Sources(a)))
	assert.Equal(t, shoal.Cell{X: -1, Y: 2}, *h.home.Ref())
	assert.Equal(t, []int16{-5, 6}, h.heat.Cells())
	assert.Equal(t, []shoal.Entity{c, b}, h.rooms.At(shoal.Cell{X: 1}))
	s := h.summary.Value()
	assert.Equal(t, []float64{2, 6, 4, 1, 5}, []float64{float64(s.Count()), s.Sum(), s.Variance(), s.Min(), s.Max()})
	assert.Equal(t, shoal.Histogram{High: 4, Bins: []int{1, 0}, Above: 1}, h.bins.Value())
	assert.Equal(t, []int{0, -1}, h.list.Value())

	// Only a system can see the rest. This one changes nothing.
	schedule := shoal.NewSchedule(h.World)
	var changed []shoal.Entity
	var letters []string
	var near []shoal.Neighbour[uint8]
	schedule.Add("watch", func(sys *shoal.System) {
		post, air := h.post.Read(sys), h.air.Read(sys)
		sys.Where(shoal.Changed(h.health))
		Once(func(task *shoal.Task) {
			letters, near = slices.Collect(post.For(b)), slices.Clone(air.Near(task, shoal.Entity{}, shoal.Vec{Y: 2, Z: 1.5}))
			for chunk := range task.Chunks() {
				changed = append(changed, chunk.Entities()...)
			}
		})(sys)
	})
	RunTicks(t, schedule, 1)
	assert.Equal(t, []shoal.Entity{b}, changed)
	assert.Equal(t, []string{"all", b.String()}, letters)
	assert.Equal(t, []shoal.Neighbour[uint8]{{Payload: 8, Offset: shoal.Vec{X: -0.5}, Squared: 0.25, Entity: b}}, near)

	assert.False(t, h.Alive(entity.New(1, shard.MaxGeneration)))
	assert.Equal(t, []shoal.Entity{entity.New(3, 2), entity.New(7, 1)}, []shoal.Entity{h.Spawn(), h.Spawn()})
	assert.ErrorIs(t, PanicOf(func() { h.Spawn() }), shoal.ErrLimit)
}
