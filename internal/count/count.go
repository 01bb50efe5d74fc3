// Package count counts equal values in squares of a grid.
package count

import "unsafe"

// BatchSize is the most squares in a Batch.
const BatchSize = 64

// Batch is some squares, each wholly inside a grid. It belongs to one goroutine.
type Batch[T comparable] struct {
	// Corners has the index of each square's first value.
	Corners [BatchSize]int
	// Wanted has the value to count in each.
	Wanted [BatchSize]T
	// Counts has the results, which leave out each square's middle.
	Counts [BatchSize]int
}

// Count fills in the first n counts, for squares of this radius in a grid of this width.
func (b *Batch[T]) Count(n int, grid []T, width, radius int) {
	i := 0
	for bytewise := isByte[T](); i < n; i++ {
		if bytewise {
			bytes := unsafe.Slice((*byte)(unsafe.Pointer(&grid[0])), len(grid)) // a T is a byte
			wanted := (*[BatchSize]byte)(unsafe.Pointer(&b.Wanted))
			if i += countBytes(b.Counts[i:n], b.Corners[i:], wanted[i:], bytes, width, radius); i == n {
				return
			}
		}
		b.Counts[i] = countSquare(grid[b.Corners[i]:], width, radius, b.Wanted[i])
	}
}

// isByte reports whether a T is one byte, and compares as that: a blank field would not.
func isByte[T comparable]() bool {
	var zero, one T
	if unsafe.Sizeof(one) != 1 {
		return false
	}
	*(*byte)(unsafe.Pointer(&one)) = 1 // which is valid even for a bool
	return one != zero
}

func countSquare[T comparable](grid []T, width, radius int, wanted T) (n int) {
	if grid[radius*(width+1)] == wanted {
		n--
	}
	for row := range 2*radius + 1 {
		for _, value := range grid[row*width:][:2*radius+1] {
			if value == wanted {
				n++
			}
		}
	}
	return n
}
