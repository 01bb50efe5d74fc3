package terrain

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/commands"
)

// Distances holds, for each cell of a lattice, the cost of the cheapest path to a goal.
//
// A step leads from a cell to any of the 8 that touch it. A step costs its length, 1 or √2, times
// the mean of the two cells' costs. It cannot enter a [Wall], nor pass one diagonally. After costs
// or goals have changed, the distances that depend on them are recomputed, in parallel, before the
// next system that reads them.
//
// Distances is an immutable value, safe to copy and to share.
type Distances struct {
	part  *shoal.Part
	field *field
}

// NewDistances returns w's distances with this name. At first each cell costs 1, and no cell is a
// goal.
func NewDistances[L shoal.Lattice | shoal.AxisLattice](w *shoal.World, name string, lattice L) Distances {
	var shape shoal.AxisLattice
	switch l := any(lattice).(type) {
	case shoal.AxisLattice:
		shape = l
	case shoal.Lattice:
		if shape.Width, shape.Height = l.Width, l.Height; l.Wrap {
			shape.Wrap = shoal.WrapX | shoal.WrapY
		}
	}
	if shape.Width < 1 || shape.Height < 1 || shape.Width > (math.MaxInt32-1)/shape.Height {
		panic(fmt.Sprintf("terrain: the distances %q are %d×%d; give them at least one cell, and under 2³¹", name, shape.Width, shape.Height))
	}
	part, f := shoal.NewPart(w, "distances", name, definition{shape})
	if f.Ground.Shape != shape {
		panic(fmt.Sprintf("terrain: the world has the distances %q as %+v, not %+v; give these their own name", name, f.Ground.Shape, shape))
	}
	return Distances{part, f}
}

// definition is immutable.
type definition struct{ shape shoal.AxisLattice }

func (d definition) NewState() *field {
	return &field{Ground: ground{d.shape, slices.Repeat([]float64{1}, d.shape.Len()), make([]bool, d.shape.Len())}}
}

func (d definition) Validate(f *field, _ func(shoal.Entity) bool) error {
	g := &f.Ground
	if g.Shape != d.shape {
		return fmt.Errorf("was %+v and is now %+v; define it as it was", g.Shape, d.shape)
	}
	if n := d.shape.Len(); len(g.Costs) != n || len(g.Goals) != n || slices.ContainsFunc(g.Costs, func(c float64) bool { return !(c > 0 && c <= Wall) }) {
		return errors.New("has malformed data")
	}
	return nil
}

func (definition) Trim(f *field) { f.kept = derived{} }

// SetCost sets what a unit of length costs in a cell, outside a tick. It panics unless the cost is
// positive, or NaN.
func (d Distances) SetCost(c shoal.Cell, cost float64) {
	d.part.MustBeOutsideTick()
	d.field.setCost(d.field.Ground.Shape.Index(c), checkedCost(c, cost))
}

// SetGoal makes a cell a goal, or an ordinary one, outside a tick. A goal does not count while it
// is a wall.
func (d Distances) SetGoal(c shoal.Cell, goal bool) {
	d.part.MustBeOutsideTick()
	d.field.setGoal(d.field.Ground.Shape.Index(c), goal)
}

// Cost returns a cell's cost, which may be [Wall]. It is for use outside a tick.
func (d Distances) Cost(c shoal.Cell) float64 {
	d.part.MustBeOutsideTick()
	return d.field.Ground.Costs[d.field.Ground.Shape.Index(c)]
}

// At returns a cell's distance from the nearest goal, like [DistancesReader.At], but outside a
// tick. If the distances need recomputing, it does that on the calling goroutine.
func (d Distances) At(c shoal.Cell) float64 {
	d.part.MustBeOutsideTick()
	i := d.field.Ground.Shape.Index(c)
	d.field.kept.mu.Lock()
	defer d.field.kept.mu.Unlock()
	return d.field.distances()[i]
}

// Read declares that the system reads the distances. Its tasks see the costs and goals
// from before the system started, even if it also writes them.
func (d Distances) Read(sys *shoal.System) DistancesReader {
	u := d.part.Use(sys).Read()
	u.Before(d.field.renewal(u.Workers()))
	return DistancesReader{u, d.field}
}

// DistancesReader reads [Distances]. It is an immutable value, for use only in the body of the
// system that obtained it.
type DistancesReader struct {
	use   *shoal.Use
	field *field
}

