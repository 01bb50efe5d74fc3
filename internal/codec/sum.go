package codec

import (
	"encoding/binary"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/hash"
)

// fewBytes are cheaper to gather in a buffer than to hash by themselves.
const fewBytes = 256

// A Summer hashes whole columns, far more quickly than [Codec.Hash] does value by value. It
// takes what that takes, and is blind to the same differences. The zero Summer is ready
// for use. It belongs to one goroutine at a time.
//
// Its casts and offsets come from the node, which matches the memory.
type Summer struct {
	stream hash.Digest
	held   int // bytes of buf that the stream has yet to get
	buf    [2 * batchSize]byte
}

// Begin starts a new sum.
func (s *Summer) Begin(seed uint64) { s.stream, s.held = hash.Digest{Seed: seed}, 0 }

// Sum returns the hash of all that was added since Begin.
func (s *Summer) Sum() uint64 {
	s.flush()
	return s.stream.Sum()
}

func (s *Summer) flush() {
	s.stream.Write(s.buf[:s.held])
	s.held = 0
}

// room adds n bytes, up to batchSize, which the caller must fill in.
func (s *Summer) room(n int) []byte {
	if s.held+n > len(s.buf) {
		s.flush()
	}
	s.held += n
	return s.buf[s.held-n : s.held]
}

// Word adds a number.
func (s *Summer) Word(x uint64) { binary.LittleEndian.PutUint64(s.room(8), x) }

func (s *Summer) bytes(b []byte) {
	if len(b) <= fewBytes {
		copy(s.room(len(b)), b)
		return
	}
	s.flush()
	s.stream.Write(b)
}

// Values adds the n values at p, but not their number.
func (s *Summer) Values(c *Codec, p unsafe.Pointer, n int) error {
	all := span{c.root, p, n}
	if c.opaque == nil && s.series(c, all.series()) {
		return nil
	}
	for i := range n { // Hash can say where the fault is
		if _, err := c.Hash(0, all.index(i)); err != nil {
			return err
		}
	}
	if n > 0 {
		return c.errorAt("", errFickle)
	}
	return nil
}

// series reports whether all values could be hashed. Flat ones go in as their portable
// form, and others a field at a time.
func (s *Summer) series(c *Codec, v series) bool {
	switch n := v.elem; {
	case v.count == 0 || n.wire == 0:
	case n.flat:
		s.flat(v)
	case n.kind == kindStruct && !n.marshals:
		for _, f := range n.fields {
			if !s.series(c, v.field(f)) {
				return false
			}
		}
	default:
		for i := range v.count {
			if !s.value(c, v.ref(i)) {
				return false
			}
		}
	}
	return true
}

func (s *Summer) value(c *Codec, r ref) bool {
	switch {
	case r.marshals:
	case r.kind == kindString:
		s.Word(uint64(len(*(*string)(r.at))))
		s.bytes(stringBytes(*(*string)(r.at)))
		return true
	case r.kind == kindArray:
		return s.series(c, span{r.elem, r.at, r.len}.series())
	case r.kind == kindSlice && !r.recursive && r.words == notWords:
		h := (*sliceHeader)(r.at)
		if h.data == nil {
			s.Word(0)
			return true
		}
		s.Word(uint64(h.len) + 1)
		all := span{r.elem, h.data, h.len}
		if r.elem.plain && r.elem.blend&^hasOther == 0 {
			s.bytes(all.bytes())
			return true
		}
		return s.series(c, all.series())
	}
	h := hasher{codec: c}
	sum, err := h.run(span{r.node, r.at, 1})
	s.Word(sum)
	return err == nil
}

// flat adds values that take some bytes.
func (s *Summer) flat(v series) {
	if !v.elem.batchable() {
		s.flush()
		for i := range v.count {
			new(hasher).write(&s.stream, v.ref(i)) // a flat value cannot fail
		}
		return
	}
	for i, step := 0, batchSize/int(v.elem.wire); i < v.count; i += step {
		if part := v.from(i, step); !s.asItLies(part) {
			part.packForHash(s.room(part.count * int(v.elem.wire)))
		}
	}
}

// asItLies adds the values' memory, if that is what is hashed of them. It hashes before it looks
// for NaNs, which are rare: hashing hides the wait for memory, and the search then finds it in the cache.
func (s *Summer) asItLies(v series) bool {
	if !v.isPlain() {
		return false
	}
	if all := v.span(); len(all.bytes()) <= fewBytes {
		ok := all.hashesAsItLies()
		if ok {
			s.bytes(all.bytes())
		}
		return ok
	}
	s.flush()
	before := s.stream
	if s.stream.Write(v.span().bytes()); v.span().hashesAsItLies() {
		return true
	}
	s.stream = before
	return false
}

