package codec

import (
	"encoding/binary"
	"io"
	"math"
	"reflect"
	"unsafe"
)

// MaxAdvance is how many bytes are allocated on the word of a length alone.
const MaxAdvance = 1 << 20

var (
	bytesType = reflect.TypeFor[[]byte]()
	byteNode  = buildTree(bytesType.Elem())
)

// A Decoder reads what an [Encoder] wrote, on one goroutine. It checks each frame
// before it interprets any of it, and never reads past the end of the stream.
// The first error sticks, and reads return zero values from then on.
//
// Memory grows as values arrive. Ahead of them it allocates about 1 MiB, or one
// value for each level of nesting if the type is larger than that.
type Decoder struct {
	// Format2 is the [Encoder]'s. Set it before the first value.
	Format2 bool

	zones   zones
	words   wordEvidence
	in      frameReader
	depth   int // of non-empty slices and maps
	scratch [batchSize]byte
}

// NewDecoder returns a Decoder that reads from r.
func NewDecoder(r io.Reader) *Decoder { return &Decoder{in: frameReader{r: r}, zones: zones{}} }

// Fail stops the Decoder with err, unless err is nil or it has stopped already.
func (d *Decoder) Fail(err error) { d.in.fail(err) }

// Err returns the first error.
func (d *Decoder) Err() error { return d.in.err }

// Close demands that the stream end here, and returns the first error. It does
// not close the reader. A later read is an error.
func (d *Decoder) Close() error {
	d.Fail(d.words.check())
	return d.in.close()
}

// Uint reads a uvarint, which must be in its shortest form.
func (d *Decoder) Uint() uint64 {
	var x uint64
	for i := 0; d.in.read(d.scratch[:1]); i++ {
		b := d.scratch[0]
		if i > 0 && b == 0 || i == binary.MaxVarintLen64-1 && b > 1 {
			d.in.malformed("a uvarint is too long")
			break
		}
		x |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			return x
		}
	}
	return 0
}

// String reads a string.
func (d *Decoder) String() string {
	b := d.readSized()
	return unsafe.String(unsafe.SliceData(b), len(b)) // nothing else refers to b
}

// Array reads n values of c's type into a new array of that type, and returns
// its address, or nil if n is zero or there is an error.
func (d *Decoder) Array(c *Codec, n int) unsafe.Pointer {
	if n == 0 {
		return nil
	}
	if n < 0 {
		d.in.malformed("a count is %d", n)
	}
	d.Fail(c.unstorable)
	d.words.reading = c.root.typ
	return d.readElements(reflect.SliceOf(c.root.typ), c.root, n)
}

// Values reads n > 0 values of c's type into the zeroed ones at p.
func (d *Decoder) Values(c *Codec, p unsafe.Pointer, n int) {
	if d.Fail(c.unstorable); d.in.err == nil {
		d.words.reading = c.root.typ
		d.fillElements(span{c.root, p, n})
	}
}

// length returns x as an int, or fails and returns zero.
func (d *Decoder) length(x uint64) int {
	if x > math.MaxInt {
		d.in.malformed("a length of %d is out of range", x)
		return 0
	}
	return int(x)
}

// readSized returns new bytes, or nil if there is an error.
func (d *Decoder) readSized() []byte {
	n := d.length(d.Uint())
	if n <= batchSize { // spares short strings the cost of reflection
		if b := make([]byte, n); d.in.read(b) {
			return b
		}
	} else if p := d.readElements(bytesType, byteNode, n); p != nil {
		return unsafe.Slice((*byte)(p), n)
	}
	return nil
}

// advance returns how many of n claimed values to make room for at once. It
// halves with each level, or nested claims would add up without any data.
func (d *Decoder) advance(elem *node, n int) int {
	return min(n, max(1, int(uintptr(MaxAdvance)>>d.depth/max(elem.size, 1))))
}

// readElements returns a new array of n values, or nil if there is an error.
func (d *Decoder) readElements(sliceType reflect.Type, elem *node, n int) unsafe.Pointer {
	var have reflect.Value
	for done, room := 0, d.advance(elem, n); d.in.err == nil; room += min(room, n-room) {
		grown := reflect.MakeSlice(sliceType, room, room)
		if done > 0 {
			reflect.Copy(grown, have)
		}
		all := span{elem, grown.UnsafePointer(), room}
		d.fillElements(span{elem, all.index(done), room - done})
		if room == n && d.in.err == nil {
			return all.base
		}
		have, done = grown, room
	}
	return nil
}

