package count

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/cpu"
)

func TestBytesAreCountedAsAnyOtherValue(t *testing.T) {
	defer func(had bool) { cpu.AVX2 = had }(cpu.AVX2)
	r := rand.New(rand.NewPCG(1, 2))
	for _, cpu.AVX2 = range []bool{cpu.AVX2, false} {
		for round := range 400 {
			radius := round % 10
			spareX, spareY, kinds := r.IntN(20), r.IntN(4), 1+r.IntN(3)
			width := 2*radius + 1 + spareX
			grid := make([]int8, width*(2*radius+1+spareY))
			for i := range grid {
				grid[i] = int8(-r.IntN(kinds))
			}
			var b Batch[int8]
			var want [BatchSize]int
			n := r.IntN(BatchSize + 1)
			for i := range n {
				b.Corners[i], b.Wanted[i] = r.IntN(spareY+1)*width+r.IntN(spareX+1), int8(-r.IntN(kinds))
				want[i] = countSquare(grid[b.Corners[i]:], width, radius, b.Wanted[i])
			}
			b.Count(n, grid, width, radius)
			require.Equal(t, want, b.Counts, "round %d, AVX2 %v", round, cpu.AVX2)
		}
	}
}

func TestOnlyTypesThatCompareAsAByteAreTakenForOne(t *testing.T) {
	assert.Equal(t, []bool{true, true, false, false},
		[]bool{isByte[bool](), isByte[struct{ A int8 }](), isByte[struct{ _ byte }](), isByte[int16]()})
}
