package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Grid is a value of type T for each cell of a lattice.
//
// A Grid is an immutable value, safe to copy and to share. The pointers and
// slices it gives out are plain memory.
type Grid[T any] struct {
	Lattice
	holding *holding
	state   *gridState[T]
}

type gridState[T any] struct {
	Lattice Lattice
	Cells   []T
}

// NewGrid returns w's grid with this name. A new one starts with zero values.
func NewGrid[T any](w *World, name string, shape Lattice) Grid[T] {
	id := holdingID{kind: "grid", name: name}
	shape.mustSuit(id, shape)
	h, state := hold(w, id, primary, func(s *gridState[T]) { *s = gridState[T]{shape, make([]T, shape.Len())} })
	shape.mustSuit(id, state.Lattice)
	return Grid[T]{shape, h, state}
}

// Cells returns all values by [Lattice.Index], to read and write outside ticks.
// The slice is good until the next tick.
func (g Grid[T]) Cells() []T {
	g.holding.world.mustBeOutsideTick()
	return slices.Clip(g.state.Cells)
}

// Read declares that the system reads the grid. Its tasks see the values from
// before the system started, even if it also writes or updates them.
func (g Grid[T]) Read(sys *System) GridReader[T] {
	sys.readHolding(g.holding)
	return GridReader[T]{g.state}
}

// GridReader reads a grid. It is an immutable value, for the body of the system
// that asked for it.
type GridReader[T any] struct{ state *gridState[T] }

// At returns a cell's value.
func (r GridReader[T]) At(c Cell) T { return r.state.Cells[r.state.Lattice.Index(c)] }

// Cells returns all values by [Lattice.Index]. Do not write to them, or keep
// them past the task.
func (r GridReader[T]) Cells() []T { return slices.Clip(r.state.Cells) }

// Row returns the values of row y, by X. A row beyond the edges wraps round on a
// torus, and otherwise panics. Do not write to it, or keep it past the task.
func (r GridReader[T]) Row(y int) []T {
	shape := r.state.Lattice
	first := shape.Index(Cell{Y: y})
	return slices.Clip(r.state.Cells[first : first+shape.Width])
}

// Write declares that the system sets cells of the grid.
func (g Grid[T]) Write(sys *System) GridWriter[T] {
	return GridWriter[T]{sys, g.state, writerOf(sys, g.holding, func(writes *group.Sorter[T]) {
		sys.starts = append(sys.starts, func() { writes.BeginScatter(sys.schedule.workers, g.Len(), sys.rows) })
		sys.after = append(sys.after, sys.ifRan(step(g.holding, writes.Seal, func(w *scheduler.Worker, bucket int) {
			writes.Scatter(w, bucket, g.state.Cells)
		})))
	})}
}

// GridWriter sets cells of a grid. It is an immutable value, for the tasks of
// the system that asked for it.
type GridWriter[T any] struct {
	sys    *System
	state  *gridState[T]
	writes *group.Sorter[T]
}

// Set gives a cell a value when the system ends. Of several, the last in the
// fixed order wins.
func (w GridWriter[T]) Set(t *Task, c Cell, v T) {
	inline.Do(func() {
		t.mustBelongTo(w.sys)
		w.writes.Put(t.worker, w.state.Lattice.Index(c), v)
	})
}

// Update gives the system a body that changes the cells in parallel. Each task
// gets a run of them, starting at the index first. To see neighbours, also ask
// for [Grid.Read]: the tasks then work on a copy, which replaces the grid.
func (g Grid[T]) Update(sys *System, body func(t *Task, first int, cells []T) error) {
	open := g.updater(sys)
	sys.Range(g.Len, func(t *Task, from, to int) error { return body(t, from, open(from, to)) })
}

// UpdateRows is [Grid.Update] with a body that is called for each whole row.
// With [GridReader.Row] for the rows round it, a stencil is a loop over slices.
// A task gets the rows that start in its chunk, whose size still counts cells.
func (g Grid[T]) UpdateRows(sys *System, body func(t *Task, y int, row []T) error) {
	open, width := g.updater(sys), g.Width
	sys.Range(g.Len, func(t *Task, from, to int) error {
		for y := int((uint(from) + uint(width) - 1) / uint(width)); y*width < to; y++ {
			// A row is copied only now, when the body has just read it as a neighbour.
			if err := body(t, y, open(y*width, (y+1)*width)); err != nil {
				return err
			}
		}
		return nil
	})
}

// updater declares that the system changes the cells. Its tasks must call the
// result once for each cell, to get runs of them to change.
func (g Grid[T]) updater(sys *System) (open func(from, to int) []T) {
	sys.writeHolding(g.holding)
	var next []T // nil unless the system also reads the grid
	sys.starts = append(sys.starts, func() {
		if next == nil && sys.hasSeen(g.holding) {
			next = make([]T, g.Len())
		}
	})
	sys.after = slices.Insert(sys.after, 0, sys.ifRan(serialStep(g.holding, func() {
		if next != nil {
			g.state.Cells, next = next, g.state.Cells
		}
	})))
	sys.trims = append(sys.trims, func() { next = nil })
	return func(from, to int) []T {
		if next == nil {
			return g.state.Cells[from:to:to]
		}
		return append(next[from:from:to], g.state.Cells[from:to]...)
	}
}
