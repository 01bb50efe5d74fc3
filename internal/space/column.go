package space

import (
	"reflect"
	"unsafe"
)

// A column is one field of each element of a slice, such as the At of points.
// It uses unsafe so that one loop in assembly serves every type of payload, and
// its users keep their indices within the slice. It is a plain value.
type column[T any] struct {
	first  *T
	stride uintptr
}

// columnOf returns the column that starts with first, a field of s[0].
func columnOf[T, E any](s []E, first *T) column[T] { return column[T]{first, unsafe.Sizeof(s[0])} }

func (c column[T]) at(i uint32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(c.first), uintptr(i)*c.stride))
}

// sitesOf returns the ends of the points, which have the layout of a site.
func sitesOf[P any](points []Point[P]) column[site] {
	return columnOf(points, (*site)(unsafe.Pointer(&points[0].At)))
}

// hasPointers reports whether a t may hold what only Go code may copy.
func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if hasPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}
