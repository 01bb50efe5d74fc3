package codec

import (
	"encoding"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/hash"
)

// Flat data of fewer bytes than this is cheaper to hash again than to remember.
const memoThreshold = 512

// Hash returns a hash of the value at p, which must be of c's type. Equal values
// hash alike in every process and on every architecture: addresses, sharing,
// slice capacity and map order do not count. Floats count by their bits, but all
// NaNs are one. A nil slice or map differs from an empty one.
//
// A type whose pointer is an [encoding.BinaryMarshaler] and BinaryUnmarshaler
// counts by its marshalled bytes. The exception is a struct that embeds such a
// type beside other fields: it is walked, even if it declares the methods anew.
//
// Hash fails on a cycle, on an error from MarshalBinary, and on a type that has
// room for a func, channel, uintptr or unsafe.Pointer, whatever its value.
func (c *Codec) Hash(seed uint64, p unsafe.Pointer) (uint64, error) {
	root := span{c.root, p, 1}
	if root.hashesAsItLies() {
		return hash.Bytes(seed, root.bytes()), nil
	}
	if c.opaque != nil {
		return 0, c.errorAt(c.opaqueAt, unhashable(c.opaque))
	}
	h := hasher{codec: c, seed: seed}
	return h.run(root)
}

// A hasher is one call of Hash, on one goroutine.
//
// The sum of a span is the hash of its own bytes, with the sums of what it refers
// to folded in afterwards. So a sum does not depend on the way to the span, and
// shared data is hashed once.
type hasher struct {
	codec   *Codec
	seed    uint64
	stack   []frame           // from the root to the span in hand
	pending []ref             // the refs found in those spans, in the same order
	memo    map[identity]memo // made on first use
}

// A frame is a span whose sum still lacks some of its refs. It belongs to one hasher.
type frame struct {
	span
	via         ref      // what led here; zero for the root
	id          identity // zero for the root and for map entries, which nothing shares
	sum         uint64
	first, next int // in pending: the span's first ref, and the one to follow next
}

// A memo is what one hasher knows of an identity.
type memo struct {
	sum  uint64
	done bool // false while it is on the stack, when meeting it again is a cycle
}

// A fault is a value that could not be hashed. It belongs to one hasher.
type fault struct {
	ref
	within  string // the path onward from ref
	problem error  // reads on from the name of the field
}

func unhashable(n *node) error {
	return fmt.Errorf("is a %v, which cannot be hashed", n.typ)
}

func (h *hasher) run(root span) (uint64, error) {
	sum, bad := h.scan(root)
	if bad == nil && len(h.pending) == 0 {
		return sum, nil // without allocating a stack
	}
	h.stack = append(h.stack, frame{span: root, sum: sum})
	for bad == nil {
		top := &h.stack[len(h.stack)-1]
		switch {
		case top.next < len(h.pending):
			top.next++
			bad = h.enter(h.pending[top.next-1])
		case len(h.stack) == 1:
			return top.sum, nil
		default:
			h.leave()
		}
	}
	return 0, h.explain(bad)
}

// enter pushes a frame for what r leads to, or folds in its sum if that is known.
func (h *hasher) enter(r ref) (bad *fault) {
	f := frame{via: r, first: len(h.pending), next: len(h.pending)}
	if r.kind == kindStruct { // a map entry
		f.span = span{r.node, r.at, 1}
	} else {
		f.id = h.codec.identify(r)
		if known, ok := h.memo[f.id]; ok {
			if !known.done {
				return &fault{ref: r, problem: errors.New("closes a cycle, which cannot be hashed")}
			}
			h.fold(known.sum)
			return nil
		}
		h.remember(f.id, memo{})
		f.span = h.codec.follow(r)
	}

	if r.kind == kindMap {
		// Each entry needs a sum of its own, so that their order can be dropped.
		for i := range f.count {
			h.pending = append(h.pending, ref{f.elem, f.index(i)})
		}
	} else {
		f.sum, bad = h.scan(f.span)
	}
	h.stack = append(h.stack, f)
	return bad
}

// leave pops a finished frame.
func (h *hasher) leave() {
	f := h.stack[len(h.stack)-1]
	h.stack, h.pending = h.stack[:len(h.stack)-1], h.pending[:f.first]
	if f.id.node != nil {
		h.remember(f.id, memo{f.sum, true})
	}
	h.fold(f.sum)
}

// fold adds the sum of one of its refs to the top frame.
func (h *hasher) fold(sum uint64) {
	const multiplier = 0x9e3779b185ebca87
	top := &h.stack[len(h.stack)-1]
	if top.via.node != nil && top.via.kind == kindMap {
		top.sum += hash.Mix(sum)
	} else {
		top.sum = hash.Mix(top.sum*multiplier + sum)
	}
}

