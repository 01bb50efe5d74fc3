package world_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

var bulkShapes = []shoal.Lattice{
	{Width: 30, Height: 21}, {Width: 30, Height: 21, Wrap: true}, {Width: 3, Height: 3},
	{Width: 2, Height: 9, Wrap: true}, {Width: 1, Height: 1},
}

func randomCells(l shoal.Lattice, n int) []shoal.Cell {
	r, cells := rand.New(rand.NewPCG(1, 2)), make([]shoal.Cell, n)
	for i := range cells {
		if cells[i] = l.Cell(r.IntN(l.Len())); l.Wrap && i%9 == 0 {
			cells[i].X -= l.Width
		}
	}
	return cells
}

func TestCallsForAChunkEqualTheSingleCalls(t *testing.T) {
	for _, l := range bulkShapes {
		f := NewFixture(t)
		f.Populate(700)
		grid, s := shoal.NewGrid[int](f.World, "numbers", l), f.Schedule(2)
		for i := range grid.Cells() {
			grid.Cells()[i] = i
		}
		s.Add("compare", func(sys *shoal.System) {
			numbers := grid.Read(sys)
			sys.Each(func(task *shoal.Task) error {
				from := randomCells(l, len(task.Entities()))
				to, first, second := slices.Clone(from), task.Float64s(1), task.Float64s(2)
				l.Wander(task, to, 3)
				values := numbers.AtAll(task, from)
				for i, e := range task.Entities() {
					a, b, c := task.Rand(e, 1), task.Rand(e, 2), task.Rand(e, 3)
					assert.Equal(t, []any{a.Float64(), b.Float64(), l.RandomNeighbour(from[i], &c), numbers.At(from[i])},
						[]any{first[i], second[i], to[i], values[i]})
				}
				return nil
			})
		})
		RunTicks(t, s, 2)
	}
}

func TestPairsOfWholeChunksEqualThoseOfSingleEntities(t *testing.T) {
	partners := func(workers int, whole bool) []shoal.Entity {
		f := NewFixture(t)
		all := f.Populate(3000)
		for _, e := range all[:1000] {
			f.Frozen.Set(f.World, e, Frozen{})
		}
		pairs, s := shoal.NewPairs[Health](f.World, "pairs"), f.Schedule(workers)
		for _, offer := range []bool{true, false} {
			s.Add(map[bool]string{true: "offer", false: "ask"}[offer], func(sys *shoal.System) {
				health, out := shoal.Write[Health](sys), pairs.Write(sys)
				one, each, side := out.Ask, out.AskAll, shoal.Without(f.Frozen)
				if offer {
					one, each, side = out.Offer, out.OfferAll, f.Frozen
				}
				sys.Where(side)
				sys.Each(func(task *shoal.Task) error {
					keys := health.In(task)
					for i, e := range task.Entities() {
						if keys[i] %= 700; !whole {
							one(task, e, keys[i])
						}
					}
					if whole {
						assert.ErrorContains(t, PanicOf(func() { each(task, keys[1:]) }), "pass one for each")
						each(task, keys)
						assert.ErrorContains(t, PanicOf(func() { each(task, keys) }), "twice")
					}
					return nil
				})
			})
		}
		s.Add("collect", func(sys *shoal.System) {
			in := pairs.Read(sys)
			Once(func(*shoal.Task) {
				for i, e := range all {
					all[i], _ = in.Partner(e)
				}
			})(sys)
		})
		RunTicks(t, s, 1)
		return all
	}
	want := partners(1, false)
	require.NotContains(t, want[:1000], shoal.Entity{})
	OnWorkers(t, func(t *testing.T, workers int) { assert.Equal(t, want, partners(workers, true)) })
}

func testCountAround[T int8 | int](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, l := range bulkShapes {
		grid, cells := make([]T, l.Len()), randomCells(l, 200)
		for i := range grid {
			grid[i] = T(r.IntN(3))
		}
		own := make([]T, len(cells))
		for i := range own {
			own[i] = T(r.IntN(3))
		}
		for _, radius := range []int{-1, 0, 1, 2, 8, 1 << 30} {
			for _, wanted := range [][]T{own, {2}} {
				want, got := make([]int, len(cells)), []int{}
				for i, c := range cells {
					for other := range l.Moore(c, radius) {
						if grid[l.Index(other)] == wanted[i%len(wanted)] {
							want[i]++
						}
					}
				}
				for i, n := range shoal.CountAround(l, grid, cells, radius, wanted...) {
					require.Equal(t, len(got), i)
					got = append(got, n)
				}
				require.Equal(t, want, got, "%+v, radius %d", l, radius)
			}
		}
	}
}

func TestCountAroundCountsTheMooreNeighbourhood(t *testing.T) {
	t.Run("bytes", testCountAround[int8])
	t.Run("words", testCountAround[int])
	l, cells := shoal.Lattice{Width: 2, Height: 1}, []shoal.Cell{{}, {}, {X: 2}}
	count := func(grid []bool, wanted ...bool) error {
		return PanicOf(func() { shoal.CountAround(l, grid, cells, 1, wanted...)(func(int, int) bool { return true }) })
	}
	assert.ErrorContains(t, count(make([]bool, 3), true), "a grid of that shape")
	assert.ErrorContains(t, count(make([]bool, 2), true, true), "one for each cell")
	assert.ErrorContains(t, count(make([]bool, 2), true), "off the 2×1 lattice")
}
