package count

import "github.com/shoal-ecs/shoal/internal/cpu"

// countBytes is countSquare for each square, a row at a time. It reads 16 bytes
// of a row, so it stops at a square too near the grid's end, and returns how many it did.
func countBytes(counts, corners []int, wanted, grid []byte, width, radius int) (done int) {
	side := 2*radius + 1
	lastCorner := len(grid) - (side-1)*width - 16
	if !cpu.AVX2 || side > 16 || lastCorner < 0 {
		return 0
	}
	return countBytesAVX2(counts, &corners[0], &wanted[0], &grid[0], width, side, lastCorner)
}

//go:noescape
func countBytesAVX2(counts []int, corners *int, wanted, grid *byte, width, side, lastCorner int) (done int)