func (s series) isPlain() bool { return s.elem.plain && s.stride == s.elem.size }

// packForHash fills buf with the portable form of flat values, in which all NaNs are one.
func (s series) packForHash(buf []byte) {
	step := int(s.elem.wire)
	batch{s.count, s.base, s.stride, buf, step}.pack(s.elem)
	s.elem.mendNaNs(buf, step)
}

// mendNaNs takes the portable forms that start every step bytes in buf.
func (n *node) mendNaNs(buf []byte, step int) {
	switch order := binary.LittleEndian; {
	case n.blend&^hasOther == 0 || n.wire == 0:
	case n.kind == kindScalar && n.size == 8:
		for i := 0; i < len(buf); i += step {
			if order.Uint64(buf[i:])<<1 > infinity64<<1 {
				order.PutUint64(buf[i:], usualNaN64)
			}
		}
	case n.kind == kindScalar:
		for i := 0; i < len(buf); i += step {
			if order.Uint32(buf[i:])<<1 > infinity32<<1 {
				order.PutUint32(buf[i:], usualNaN32)
			}
		}
	case n.kind == kindArray:
		for i := range uint64(n.len) {
			n.elem.mendNaNs(buf[i*n.elem.wire:], step)
		}
	default:
		for _, f := range n.fields {
			f.mendNaNs(buf, step)
			buf = buf[f.wire:]
		}
	}
}

// HashEach returns the total of [Codec.Hash] over a column, where each value's seed
// is the mix of this one and its entity. It spoils any sum that was begun.
func (s *Summer) HashEach(c *Codec, seed uint64, owners []entity.ID, p unsafe.Pointer) (total uint64, err error) {
	all := span{c.root, p, len(owners)}.series()
	if !c.root.batchable() {
		for i, e := range owners {
			own := hash.Mix(seed ^ e.Bits())
			sum, ok := s.hashShallow(all.ref(i), own)
			if !ok || c.opaque != nil {
				if sum, err = c.Hash(own, all.at(i)); err != nil {
					return 0, err
				}
			}
			total += sum
		}
		return total, nil
	}
	width := int(c.root.wire)
	for i, step := 0, batchSize/max(width, 1); i < len(owners); i += step {
		part := all.from(i, step)
		if part.isPlain() { // as in asItLies
			if sum := hash.Rows(seed, owners[i:i+part.count], part.span().bytes(), width); part.span().hashesAsItLies() {
				total += sum
				continue
			}
		}
		total += hash.Rows(seed, owners[i:i+part.count], part.asHashed(s.buf[:]), width)
	}
	return total, nil
}

// asHashed returns what is hashed of flat values. It uses buf if need be, which must have room.
func (s series) asHashed(buf []byte) []byte {
	if s.isPlain() && s.span().hashesAsItLies() {
		return s.span().bytes()
	}
	if buf = buf[:s.count*int(s.elem.wire)]; len(buf) > 0 {
		s.packForHash(buf)
	}
	return buf
}

// hashShallow is [Codec.Hash] for a small value of numbers, strings and slices of flat
// values. It reports false for any other.
func (s *Summer) hashShallow(r ref, seed uint64) (sum uint64, ok bool) {
	s.held = 0
	if !s.shallow(r, seed) {
		return 0, false
	}
	return hash.Bytes(seed, s.buf[:s.held]), true
}

// shallow does what hasher.write does. It keeps to the first half of buf, and packs in the second.
func (s *Summer) shallow(r ref, seed uint64) bool {
	spare, left := s.buf[batchSize:], batchSize-s.held
	switch {
	case r.marshals || r.wire > uint64(left) || left < 16:
		return false
	case r.flat:
		copy(s.room(int(r.wire)), span{r.node, r.at, 1}.series().asHashed(spare))
	case r.kind == kindStruct:
		for i := range r.fields {
			if f := &r.fields[i]; !s.shallow(ref{f.node, unsafe.Add(r.at, f.offset)}, seed) {
				return false
			}
		}
	case r.kind == kindString && len(*(*string)(r.at)) <= left-8:
		text := *(*string)(r.at)
		s.Word(uint64(len(text)))
		copy(s.room(len(text)), text)
	case r.kind != kindSlice || !r.elem.batchable() || r.words != notWords:
		return false
	case r.isNil():
		s.Word(0)
	default:
		h := (*sliceHeader)(r.at)
		if uint64(h.len)*r.elem.wire > batchSize {
			return false
		}
		s.Word(uint64(h.len) + 1)
		s.Word(hash.Bytes(seed, span{r.elem, h.data, h.len}.series().asHashed(spare)))
	}
	return true
}
