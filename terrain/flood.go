package terrain

import (
	"slices"
	"sync"

	"github.com/shoal-ecs/shoal"
)

// tileSide keeps a tile's costs and distances in a core's cache. The last tile of
// an axis takes the cells that are left over, so none is narrower, unless it is the only one.
const tileSide = 64

// A flood lowers distances outwards from some cells, by Dijkstra's method in one tile at
// a time. A worker touches its tile and the ring of cells round it, so tiles that do not
// touch can be flooded at once. Timing decides their order, and so how often a cell is
// lowered, but not where it ends; see further.
//
// One goroutine calls reset, add and begin, and then any number call work.
type flood struct {
	shape      shoal.AxisLattice
	tiling     shoal.Lattice
	spills     [][]front // by task: the cells that it has lowered in other tiles
	unfinished bool      // a failed tick can leave the tasks out

	mu      sync.Mutex // guards the rest while tasks work, but for a busy tile's fronts
	freed   sync.Cond
	tiles   []fronts
	waiting []int // the tiles that have fronts and are not busy
	busy    []int
}

func (f *flood) reset(shape shoal.AxisLattice) {
	f.shape, f.tiling = shape, shoal.Lattice{Width: max(shape.Width/tileSide, 1), Height: max(shape.Height/tileSide, 1)}
	if len(f.tiles) != f.tiling.Len() {
		f.tiles = make([]fronts, f.tiling.Len())
	}
	for i := range f.tiles {
		f.tiles[i] = f.tiles[i][:0]
	}
	f.waiting, f.busy = f.waiting[:0], f.busy[:0]
}

func (f *flood) tileOf(c shoal.Cell) int {
	return min(c.Y/tileSide, f.tiling.Height-1)*f.tiling.Width + min(c.X/tileSide, f.tiling.Width-1)
}

// add notes a cell that has been lowered. Its tile must not be busy.
func (f *flood) add(cell front) {
	tile := f.tileOf(f.shape.Cell(cell.index))
	if len(f.tiles[tile]) == 0 {
		f.waiting = append(f.waiting, tile)
	}
	f.tiles[tile] = f.tiles[tile].push(cell)
}

// begin returns how many tasks can share the work.
func (f *flood) begin(workers int) (tasks int) {
	tasks = min(workers, len(f.tiles)/4+1)
	for len(f.spills) < tasks {
		f.spills = append(f.spills, nil)
	}
	f.freed.L, f.unfinished = &f.mu, true
	return tasks
}

// work floods tiles until none is left. It waits only for a task that is running.
func (f *flood) work(task int, g *ground, distances []float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.waiting)+len(f.busy) > 0 {
		tile, ok := f.take()
		if !ok {
			f.freed.Wait()
			continue
		}
		cells, spill := f.tiles[tile], f.spills[task][:0]
		f.mu.Unlock()
		cells, spill = f.floodTile(g, distances, tile, cells, spill)
		f.mu.Lock()
		if f.tiles[tile], f.spills[task] = cells, spill; len(cells) > 0 {
			f.waiting = append(f.waiting, tile)
		}
		for _, cell := range spill {
			f.add(cell)
		}
		f.busy = slices.DeleteFunc(f.busy, func(other int) bool { return other == tile })
		f.freed.Broadcast()
	}
	f.unfinished = false
}

// take makes busy the waiting tile that is nearest to a goal, of those that touch no busy one.
func (f *flood) take() (tile int, ok bool) {
	best := -1
	for k, t := range f.waiting {
		if (best < 0 || f.tiles[t][0].distance < f.tiles[tile][0].distance) && !f.touchesBusy(t) {
			best, tile = k, t
		}
	}
	if best < 0 {
		return 0, false
	}
	f.waiting, f.busy = slices.Delete(f.waiting, best, best+1), append(f.busy, tile)
	return tile, true
}

func (f *flood) touchesBusy(tile int) bool {
	touch := func(d, count int) bool { return max(d, -d) <= 1 || max(d, -d) == count-1 } // as if it wrapped
	return slices.ContainsFunc(f.busy, func(other int) bool {
		a, b := f.tiling.Cell(tile), f.tiling.Cell(other)
		return touch(a.X-b.X, f.tiling.Width) && touch(a.Y-b.Y, f.tiling.Height)
	})
}

// stint is how many cells a tile is flooded for at a time. If it ran far ahead of its
// neighbours, shorter ways through them would have the work done again.
const stint = tileSide * tileSide / 4

// floodTile returns the tile's fronts that are left, and spill with those for other tiles.
func (f *flood) floodTile(g *ground, distances []float64, tile int, cells fronts, spill []front) (fronts, []front) {
	var room [8]move
	corner := f.tiling.Cell(tile)
	for done := 0; len(cells) > 0 && done < stint; {
		var cell front
		if cell, cells = cells.pop(); cell.distance > distances[cell.index] {
			continue
		}
		done++
		c := g.Shape.Cell(cell.index)
		inland := uint(c.X-corner.X*tileSide-1) < tileSide-2 && uint(c.Y-corner.Y*tileSide-1) < tileSide-2
		for _, m := range g.moves(c, cell.index, &room) {
			d := further(cell.distance, m.cost)
			if d >= distances[m.to] {
				continue
			}
			if distances[m.to] = d; inland || f.tileOf(g.Shape.Cell(m.to)) == tile {
				cells = cells.push(front{d, m.to})
			} else {
				spill = append(spill, front{d, m.to})
			}
		}
	}
	return cells, spill
}

// A front is a cell whose neighbours have yet to hear of its distance. It is a plain value.
type front struct {
	distance float64
	index    int
}

// fronts is a heap with the nearest first. container/heap would allocate for each push.
type fronts []front

func (h fronts) push(cell front) fronts {
	h = append(h, cell)
	h.raise(len(h)-1, cell)
	return h
}

// raise puts a cell in the hole at i, or above it.
func (h fronts) raise(i int, cell front) {
	for ; i > 0 && cell.distance < h[(i-1)/2].distance; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = cell
}

// pop sinks the hole right to the bottom, which needs no branch that is hard to predict.
func (h fronts) pop() (front, fronts) {
	first, last, i := h[0], len(h)-1, 0
	for child := 1; child < last; child = 2*i + 1 {
		right := 0
		if h[child+1].distance < h[child].distance {
			right = 1
		}
		h[i], i = h[child+right], child+right
	}
	h.raise(i, h[last])
	return first, h[:last]
}
