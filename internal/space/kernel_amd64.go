package space

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/cpu"
)

func sift(g *grid, xy, z sketch, runs []run, hits []uint32) int {
	if !cpu.AVX2 {
		return siftGo(g, xy, z, runs, hits)
	}
	return siftAVX2(g, xy, z, g.sketcher.flat(), runs, &hits[0])
}

func gather(p *probe, hits []uint32, self entity.ID, lead uintptr, out column[sighting]) int {
	if !cpu.AVX2 {
		return gatherGo(p, hits, self, lead, out)
	}
	return gatherAVX2(p, hits, self.Bits(), lead, out.first, out.stride)
}

func measure(p *probe, listed []uint32, b *Batch) int {
	if !cpu.AVX2 {
		return measureGo(p, listed, b)
	}
	return measureAVX2(p, listed, b)
}

// prefetch starts the loading of these elements, so that their cache misses overlap.
func prefetch[T any](c column[T], indices []uint32) {
	prefetchEach(unsafe.Pointer(c.first), c.stride, indices) // the assembly serves every T
}

// setBits lists the positions of the ones in each byte. setHalves does so for four
// bits, with the positions of the two halves of each number that they stand for.
var setBits, setHalves = func() (bits [256][8]uint8, halves [16][8]uint32) { //nolint:unused // the assembly reads it
	for mask := range bits {
		n := 0
		for bit := range 8 {
			if mask>>bit&1 == 0 {
				continue
			}
			if bits[mask][n] = uint8(bit); mask < len(halves) {
				halves[mask][2*n], halves[mask][2*n+1] = uint32(2*bit), uint32(2*bit+1)
			}
			n++
		}
	}
	return bits, halves
}()

//go:noescape
func siftAVX2(x *grid, xy, z sketch, flat bool, runs []run, hits *uint32) int

//go:noescape
func gatherAVX2(p *probe, hits []uint32, self uint64, lead uintptr, out *sighting, stride uintptr) int

//go:noescape
func measureAVX2(p *probe, listed []uint32, b *Batch) int

//go:noescape
func prefetchEach(first unsafe.Pointer, stride uintptr, indices []uint32)
