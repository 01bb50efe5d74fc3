package kit_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

var channel = shoal.AxisBox{Size: shoal.Vec{X: 10, Y: 10}, Wrap: shoal.WrapX}

func TestAChannelWrapsOnOneAxis(t *testing.T) {
	assert.Equal(t, shoal.Vec{X: 9, Y: -1, Z: 4}, channel.Inside(shoal.Vec{X: -1, Y: -1, Z: 4}))
	assert.Equal(t, shoal.Vec{X: -2, Y: 8}, channel.Offset(shoal.Vec{X: 1, Y: 1}, shoal.Vec{X: 29, Y: 9}))
}

// touching returns the other cells within a radius of c, by trying every offset.
func touching(l shoal.AxisLattice, c shoal.Cell, radius int, diamond bool) (cells []shoal.Cell) {
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			n := shoal.Cell{X: c.X + dx, Y: c.Y + dy}
			if l.Wrap&shoal.WrapX != 0 {
				n.X = (n.X + 9*l.Width) % l.Width
			}
			if l.Wrap&shoal.WrapY != 0 {
				n.Y = (n.Y + 9*l.Height) % l.Height
			}
			if l.Contains(n) && n != c && !slices.Contains(cells, n) && (!diamond || max(dx, -dx)+max(dy, -dy) <= radius) {
				cells = append(cells, n)
			}
		}
	}
	return cells
}

func TestAnAxisLatticesNeighbourhoods(t *testing.T) {
	f := NewFixture(t)
	entities, s := f.Populate(200), f.Schedule(1)
	s.Add("try", func(sys *shoal.System) {
		sys.ChunkSize(len(entities))
		sys.Each(func(task *shoal.Task) error {
			for trial := range 4 * 4 * 4 {
				l := shoal.AxisLattice{Width: 1 + trial%4, Height: 2 + trial/4%4, Wrap: shoal.Axes(trial / 16)}
				for i := range l.Len() {
					c := l.Cell(i)
					for radius := range 3 {
						assert.ElementsMatch(t, touching(l, c, radius, false), slices.Collect(l.Moore(c, radius)))
						assert.ElementsMatch(t, touching(l, c, radius, true), slices.Collect(l.VonNeumann(c, radius)))
					}
					cells, reached := slices.Repeat([]shoal.Cell{c}, len(entities)), map[shoal.Cell]bool{}
					l.Wander(task, cells, 1)
					for k, e := range task.Entities() {
						rng := task.Rand(e, 1)
						reached[cells[k]] = l.RandomNeighbour(c, &rng) == cells[k]
					}
					assert.ElementsMatch(t, touching(l, c, 1, false), slices.Collect(maps.Keys(reached)))
					assert.NotContains(t, slices.Collect(maps.Values(reached)), false)
				}
			}
			return nil
		})
	})
	RunTicks(t, s, 1)
}

func TestGridsAndOccupantsWrapOnOneAxis(t *testing.T) {
	f := NewFixture(t)
	e, s, ring := f.Populate(1)[0], f.Schedule(2), shoal.AxisLattice{Width: 4, Height: 3, Wrap: shoal.WrapY}
	grid, who := shoal.NewAxisGrid[int](f.World, "grid", ring), shoal.NewAxisOccupants(f.World, "who", ring)
	above, below, beside := shoal.Cell{X: 1, Y: -1}, shoal.Cell{X: 1, Y: 5}, shoal.Cell{X: 4}
	s.Add("write", func(sys *shoal.System) {
		cells, lists := grid.Write(sys), who.Write(sys)
		Once(func(task *shoal.Task) {
			cells.Set(task, above, 7)
			lists.Put(task, e, above)
			assert.Panics(t, func() { cells.Set(task, beside, 1) })
			assert.Panics(t, func() { lists.Put(task, e, beside) })
		})(sys)
	})
	s.Add("read", func(sys *shoal.System) {
		cells, lists := grid.Read(sys), who.Read(sys)
		Once(func(task *shoal.Task) {
			assert.Equal(t, []int{7, 7, 7}, []int{cells.At(below), cells.Row(-1)[1], cells.AtAll(task, []shoal.Cell{below})[0]})
			assert.Equal(t, []shoal.Entity{e}, lists.At(below))
			assert.Panics(t, func() { cells.At(beside) })
		})(sys)
	})
	RunTicks(t, s, 1)
	assert.Equal(t, 7, grid.Cells()[grid.Index(above)])
	assert.Equal(t, []shoal.Entity{e}, who.At(below))
	assert.Len(t, slices.Collect(grid.Moore(shoal.Cell{}, 1)), 5)
}

