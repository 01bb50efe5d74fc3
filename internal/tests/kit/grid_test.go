package kit_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestUpdateSeesTheNeighboursFromBefore(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		grid := shoal.NewGrid[int](f.World, "heat", shoal.Lattice{Width: 30, Height: 20, Wrap: true})
		want := make([]int, grid.Len())
		for i := range want {
			grid.Cells()[i] = i
			c := grid.Cell(i)
			want[grid.Index(shoal.Cell{X: c.X + 3, Y: c.Y + 3})] = i + 3
		}
		s := f.Schedule(workers)
		s.Add("drift", func(sys *shoal.System) {
			old := grid.Read(sys)
			grid.Update(sys, func(_ *shoal.Task, first int, cells []int) error {
				for i := range cells {
					c := grid.Cell(first + i)
					cells[i] = old.At(shoal.Cell{X: c.X - 1, Y: c.Y - 1})
				}
				return nil
			})
		})
		s.Add("warm", func(sys *shoal.System) {
			grid.Update(sys, func(_ *shoal.Task, _ int, cells []int) error {
				for i := range cells {
					cells[i]++
				}
				return nil
			})
		})
		RunTicks(t, s, 3)
		assert.Equal(t, want, grid.Cells())
	})
}

func TestLastGridWriteWinsWhenItsSystemEnds(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		grid := shoal.NewGrid[int](f.World, "marks", shoal.Lattice{Width: 2, Height: 2})
		var seen []int
		s := f.Schedule(workers)
		s.Add("mark", func(sys *shoal.System) {
			old, marks := grid.Read(sys), grid.Write(sys)
			EachIndex(sys, 300, func(task *shoal.Task, i int) error {
				marks.Set(task, grid.Cell(i%3), i)
				assert.Zero(t, old.At(grid.Cell(i%3)))
				return nil
			})
		})
		s.Add("look", func(sys *shoal.System) {
			marks := grid.Read(sys)
			Once(func(*shoal.Task) { seen = slices.Clone(marks.Cells()) })(sys)
		})
		RunTicks(t, s, 1)
		assert.Equal(t, []int{297, 298, 299, 0}, seen)
	})
}

func TestGridIsKnownByItsName(t *testing.T) {
	w, shape := shoal.NewWorld(), shoal.Lattice{Width: 2, Height: 1}
	shoal.NewGrid[int](w, "g", shape).Cells()[1] = 5
	assert.Equal(t, []int{0, 5}, shoal.NewGrid[int](w, "g", shape).Cells())
	assert.ErrorContains(t, PanicOf(func() { shoal.NewGrid[bool](w, "g", shape) }), "another type")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewGrid[int](w, "g", shoal.Lattice{Width: 1, Height: 2}) }), "its own name")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewGrid[int](w, "h", shoal.Lattice{}) }), "at least one cell")
}

func TestOccupantsAreListedInTheFixedOrder(t *testing.T) {
	SameOnAnyWorkers(t, func(workers int) uint64 {
		f := NewFixture(t)
		all := f.Populate(5000)
		lists := shoal.NewOccupants(f.World, "crowd", shoal.Lattice{Width: 9, Height: 7})
		assert.Empty(t, lists.At(shoal.Cell{}))
		before := DigestOf(t, f.World)
		home := func(e shoal.Entity, tick uint64) shoal.Cell { return lists.Cell(int(e.Index()%50) + int(tick)) }
		got, want := map[shoal.Cell][]shoal.Entity{}, map[shoal.Cell][]shoal.Entity{}
		s := f.Schedule(workers)
		s.Add("place", func(sys *shoal.System) {
			writer := lists.Write(sys)
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { writer.Put(task, e, home(e, task.Tick())) })
		})
		s.Add("look", func(sys *shoal.System) {
			reader := lists.Read(sys)
			Once(func(*shoal.Task) {
				clear(got)
				for i := range lists.Len() {
					if here := reader.At(lists.Cell(i)); len(here) > 0 {
						got[lists.Cell(i)] = slices.Clone(here)
					}
				}
			})(sys)
		})
		RunTicks(t, s, 2)
		for _, e := range all {
			want[home(e, 1)] = append(want[home(e, 1)], e)
		}
		assert.Equal(t, want, got)
		after := DigestOf(t, f.World)
		assert.NotEqual(t, before, after)
		return after
	})
}

func TestUpdateRowsVisitsEachWholeRowOnce(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		// The rows are shorter than a chunk, longer than one, and single.
		for _, size := range [][2]int{{7, 100}, {1000, 3}, {1, 300}, {300, 1}} {
			shape := shoal.Lattice{Width: size[0], Height: size[1], Wrap: true}
			f := NewFixture(t)
			grid, want := shoal.NewGrid[int](f.World, "heat", shape), make([]int, shape.Len())
			for i := range want {
				c := shape.Cell(i)
				grid.Cells()[i] = i
				want[i] = i + 3*shape.Index(shoal.Cell{X: c.X, Y: c.Y - 1}) + 5*shape.Index(shoal.Cell{X: c.X, Y: c.Y + 1}) + c.Y
			}
			s := shoal.NewSchedule(f.World, shoal.Workers(workers), shoal.Check())
			s.Add("mix", func(sys *shoal.System) {
				old := grid.Read(sys)
				grid.UpdateRows(sys, func(_ *shoal.Task, y int, row []int) error {
					assert.Equal(t, []int{shape.Width, shape.Width}, []int{cap(row), cap(old.Row(y))})
					for x := range row {
						row[x] += 3*old.Row(y - 1)[x] + 5*old.Row(y + 1)[x]
					}
					return nil
				})
			})
			RunTicks(t, s, 1)
			inPlace := f.Schedule(workers)
			inPlace.Add("tilt", func(sys *shoal.System) {
				grid.UpdateRows(sys, func(_ *shoal.Task, y int, row []int) error {
					for x := range row {
						row[x] += y
					}
					return nil
				})
			})
			RunTicks(t, inPlace, 1)
			assert.Equal(t, want, grid.Cells(), "%+v", shape)
		}
	})
}

func TestRowBeyondAWallOrAnErrorEndsTheRun(t *testing.T) {
	for want, body := range map[string]func(old shoal.GridReader[int], y int) error{
		"(0, 2) is off the 3×2 lattice": func(old shoal.GridReader[int], y int) error { _ = old.Row(y + 1); return nil },
		ErrBoom.Error():                 func(shoal.GridReader[int], int) error { return ErrBoom },
	} {
		f := NewFixture(t)
		grid, s := shoal.NewGrid[int](f.World, "heat", shoal.Lattice{Width: 3, Height: 2}), f.Schedule(1)
		s.Add("spread", func(sys *shoal.System) {
			old := grid.Read(sys)
			grid.UpdateRows(sys, func(_ *shoal.Task, y int, _ []int) error { return body(old, y) })
		})
		assert.ErrorContains(t, s.Run(t.Context(), 1), want)
	}
}
