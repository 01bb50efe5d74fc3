// Package goroutine tells a call that would wait for itself from one that merely has to wait.
package goroutine

import "sync/atomic"

// ID tells a goroutine from all others that are alive. It is never 0.
type ID uint64

// Current returns the caller's ID. It may take microseconds.
func Current() ID { return read(new([32]byte)) }

// Holder remembers which goroutine has a role. One at a time may take and leave
// it, and Is is safe from any.
type Holder struct {
	id     atomic.Uint64
	buffer [32]byte // so that Take does not allocate
}

// Take gives the role to the caller.
func (h *Holder) Take() { h.id.Store(uint64(read(&h.buffer))) }

// Leave gives it to nobody.
func (h *Holder) Leave() { h.id.Store(0) }

// Is reports whether a goroutine has the role.
func (h *Holder) Is(id ID) bool { return ID(h.id.Load()) == id }
