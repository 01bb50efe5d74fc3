//go:build !amd64

package space

import "github.com/shoal-ecs/shoal/entity"

func sift(g *grid, xy, z sketch, runs []run, hits []uint32) int { return siftGo(g, xy, z, runs, hits) }

func gather(p *probe, hits []uint32, self entity.ID, lead uintptr, out column[sighting]) int {
	return gatherGo(p, hits, self, lead, out)
}

func measure(p *probe, listed []uint32, b *Batch) int { return measureGo(p, listed, b) }

func prefetch[T any](column[T], []uint32) {}
