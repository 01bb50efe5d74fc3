package shoal

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Grid is a value of type T for each cell of a lattice.
//
// A Grid is an immutable value, safe to copy and to share. The pointers and
// slices it gives out are plain memory.
type Grid[T any] struct {
	Lattice
	part  *Part
	state *gridState[T]
	wraps Axes // besides those of the lattice
}

type gridState[T any] struct {
	Lattice Lattice
	Cells   []T `footprint:"shallow" restore:"in place"` // the user may be writing to them
}

// gridDefinition is immutable.
type gridDefinition[T any] struct{ shape Lattice }

func (d gridDefinition[T]) NewState() *gridState[T] {
	return &gridState[T]{d.shape, make([]T, d.shape.Len())}
}
func (gridDefinition[T]) Trim(*gridState[T]) {}

func (d gridDefinition[T]) Validate(s *gridState[T], _ func(Entity) bool) error {
	return cmp.Or(sameSetting(s.Lattice, d.shape), wellFormed(len(s.Cells) == d.shape.Len()))
}

// gridChanges is one system's buffer for a grid. It is guarded by the access sets.
type gridChanges[T any] struct {
	cells group.Sorter[T] // that are set
	next  []T             // the copy that is updated, if the system also reads the grid
}

// changedBy declares that the system changes the grid: first by its updates, and then by what it sets.
func (g Grid[T]) changedBy(u *Use) *gridChanges[T] {
	return BufferOf(u.Write(), func(c *gridChanges[T]) {
		u.OnStart(func() { c.cells.BeginScatter(u.Workers(), g.Len(), u.rows()) })
		u.After(c.cells.Flush(), step.New(func() (tasks, size int) {
			if c.next != nil {
				g.state.Cells, c.next = c.next, g.state.Cells
			}
			if tasks, size = c.cells.Seal(); size == 0 {
				return 0, 0
			}
			return tasks, size
		}, func(worker, bucket int) { c.cells.Scatter(worker, bucket, g.state.Cells) }))
	})
}

// NewGrid returns w's grid with this name. A new one starts with zero values.
func NewGrid[T any](w *World, name string, shape Lattice) Grid[T] {
	id := partID{kind: "grid", name: name}
	shape.mustSuit(id, shape)
	p, state := NewPart(w, id.kind, name, gridDefinition[T]{shape})
	shape.mustSuit(id, state.Lattice)
	return Grid[T]{Lattice: shape, part: p, state: state}
}

// Cells returns all values in the order of [Lattice.Index], to read and write outside a tick. The
// slice is valid until the next tick.
func (g Grid[T]) Cells() []T {
	g.part.MustBeOutsideTick()
	return slices.Clip(g.state.Cells)
}

// Read declares that the system reads the grid. Its tasks see the values from before the system
// started, even if the system also writes or updates them. The exception is [Grid.Edit].
func (g Grid[T]) Read(sys *System) GridReader[T] {
	return GridReader[T]{g.part.Use(sys).Read(), g.state, g.wraps}
}

// GridReader reads a grid. It is an immutable value, for use only in the body of the system that
// obtained it.
type GridReader[T any] struct {
	use   *Use
	state *gridState[T]
	wraps Axes
}

// At returns a cell's value.
func (r GridReader[T]) At(c Cell) T {
	return inline.Call(func() T {
		r.use.MustHold()
		return r.state.Cells[r.state.Lattice.indexOn(c, r.wraps)]
	})
}

// Cells returns all values in the order of [Lattice.Index]. Do not write to them, or keep them past
// the task.
func (r GridReader[T]) Cells() []T {
	r.use.MustHold()
	return slices.Clip(r.state.Cells)
}

// Row returns the values of row y, indexed by X. On a torus, a row beyond the edges wraps around.
// Otherwise Row panics for such a row. Do not write to the slice, or keep it past the task.
func (r GridReader[T]) Row(y int) []T {
	r.use.MustHold()
	shape := r.state.Lattice
	first := shape.indexOn(Cell{Y: y}, r.wraps)
	return slices.Clip(r.state.Cells[first : first+shape.Width])
}

// Write declares that the system sets cells of the grid.
func (g Grid[T]) Write(sys *System) GridWriter[T] {
	u := g.part.Use(sys)
	return GridWriter[T]{u, g.state, &g.changedBy(u).cells, g.wraps}
}

// GridWriter sets cells of a grid. It is an immutable value, for use only in the tasks of the
// system that obtained it.
type GridWriter[T any] struct {
	use    *Use
	state  *gridState[T]
	writes *group.Sorter[T]
	wraps  Axes
}

// Set gives a cell a value when the system ends. If a cell is set several times, the last call in
// the fixed order wins.
func (w GridWriter[T]) Set(t *Task, c Cell, v T) {
	inline.Do(func() {
		w.writes.Put(w.use.Worker(t), w.state.Lattice.indexOn(c, w.wraps), v)
	})
}

// Edit declares that the system changes cells in place, and sees its changes at once. The system
// must run as one task: [System.Once] or [System.OneAtATime].
func (g Grid[T]) Edit(sys *System) GridEditor[T] {
	g.part.Use(sys).writeInPlace()
	return GridEditor[T]{g.part.Use(sys), g.state}
}

// GridEditor changes a grid in place. It is an immutable value, for use only in the task of the
// system that obtained it.
type GridEditor[T any] struct {
	use   *Use
	state *gridState[T]
}

// Cells returns all values in the order of [Lattice.Index], to read and write. Do not keep them
// past the task.
func (e GridEditor[T]) Cells(t *Task) []T {
	e.use.Worker(t)
	return slices.Clip(e.state.Cells)
}

// Update gives the system a body that changes the cells in parallel. Each task gets consecutive
// cells, starting at the index first. To see neighbouring cells, also call [Grid.Read]: the tasks
// then write to a copy, which replaces the grid.
func (g Grid[T]) Update(sys *System, body func(t *Task, first int, cells []T) error) {
	run := g.updater(sys)
	sys.Range(g.Len, func(t *Task, from, to int) error { return body(t, from, run(from, to)) })
}

// UpdateRows is like [Grid.Update], but calls the body once for each whole row. Use
// [GridReader.Row] for the rows around it, so that a stencil becomes a loop over slices. The chunk
// size still counts cells, and a task gets the rows that start in its chunk.
func (g Grid[T]) UpdateRows(sys *System, body func(t *Task, y int, row []T) error) {
	run, width := g.updater(sys), g.Width
	sys.Range(g.Len, func(t *Task, from, to int) (stop error) {
		for y := int((uint(from) + uint(width) - 1) / uint(width)); y*width < to; y++ {
			// A row is copied only now, when the body has just read it as a neighbour.
			if err := body(t, y, run(y*width, (y+1)*width)); errors.Is(err, ErrStop) {
				stop = err // which is no failure, so the other rows are still due
			} else if err != nil {
				return err
			}
		}
		return stop
	})
}

// updater declares that the system changes the cells. Its tasks must call the
// result once for each cell, to get runs of them to change.
func (g Grid[T]) updater(sys *System) (run func(from, to int) []T) {
	u := g.part.Use(sys)
	changes := g.changedBy(u)
	u.OnStart(func() {
		if changes.next == nil && u.reads {
			changes.next = make([]T, g.Len())
		}
	})
	return func(from, to int) []T {
		if changes.next == nil {
			return g.state.Cells[from:to:to]
		}
		return append(changes.next[from:from:to], g.state.Cells[from:to]...)
	}
}
