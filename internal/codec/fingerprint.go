package codec

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/hash"
)

// Fingerprint returns a hash of the n consecutive values at p and all that they
// reach, for telling whether anything was written between two calls. It depends
// on addresses, so it means nothing in another process.
//
// It accepts cycles and calls no methods. Funcs, channels, unsafe pointers and
// time zones count by their address alone. A slice reaches as far as its length:
// its spare capacity may be another's to write.
func (c *Codec) Fingerprint(p unsafe.Pointer, n int) uint64 {
	f := fingerprinter{codec: c}
	total := f.scan(0, span{c.root, p, n})
	for len(f.pending) > 0 {
		r := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		total += f.visit(r)
	}
	return total
}

// A fingerprinter is one call of Fingerprint, on one goroutine.
//
// It hashes each reachable span once, seeded by the span's address, and the hashes
// are added up. Chaining them would be wrong: map order decides the order of visits.
type fingerprinter struct {
	codec   *Codec
	pending []ref
	seen    map[identity]struct{} // made on first use
}

// visit returns the hash of what r leads to, or zero if that is counted already.
func (f *fingerprinter) visit(r ref) uint64 {
	id := f.codec.identify(r)
	if _, ok := f.seen[id]; ok {
		return 0
	}
	if f.seen == nil {
		f.seen = map[identity]struct{}{}
	}
	f.seen[id] = struct{}{}

	// The address is stable: whatever a walk reaches has escaped to the heap.
	seed := hash.Mix(uint64(uintptr(id.addr)))
	s := f.codec.follow(r)
	if r.kind != kindMap {
		return f.scan(seed, s)
	}
	var total uint64
	for i := range s.count {
		total += f.scan(seed, span{s.elem, s.index(i), 1})
	}
	return total
}

// scan hashes the span's own bytes and queues its refs.
func (f *fingerprinter) scan(seed uint64, s span) uint64 {
	d := hash.Digest{Seed: seed}
	f.write(&d, s)
	return d.Sum()
}

// write gives d the span's memory. It recurses only as deep as the type nests.
// Casts and offsets come from the node, which matches the memory.
func (f *fingerprinter) write(d *hash.Digest, s span) {
	n := s.elem
	if n.plain {
		d.Write(s.bytes())
		return
	}
	switch n.kind {
	case kindString:
		for i := range s.count {
			d.WriteSized(stringBytes(*(*string)(s.index(i))))
		}
	case kindArray:
		f.write(d, span{n.elem, s.base, s.count * n.len})
	case kindStruct:
		for i := range s.count {
			for _, part := range n.fields {
				f.write(d, span{part.node, unsafe.Add(s.index(i), part.offset), 1})
			}
		}
	case kindPointer, kindSlice, kindMap, kindInterface:
		d.Write(s.bytes())
		// Package time fills in the local zone when it is first needed, so
		// merely printing a time.Time would look like a write.
		if n.typ == reflect.TypeFor[*time.Location]() {
			return
		}
		for i := range s.count {
			if r := (ref{n, s.index(i)}); !r.isNil() {
				f.pending = append(f.pending, r)
			}
		}
	default:
		d.Write(s.bytes())
	}
}
