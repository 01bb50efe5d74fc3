// Package buffer sizes slices that are used again and again, so that a length
// that wavers stops allocating.
package buffer

// Resize returns s with length n and any contents.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// Extend is Resize that keeps all of s up to its capacity, and adds zero values.
func Extend[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}
