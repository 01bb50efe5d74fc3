// Package memory finds how much memory the process may use.
//
// GOMEMLIMIT does not count: it only makes the collector work harder, and the
// heap passes it when it must.
package memory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A Bound is the most that the heap can reach, and why. It is a plain value.
type Bound struct {
	Bytes int64
	// Source completes "the 2 GiB that …", as in "this machine has".
	Source string
}

// Available returns the tightest bound that the platform tells of.
func Available() Bound {
	pointers := Bound{math.MaxInt64, "a pointer can reach"}
	if strconv.IntSize == 32 {
		pointers = Bound{1 << 32, "a 32-bit program can address"}
	}
	return slices.MinFunc(append(bounds(), pointers), func(a, b Bound) int { return cmp.Compare(a.Bytes, b.Bytes) })
}

// Format writes a number of bytes for people.
func Format(bytes float64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.0f MiB", bytes/(1<<20))
	}
	return fmt.Sprintf("%.2f GiB", bytes/(1<<30))
}
