package links

import (
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

const (
	// blockSize is the most rows that are sorted together.
	blockSize = 4096
	// longestClimb is how many links a worker follows from one entity. Longer ways
	// are left to one goroutine, which can remember them, and can tell a cycle.
	longestClimb = 16
)

// Levels sorts the rows of some pieces by depth: the number of links from an entity
// to its root. It keeps the order of a block of rows until a link changes, or
// a shard of theirs or of their ancestors'.
//
// Begin and Finish are for one goroutine, and Sort, between them, for the workers.
// Neither links nor rows may change meanwhile.
type Levels struct {
	// Groups are by depth, and then in the order of the pieces.
	Groups []Group

	lists   Lists
	typ     *store.Type
	version int64
	era     uint64
	changes []int64 // for each shard, the sum of those of the shards before it
	byShard [][]*block
	blocks  []*block // in the order of the pieces
	stale   []*block // those to sort
	desks   []*desk  // by worker
	known   []int32  // by entity index, 1 + the depth, or onPath; for long ways only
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
	groups   []Group       // empty until it is sorted
	rows     []uint16      // the memory of the groups' Rows
	parents  []store.Value // and of their Parents

	lowest, highest uint32 // bound the indices of its entities and their ancestors
	changes         int64  // see changesAround
}

// A desk is a worker's scratch space for one block.
type desk struct {
	depths  [blockSize]int32
	targets [blockSize]entity.ID
	ranks   []int32 // the depths that occur, if they lie far apart
	next    [blockSize + 1]int32
}

// Begin returns the number of blocks to sort. Groups will have the parents' values of typ.
// version must be another whenever a link has changed, except by a death or a Restore.
func (l *Levels) Begin(st *store.Store, lists Lists, version int64, pieces []*store.Piece, typ *store.Type, workers int) (blocks, rows int) {
	keep := l.version == version && l.era == st.Era()
	l.lists, l.version, l.era, l.typ, l.desks = lists, version, st.Era(), typ, buffer.Extend(l.desks, workers)
	shards := st.Shards()
	l.byShard, l.changes = buffer.Extend(l.byShard, len(shards)), buffer.Extend(l.changes, len(shards)+1)
	for n, sh := range shards {
		l.byShard[n], l.changes[n+1] = l.byShard[n][:0], l.changes[n]+sh.Changes
	}
	l.blocks, l.stale = l.blocks[:0], l.stale[:0]
	for _, p := range pieces {
		for from := 0; from < len(p.Entities); from += blockSize {
			b := l.nextBlock(p.Table.Shard().Number)
			if !keep || b.piece != p || b.from != from || len(b.groups) == 0 || b.changes != l.changesAround(b) {
				b.piece, b.from, b.to, b.groups = p, from, min(from+blockSize, len(p.Entities)), b.groups[:0]
				l.stale, rows = append(l.stale, b), rows+b.to-b.from
			}
			l.blocks = append(l.blocks, b)
		}
	}
	for _, own := range l.byShard {
		for _, b := range own[len(own):cap(own)] {
			if b != nil && b.piece != nil { // which would keep old columns alive
				clear(b.parents)
				b.piece = nil
			}
		}
	}
	return len(l.stale), rows
}

// nextBlock returns the next of a shard's blocks, as it was left the last time.
func (l *Levels) nextBlock(number int) *block {
	own := buffer.Extend(l.byShard[number], len(l.byShard[number])+1)
	if l.byShard[number] = own; own[len(own)-1] == nil {
		own[len(own)-1] = new(block)
	}
	return own[len(own)-1]
}

// changesAround counts the changes so far in the shards that a block's order depends on.
func (l *Levels) changesAround(b *block) int64 {
	return l.changes[b.highest/shard.Size+1] - l.changes[b.lowest/shard.Size]
}

func (l *Levels) desk(worker int) *desk {
	if l.desks[worker] == nil {
		l.desks[worker] = new(desk)
	}
	return l.desks[worker]
}

// Sort groups one block's rows, unless one of them is far from its root.
func (l *Levels) Sort(worker, number int) {
	b, d, lists := l.stale[number], l.desk(worker), l.lists
	// A row mostly follows its parent or a sibling, and then it needs no climb.
	var last, lastTarget entity.ID
	var depth, deepest int32
	lowest := b.piece.Entities[0].Index()
	highest := lowest
	for i, e := range b.piece.Entities[b.from:b.to] {
		target, _ := lists.Target(e)
		switch target.Bits() {
		case lastTarget.Bits():
		case 0:
			depth = 0
		case last.Bits():
			depth++
		default:
			depth = 0
			for above := target.Index(); above != 0; above = lists[above].Target.Index() {
				lowest, highest = min(lowest, above), max(highest, above)
				if depth++; depth > longestClimb {
					return
				}
			}
		}
		d.depths[i], d.targets[i] = depth, target
		last, lastTarget, deepest = e, target, max(deepest, depth)
	}
	b.lowest, b.highest = lowest, highest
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
	b.rows, b.parents, b.changes = buffer.Resize(b.rows, n), buffer.Resize(b.parents, n), l.changesAround(b)
	next, rows, parents := d.next[:deepest+1], b.rows, b.parents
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
	for _, b := range l.blocks {
		if len(b.groups) == 0 {
			if inCycle, ok = l.sortDeep(b); !ok {
				return inCycle, false
			}
		}
		groups, deepest = groups+len(b.groups), max(deepest, int(b.groups[len(b.groups)-1].Depth))
	}
	l.Groups, l.starts = buffer.Resize(l.Groups, groups), buffer.Resize(l.starts, deepest+2)
	clear(l.starts)
	for _, b := range l.blocks {
		for _, g := range b.groups {
			l.starts[g.Depth+1]++
		}
	}
	for depth := range deepest {
		l.starts[depth+1] += l.starts[depth]
	}
	for _, b := range l.blocks {
		for _, g := range b.groups {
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
	b.lowest, b.highest = 0, uint32((len(l.byShard)-1)*shard.Size)
	l.group(b, d, deepest)
	return entity.ID{}, true
}
