package space

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
)

// A probe is the question that the loops in this file answer. Each loop has a twin
// in assembly, which gives the same bits. It is a plain value.
type probe struct {
	metric *Metric
	at     Vec
	sites  column[site]
	inland bool // no site is near only by going round, which saves the assembly some work
}

// siftStep is how many sketches the assembly looks at, and indices it may write, at once.
const siftStep = 16

// siftGo writes to hits the indices in the runs whose sketches may be near these,
// and returns how many there are. There must be room for every index and siftStep more.
func siftGo(g *grid, xy, z sketch, runs []run, hits []uint32) (n int) {
	weight, flat := g.sketcher.weight, g.sketcher.flat()
	for _, r := range runs {
		for i := r.from; i < r.to; i++ {
			squared := weighed(xy, g.xy[i], weight[0]) + weighed(xy>>16, g.xy[i]>>16, weight[1])
			if !flat {
				squared += weighed(z, g.z[i], weight[2])
			}
			// Whether a point is near is a coin toss to the branch predictor, so
			// every index is written, and only the count depends on the distance.
			hits[n] = i
			n += oneIf(squared < sketchLimit)
		}
	}
	return n
}

// A sighting is a neighbour without its payload.
type sighting struct {
	gap    gap
	entity entity.ID
}

// longestLead is the size of a vector.
const longestLead = 32

// gatherGo writes a sighting of each of the hits that is near, moves those hits to
// the front, and returns their number. It leaves out those of self, unless that is
// zero. It also copies the lead bytes before each site, which hold no pointers, to
// before its sighting. There must be room for a sighting of every hit.
func gatherGo(p *probe, hits []uint32, self entity.ID, lead uintptr, out column[sighting]) (n int) {
	before := func(field unsafe.Pointer) []byte { return unsafe.Slice((*byte)(unsafe.Add(field, -int(lead))), lead) }
	for _, i := range hits {
		s := p.sites.at(i)
		if g := p.metric.gap(&p.at, &s.At); g.squared <= p.metric.limit && (s.Entity != self || self == entity.ID{}) {
			to := out.at(uint32(n))
			copy(before(unsafe.Pointer(to)), before(unsafe.Pointer(s)))
			to.gap, to.entity, hits[n] = g, s.Entity, i
			n++
		}
	}
	return n
}

const (
	// BatchSize is the most pairs in a [Batch]. The assembly counts them in a byte.
	BatchSize = 128
	// measureStep is how many sites the assembly measures at once.
	measureStep = 4
)

// Batch is the ways from one member of a list to others that are near. It is a plain value.
type Batch struct {
	X, Y, Z, Squared [BatchSize]float64
	Member           [BatchSize]uint32
}

// measureGo fills b with those of at most BatchSize listed sites that are near,
// and returns their number. The list's capacity must hold measureStep more
// indices, which are valid too, and the sites must lie side by side.
func measureGo(p *probe, listed []uint32, b *Batch) (n int) {
	for _, i := range listed {
		g := p.metric.gap(&p.at, &p.sites.at(i).At)
		b.X[n], b.Y[n], b.Z[n], b.Squared[n], b.Member[n] = g.offset.X, g.offset.Y, g.offset.Z, g.squared, i
		n += oneIf(g.squared <= p.metric.limit)
	}
	return n
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