// fillElements reads values whose number the type does not fix.
func (d *Decoder) fillElements(s span) {
	if s.elem.wire > 0 {
		d.fillSpan(s)
		return
	}
	d.readFiller(s.count)
}

// readFiller reads the zero bytes that stand for n empty values.
func (d *Decoder) readFiller(n int) {
	for left := n; left > 0; left -= batchSize {
		filler := d.scratch[:min(left, batchSize)]
		if !d.in.read(filler) {
			return
		}
		for _, b := range filler {
			if b != 0 {
				d.in.malformed("an empty value is %d", b)
				return
			}
		}
	}
}

// fillSpan reads into zeroed values.
func (d *Decoder) fillSpan(s span) {
	switch {
	case s.elem.wire == 0:
	case s.elem.plain:
		if b := s.bytes(); d.in.read(b) && !s.elem.validBools(b, int(s.elem.size)) {
			d.in.malformed("%v: %w", s.elem.typ, errBool)
		}
	case s.elem.batchable():
		for i := 0; i < s.count; {
			b := s.batchAt(i, d.scratch[:])
			if !d.in.read(b.buf) {
				return
			}
			if err := b.unpack(s.elem); err != nil {
				d.in.malformed("%v: %w", s.elem.typ, err)
			}
			i += b.count
		}
	default:
		for i := 0; i < s.count && d.in.err == nil; i++ {
			d.fillValue(ref{s.elem, s.index(i)})
		}
	}
}

// fillValue reads what fillSpan cannot read in bulk. Casts and offsets come from
// the node, which matches the memory.
func (d *Decoder) fillValue(r ref) {
	switch {
	case r.marshals:
		if b, zone := d.readMarshalled(); d.in.err == nil {
			if err := r.unmarshal(b); err != nil {
				d.in.malformed("%w", err)
			}
			d.Fail(d.zones.apply(r, zone))
		}
	case r.kind == kindString:
		*(*string)(r.at) = d.String()
	case r.kind == kindArray:
		d.fillSpan(span{r.elem, r.at, r.len})
	case r.kind == kindStruct:
		for _, f := range r.fields {
			d.fillSpan(span{f.node, unsafe.Add(r.at, f.offset), 1})
		}
	default: // a slice or a map, since the type is storable
		if x := d.Uint(); x > 0 {
			d.fillContents(r, d.length(x-1))
		}
	}
}

func (d *Decoder) readMarshalled() (b []byte, zone string) {
	if b = d.readSized(); d.Format2 {
		zone = d.String()
	}
	return b, zone
}

// descend enters a slice or map, unless that is too deep.
func (d *Decoder) descend(hasElements bool) bool {
	if hasElements && d.depth == maxDepth {
		d.in.malformed("slices and maps nest more than %d deep", maxDepth)
		return false
	}
	d.depth++
	return true
}

// fillContents reads the n elements of a non-nil slice or map.
func (d *Decoder) fillContents(r ref, n int) {
	if !d.descend(n > 0) {
		return
	}
	if r.kind == kindMap {
		d.fillMap(r, n)
	} else if r.words != notWords {
		d.fillWords(r, n)
	} else if data := d.readElements(r.typ, r.elem, n); data != nil {
		*(*sliceHeader)(r.at) = sliceHeader{data, n, n}
	}
	d.depth--
}

func (d *Decoder) fillMap(r ref, n int) {
	// A table takes up to a few times the size of its entries.
	m, entry := reflect.MakeMapWithSize(r.typ, d.advance(r.elem, n)/4), reflect.New(r.elem.typ)
	r.value().Set(m)
	for i := 0; i < n && d.in.err == nil; i++ {
		d.fillElements(span{r.elem, entry.UnsafePointer(), 1})
		if d.in.err == nil && !insert(m, entry.Elem()) {
			d.in.malformed("a %v has a duplicate key", r.typ)
		}
	}
}