func TestSurveysWrapOnOneAxis(t *testing.T) {
	r, points := rand.New(rand.NewPCG(7, 8)), make([]shoal.Vec, 200)
	for i := range points {
		points[i] = shoal.Vec{X: 10 * r.Float64(), Y: 10 * r.Float64()}
	}
	type point = shoal.SurveyPoint[int, int]
	c := newCloud(t, channel, 1.5, points)
	each, pairs := shoal.NewSurvey[int](c.World, "each", c.space), shoal.NewSurvey[int](c.World, "pairs", c.space)
	c.s.Add("each", func(sys *shoal.System) {
		each.EachPoint(sys, func(_ *shoal.Task, p *point, others []shoal.Neighbour[int]) { p.Result = len(others) })
	})
	c.s.Add("pairs", func(sys *shoal.System) {
		pairs.EachPair(sys, 0.4, func(_ *shoal.Task, a, b *point, _ shoal.Vec, _ float64) { a.Result, b.Result = a.Result+1, b.Result+1 },
			func(a, b int) int { return a + b })
	})
	c.s.Add("compare", func(sys *shoal.System) {
		readers := []shoal.SurveyReader[int]{each.Read(sys), pairs.Read(sys)}
		EachIndex(sys, len(points), func(_ *shoal.Task, i int) error {
			want := len(within(c.others(i, points[i]), 1.5))
			for _, in := range readers {
				got, _ := in.For(c.entities[i])
				assert.Equal(t, want, got)
			}
			return nil
		})
	})
	for range 3 {
		RunTicks(t, c.s, 1)
		for i := range points {
			points[i].X += 0.15 * r.Float64()
		}
	}
}

func TestACheckpointKnowsWhichAxesWrap(t *testing.T) {
	c := newCloud(t, channel, 2, []shoal.Vec{{X: 0.5, Y: 0.5}, {X: 9.5, Y: 0.5}, {X: 0.5, Y: 9.5}})
	other := shoal.AxisBox{Size: channel.Size, Wrap: shoal.WrapY}
	assert.Panics(t, func() { shoal.NewAxisNeighbours[int](c.World, "points", other, 2) })
	RunTicks(t, c.s, 1)
	var file bytes.Buffer
	require.NoError(t, c.Save(&file))
	load := func(box shoal.AxisBox) (cloud, error) {
		f := NewFixture(t)
		loaded := cloud{space: shoal.NewAxisNeighbours[int](f.World, "points", box, 3), s: f.Schedule(1)}
		return loaded, f.Load(bytes.NewReader(file.Bytes()))
	}
	for _, box := range []shoal.AxisBox{other, {Size: channel.Size}, {Size: shoal.Vec{X: 9, Y: 10}, Wrap: shoal.WrapX}} {
		_, err := load(box)
		assert.ErrorContains(t, err, "define it as it was")
	}
	loaded, err := load(channel)
	require.NoError(t, err)
	loaded.search(func(task *shoal.Task, in shoal.NeighboursReader[int]) {
		assert.Equal(t, c.others(0, c.points[0])[:1], in.Near(task, c.entities[0], c.points[0]))
	})
	RunTicks(t, loaded.s, 1)
}