// index returns a cell's index, if the reader may read.
func (r DistancesReader) index(c shoal.Cell) int {
	r.use.MustHold()
	return r.field.Ground.Shape.Index(c)
}

// At returns a cell's distance from the nearest goal. The distance is 0 only in a goal, and +Inf in
// a wall and where no goal can be reached.
func (r DistancesReader) At(c shoal.Cell) float64 {
	i := r.index(c)
	return r.field.distances()[i]
}

// Cost returns a cell's cost, which may be [Wall].
func (r DistancesReader) Cost(c shoal.Cell) float64 { return r.field.Ground.Costs[r.index(c)] }

// Next returns the next cell on a cheapest path from c to a goal. In a goal, and where none can be
// reached, it returns c. Among equally good steps it takes the first of up (towards row 0), right,
// down, left, and then the diagonals, clockwise from up and right.
func (r DistancesReader) Next(c shoal.Cell) shoal.Cell {
	g, i := &r.field.Ground, r.index(c)
	_, next := g.least(r.field.distances(), i)
	return g.Shape.Cell(next)
}

// Downhill yields the cells that are one step from c and nearer to a goal, for an agent that may
// find the best cell occupied. They come in order of the cost of the path, so the first is
// [DistancesReader.Next].
func (r DistancesReader) Downhill(c shoal.Cell) iter.Seq[shoal.Cell] {
	return func(yield func(shoal.Cell) bool) {
		var room [8]move
		for _, m := range r.field.downhill(r.index(c), &room) {
			if !yield(r.field.Ground.Shape.Cell(m.to)) {
				return
			}
		}
	}
}

// downhill returns moves whose costs are those of the whole way.
func (f *field) downhill(i int, room *[8]move) []move {
	distances, n := f.distances(), 0
	for _, m := range f.Ground.moves(f.Ground.Shape.Cell(i), i, room) {
		// Round an axis of one or two cells, several moves lead to one cell. The first is the shortest.
		if distances[m.to] >= distances[i] || slices.ContainsFunc(room[:n], func(o move) bool { return o.to == m.to }) {
			continue
		}
		m.cost = further(distances[m.to], m.cost)
		k := n
		for ; k > 0 && m.cost < room[k-1].cost; k-- {
			room[k] = room[k-1]
		}
		room[k] = m
		n++
	}
	return room[:n]
}

// A change is a cost for a cell or, if that is 0, whether it is a goal.
type change struct {
	cost  float64
	index int32
	goal  bool
}

// Write declares that the system changes costs or goals. The changes apply when it ends, and if a
// cell is changed several times, the last change in the fixed order wins.
func (d Distances) Write(sys *shoal.System) DistancesWriter {
	u := d.part.Use(sys).Write()
	return DistancesWriter{u, d.field, shoal.BufferOf(u, func(queue *commands.Queue[change]) {
		u.OnStart(func() {
			queue.Reset()
			queue.Buffer(u.Workers() - 1)
		})
		u.After(shoal.Step{Start: func() (tasks, size int) {
			lists, _ := queue.Lists()
			for _, list := range lists {
				for _, changes := range queue.Buffer(0).Merge(list) {
					d.field.apply(changes)
				}
			}
			return 0, 0
		}})
	})}
}

func (f *field) apply(changes []change) {
	for _, c := range changes {
		if c.cost == 0 {
			f.setGoal(int(c.index), c.goal)
		} else {
			f.setCost(int(c.index), c.cost)
		}
	}
}

// DistancesWriter changes the costs and goals of [Distances]. It is an immutable value, for use
// only in the tasks of the system that obtained it.
type DistancesWriter struct {
	use   *shoal.Use
	field *field
	queue *commands.Queue[change]
}

// SetCost sets a cell's cost when the system ends, under the rules of [Distances.SetCost].
func (w DistancesWriter) SetCost(t *shoal.Task, c shoal.Cell, cost float64) {
	w.push(t, c, change{cost: checkedCost(c, cost)})
}

// SetGoal makes a cell a goal, or an ordinary cell, when the system ends; see [Distances.SetGoal].
func (w DistancesWriter) SetGoal(t *shoal.Task, c shoal.Cell, goal bool) {
	w.push(t, c, change{goal: goal})
}

func (w DistancesWriter) push(t *shoal.Task, c shoal.Cell, to change) {
	worker := w.use.Worker(t)
	to.index = int32(w.field.Ground.Shape.Index(c))
	w.queue.Buffer(worker.Index()).Push(0, worker.Order(), to)
}
