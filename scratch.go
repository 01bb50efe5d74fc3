package shoal

import (
	"reflect"
	"slices"
)

// A pad is a task's scratch memory for one type. It belongs to the task's worker.
type pad interface {
	wipe()
	// memory is for Stats.
	memory() reflect.Value
}

type padOf[T any] struct {
	values []T      `footprint:"shallow"`
	_      [64]byte // keeps workers off each other's cache lines
}

func (p *padOf[T]) wipe()                 { p.values = p.values[:0] }
func (p *padOf[T]) memory() reflect.Value { return reflect.ValueOf(p) }

// Scratch returns a temporary slice of n zero values, which is valid until the body returns. Each
// call returns separate memory, and later tasks reuse it, so a steady tick allocates nothing. Do
// not keep the slice, or store it in a component or a message. To append, reslice it to [:0] first.
func Scratch[T any](t *Task, n int) []T {
	if n < 0 {
		t.system().refuse("asks Scratch for %d values; give a number from 0 up", n)
	}
	values := scratch[T](t, n)
	clear(values) // what another task left would depend on timing
	return values
}

// scratch is Scratch with any contents.
func scratch[T any](t *Task, n int) []T {
	t.system()
	t.padded = true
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