func (h *hasher) remember(id identity, m memo) {
	if h.memo == nil {
		h.memo = map[identity]memo{}
	}
	h.memo[id] = m
}

// scan hashes the span's own bytes and queues its refs.
func (h *hasher) scan(s span) (uint64, *fault) {
	if s.hashesAsItLies() {
		return hash.Bytes(h.seed, s.bytes()), nil
	}
	d := hash.Digest{Seed: h.seed}
	bad := h.writeSpan(&d, s)
	return d.Sum(), bad
}

func (h *hasher) writeSpan(d *hash.Digest, s span) *fault {
	if s.hashesAsItLies() {
		d.Write(s.bytes())
		return nil
	}
	for i := range s.count {
		if bad := h.write(d, ref{s.elem, s.index(i)}); bad != nil {
			return bad
		}
	}
	return nil
}

// write gives d the portable form of one value. It recurses only as deep as the
// type nests. Casts and offsets come from the node, which matches the memory.
func (h *hasher) write(d *hash.Digest, r ref) *fault {
	switch {
	case span{r.node, r.at, 1}.hashesAsItLies():
		d.Write(span{r.node, r.at, 1}.bytes())
		return nil
	case r.marshals:
		b, err := r.value().Addr().Interface().(encoding.BinaryMarshaler).MarshalBinary()
		if err != nil {
			return &fault{ref: r, problem: fmt.Errorf("failed to marshal: %w", err)}
		}
		d.WriteSized(b)
		return nil
	}
	switch r.kind {
	case kindScalar:
		d.WriteUint(r.blend.usual(scalarBits(r)), r.size)
	case kindInt:
		d.WriteWord(uint64(*(*int)(r.at)))
	case kindUint:
		d.WriteWord(uint64(*(*uint)(r.at)))
	case kindString:
		d.WriteSized(stringBytes(*(*string)(r.at)))
	case kindArray:
		return h.writeSpan(d, span{r.elem, r.at, r.len})
	case kindStruct:
		for _, f := range r.fields {
			if bad := h.write(d, ref{f.node, unsafe.Add(r.at, f.offset)}); bad != nil {
				return bad
			}
		}
	default: // never kindOpaque: a type with one is refused before it is walked
		return h.writeRef(d, r)
	}
	return nil
}

// writeRef gives d the shape of a pointer, slice, map or interface, and sees to
// it that the contents follow.
func (h *hasher) writeRef(d *hash.Digest, r ref) *fault {
	if r.isNil() {
		d.WriteWord(0)
		return nil
	}
	switch r.kind {
	case kindInterface:
		held := h.codec.held(r)
		if held.opaque != nil {
			return &fault{r, held.opaqueAt, unhashable(held.opaque)}
		}
		d.WriteWord(1)
		d.WriteWord(held.nameHash)
	case kindMap:
		d.WriteWord(uint64(r.value().Len()) + 1)
	default:
		s := h.codec.follow(r).portable(r.node).significant(r.words)
		d.WriteWord(uint64(s.count) + 1)
		if s.elem.flat {
			d.WriteWord(h.flatSum(r, s))
			return nil
		}
	}
	h.pending = append(h.pending, r)
	return nil
}

// flatSum returns the sum of the flat span that r leads to. Such a span has no
// refs and cannot fail, so it needs no frame.
func (h *hasher) flatSum(r ref, s span) uint64 {
	id := h.codec.identify(r)
	large := uintptr(s.count)*s.elem.size >= memoThreshold
	if large {
		if known, ok := h.memo[id]; ok {
			return known.sum
		}
	}
	sum, _ := h.scan(s)
	if large {
		h.remember(id, memo{sum, true})
	}
	return sum
}

// scalarBits reads a scalar as the unsigned integer of its size, which keeps
// every bit of a float.
func scalarBits(r ref) uint64 {
	switch r.size {
	case 1:
		return uint64(*(*uint8)(r.at))
	case 2:
		return uint64(*(*uint16)(r.at))
	case 4:
		return uint64(*(*uint32)(r.at))
	default:
		return *(*uint64)(r.at)
	}
}

// explain returns the error for a fault in the top frame.
func (h *hasher) explain(bad *fault) error {
	var path strings.Builder
	for i, f := range h.stack {
		out := bad.ref
		if i+1 < len(h.stack) {
			out = h.stack[i+1].via
		}
		if f.via.node != nil {
			path.WriteString(f.via.elemStep())
		}
		// Both addresses are in one allocation, so their distance is an offset.
		steps, _ := f.elem.pathTo(out.node, (uintptr(out.at)-uintptr(f.base))%max(f.elem.size, 1))
		path.WriteString(steps)
	}
	return h.codec.errorAt(path.String()+bad.within, bad.problem)
}
