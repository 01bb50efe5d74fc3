package shoal

import "slices"

// A pad is a task's scratch memory for one type. It belongs to the task's worker.
type pad interface{ wipe() }

type padOf[T any] struct {
	values []T
	_      [64]byte // keeps workers off each other's cache lines
}

func (p *padOf[T]) wipe() { p.values = p.values[:0] }

// scratch returns n values with any contents, which are good until the task ends.
func scratch[T any](t *Task, n int) []T {
	t.system()
	for _, p := range t.pads {
		if p, ok := p.(*padOf[T]); ok {
			first := len(p.values)
			p.values = slices.Grow(p.values, n)[:first+n]
			return p.values[first : first+n : first+n]
		}
	}
	t.pads = append(t.pads, new(padOf[T]))
	return scratch[T](t, n)
}
