package links

import (
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/store"
)

const (
	// blockSize is the most rows that are sorted together.
	blockSize = 4096
	// longestClimb is how many links a worker follows from one entity. Longer ways
	// are left to one goroutine, which can remember them, and can tell a cycle.
	longestClimb = 16
)

// Levels sorts the rows of some pieces by depth: the number of links from an entity
// to its root. Rows come and go in most ticks, so it is made to start from nothing.
//
// Begin and Finish are for one goroutine, and Sort, between them, for the workers.
// Neither links nor rows may change meanwhile.
type Levels struct {
	// Groups are by depth, and then in the order of the pieces.
	Groups []Group

	lists   Lists
	typ     *store.Type
	blocks  []block
	rows    []uint16      // the memory of all groups' Rows
	parents []store.Value // and of their Parents
	desks   []*desk       // by worker
	known   []int32       // by entity index, 1 + the depth, or onPath; for long ways only
	path    []uint32
	starts  []int // of each depth among the groups
}

// A Group is rows of one piece that have the same depth.
type Group struct {
	Piece *store.Piece
	Depth int32
	// Rows rise. Parents has, for each, the value of its target or the zero Value.
	Rows    []uint16
	Parents []store.Value
}

// A block is consecutive rows of a piece. It belongs to the worker who sorts it.
type block struct {
	piece    *store.Piece
	from, to int
	before   int     // rows in earlier blocks
	groups   []Group // empty while it has a long way
}

// A desk is a worker's scratch space for one block.
type desk struct {
	depths  [blockSize]int32
	targets [blockSize]entity.ID
	ranks   []int32 // the depths that occur, if they lie far apart
	next    [blockSize + 1]int32
}

// Begin returns the number of blocks to sort. Groups will have the parents' values of typ.
func (l *Levels) Begin(lists Lists, s *store.Selection, typ *store.Type, workers int) (blocks int) {
	l.lists, l.typ, l.desks = lists, typ, buffer.Extend(l.desks, workers)
	l.rows, l.parents = buffer.Resize(l.rows, s.Rows), buffer.Resize(l.parents, s.Rows)
	before := 0
	for _, p := range s.Pieces {
		for from := 0; from < len(p.Entities); from += blockSize {
			blocks++
			l.blocks = buffer.Extend(l.blocks, blocks)
			b := &l.blocks[blocks-1]
			*b = block{p, from, min(from+blockSize, len(p.Entities)), before + from, b.groups[:0]}
		}
		before += len(p.Entities)
	}
	l.blocks = l.blocks[:blocks]
	return blocks
}

func (l *Levels) desk(worker int) *desk {
	if l.desks[worker] == nil {
		l.desks[worker] = new(desk)
	}
	return l.desks[worker]
}

// Sort groups one block's rows, unless one of them is far from its root.
func (l *Levels) Sort(worker, number int) {
	b, d, lists := &l.blocks[number], l.desk(worker), l.lists
	// A row mostly follows its parent or a sibling, and then it needs no climb.
	var last, lastTarget entity.ID
	var depth, deepest int32
	for i, e := range b.piece.Entities[b.from:b.to] {
		target, _ := lists.Target(e)
		switch target.Bits() {
		case lastTarget.Bits():
		case 0:
			depth = 0
		case last.Bits():
			depth++
		default:
			depth = 1
			for above := lists[target.Index()].Target; above.Bits() != 0; above = lists[above.Index()].Target {
				if depth++; depth > longestClimb {
					return
				}
			}
		}
		d.depths[i], d.targets[i] = depth, target
		last, lastTarget, deepest = e, target, max(deepest, depth)
	}
	l.group(b, d, deepest)
}

// group is a counting sort of the block's rows by the depths on the desk.
func (l *Levels) group(b *block, d *desk, deepest int32) {
	n := b.to - b.from
	keys, sparse := d.depths[:n], deepest >= int32(min(n+longestClimb, blockSize))
	if sparse { // counting would take longer than there are rows
		d.ranks = append(d.ranks[:0], keys...)
		slices.Sort(d.ranks)
		d.ranks = slices.Compact(d.ranks)
		for i, depth := range keys {
			rank, _ := slices.BinarySearch(d.ranks, depth)
			keys[i] = int32(rank)
		}
		deepest = int32(len(d.ranks) - 1)
	}
	next, rows, parents := d.next[:deepest+1], l.rows[b.before:][:n], l.parents[b.before:][:n]
	clear(next)
	for _, key := range keys {
		next[key]++
	}
	var at int32
	for key, count := range next {
		if depth := int32(key); count > 0 {
			if sparse {
				depth = d.ranks[key]
			}
			b.groups = append(b.groups, Group{b.piece, depth, rows[at : at+count], parents[at : at+count]})
		}
		next[key], at = at, at+count
	}
	for i, key := range keys {
		at := next[key]
		next[key], rows[at], parents[at] = at+1, uint16(b.from+i), l.typ.At(d.targets[i])
	}
}

// Finish lists the groups. If a row has no root, it returns an entity of the cycle above it.
func (l *Levels) Finish() (inCycle entity.ID, ok bool) {
	l.known = l.known[:0]
	groups, deepest := 0, 0
	for i := range l.blocks {
		b := &l.blocks[i]
		if len(b.groups) == 0 {
			if inCycle, ok = l.sortDeep(b); !ok {
				return inCycle, false
			}
		}
		groups, deepest = groups+len(b.groups), max(deepest, int(b.groups[len(b.groups)-1].Depth))
	}
	l.Groups, l.starts = buffer.Resize(l.Groups, groups), buffer.Resize(l.starts, deepest+2)
	clear(l.starts)
	for i := range l.blocks {
		for _, g := range l.blocks[i].groups {
			l.starts[g.Depth+1]++
		}
	}
	for depth := range deepest {
		l.starts[depth+1] += l.starts[depth]
	}
	for i := range l.blocks {
		for _, g := range l.blocks[i].groups {
			l.Groups[l.starts[g.Depth]] = g
			l.starts[g.Depth]++
		}
	}
	return entity.ID{}, true
}

// sortDeep is Sort for any depth. All its calls together follow each link once.
func (l *Levels) sortDeep(b *block) (inCycle entity.ID, ok bool) {
	const onPath = -1
	if len(l.known) == 0 {
		l.known = buffer.Resize(l.known, len(l.lists))
		clear(l.known)
	}
	d, deepest := l.desk(0), int32(0)
	for i, e := range b.piece.Entities[b.from:b.to] {
		target, _ := l.lists.Target(e)
		at := target.Index() // 0, which is no entity's, ends the way
		for l.path = l.path[:0]; at != 0 && l.known[at] == 0; at = l.lists[at].Target.Index() {
			l.known[at], l.path = onPath, append(l.path, at)
		}
		depth := l.known[at]
		if depth == onPath {
			return l.lists[at].Self, false
		}
		for _, at := range slices.Backward(l.path) {
			depth++
			l.known[at] = depth
		}
		d.depths[i], d.targets[i], deepest = depth, target, max(deepest, depth)
	}
	l.group(b, d, deepest)
	return entity.ID{}, true
}
