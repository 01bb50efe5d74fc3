package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"
	"unsafe"
)

// An Encoder writes a stream for a [Decoder], on one goroutine. Equal values
// give equal bytes on every architecture. The first error sticks, and Close
// returns it. Only maps are buffered whole, since they must be sorted.
//
// Numbers are little-endian, with int and uint as 8 bytes and floats by their
// bits. A bool is 0 or 1. Arrays and structs are their parts in order. A string
// or marshalled value is a uvarint length and the bytes. A slice or map is a
// uvarint, 0 for nil or else the length plus one, and the elements; those of a map
// are a key and a value, sorted by their bytes. An element of a slice, a map or
// Values that would take no bytes is one zero byte, so that every count is
// backed by data.
type Encoder struct {
	// Format2 has each marshalled value followed by a string for its time zone. Set it before the first value.
	Format2 bool

	zones        zones
	needsFormat2 bool
	out          frameWriter
	trail        trail
	maps         int    // how many maps are being written, one inside another
	held         []byte // their entries, yet to be sorted
	scratch      [batchSize]byte
}

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{out: frameWriter{w: w}, zones: zones{}} }

// NeedsFormat2 reports whether format 1 would lose something of the n values at p:
// the name of a time's zone, or the size of a big number's words.
func (c *Codec) NeedsFormat2(p unsafe.Pointer, n int) bool {
	if !c.root.versioned {
		return false
	}
	trial := NewEncoder(io.Discard)
	trial.Values(c, p, n) // an error will come again
	return trial.needsFormat2
}

// Uint writes x as a uvarint.
func (e *Encoder) Uint(x uint64) { e.write(binary.AppendUvarint(e.scratch[:0], x)) }

// String writes s after its length.
func (e *Encoder) String(s string) { e.writeSized(stringBytes(s)) }

// Values writes the n consecutive values of c's type at p, but not n itself. The
// values of several calls may be read back in one, and the other way round.
//
// Unless n is zero it fails on a type that is not storable, an error from
// MarshalBinary, a cycle, slices and maps nested over 1000 deep, and map keys
// that would come back equal.
func (e *Encoder) Values(c *Codec, p unsafe.Pointer, n int) {
	if n == 0 || e.out.err != nil {
		return
	}
	if c.unstorable != nil {
		e.out.fail(c.unstorable)
	} else if err := e.writeElements(c, span{c.root, p, n}); err != nil {
		e.out.fail(fmt.Errorf("%v: %w", c.root.typ, err))
	}
}

// Close ends the stream, unless there was an error, which it returns. It does
// not close the writer. Any later use is an error.
func (e *Encoder) Close() error { return e.out.close() }

func (e *Encoder) write(b []byte) {
	if e.maps > 0 {
		e.held = append(e.held, b...)
	} else {
		e.out.write(b)
	}
}

func (e *Encoder) writeSized(b []byte) {
	e.Uint(uint64(len(b)))
	e.write(b)
}

// writeElements writes values whose number the type does not fix.
func (e *Encoder) writeElements(c *Codec, s span) error {
	if s.elem.wire > 0 {
		return e.writeSpan(c, s)
	}
	clear(e.scratch[:min(s.count, batchSize)])
	for left := s.count; left > 0 && e.out.err == nil; left -= batchSize {
		e.write(e.scratch[:min(left, batchSize)])
	}
	return nil
}

func (e *Encoder) writeSpan(c *Codec, s span) error {
	switch {
	case s.elem.wire == 0:
	case s.elem.plain:
		e.write(s.bytes())
	case s.elem.batchable():
		for i := 0; i < s.count && e.out.err == nil; {
			b := s.batchAt(i, e.scratch[:])
			b.pack(s.elem)
			e.write(b.buf)
			i += b.count
		}
	default:
		for i := 0; i < s.count && e.out.err == nil; i++ {
			if err := e.writeValue(c, ref{s.elem, s.index(i)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeValue writes what writeSpan cannot write in bulk. Casts and offsets come
// from the node, which matches the memory.
func (e *Encoder) writeValue(c *Codec, r ref) error {
	switch {
	case r.marshals:
		b, err := r.marshal()
		if err != nil {
			return err
		}
		e.writeSized(b)
		if zone := e.zones.name(r); e.Format2 {
			e.String(zone)
		} else if zone != "" {
			e.needsFormat2 = true
		}
	case r.kind == kindString:
		e.String(*(*string)(r.at))
	case r.kind == kindArray:
		return e.writeSpan(c, span{r.elem, r.at, r.len})
	case r.kind == kindStruct:
		for _, f := range r.fields {
			if err := e.writeSpan(c, span{f.node, unsafe.Add(r.at, f.offset), 1}); err != nil {
				return err
			}
		}
	case r.isNil(): // a slice or a map, since the type is storable
		e.Uint(0)
	default:
		return e.writeContents(c, r)
	}
	return nil
}

// writeContents writes a non-nil slice or map.
func (e *Encoder) writeContents(c *Codec, r ref) error {
	s := c.follow(r).portable(r.node)
	if r.words != notWords {
		_, doubt := wordSize(unsafe.Slice((*uint64)(s.base), s.count), r.words) // portable words have 64 bits
		e.needsFormat2 = e.needsFormat2 || doubt
	}
	e.Uint(uint64(s.count) + 1)
	if s.count == 0 {
		return nil
	}
	if err := e.trail.enter(r, s.count); err != nil {
		return err
	}
	defer e.trail.leave()
	if r.kind == kindSlice {
		return e.writeElements(c, s)
	}
	if err := e.checkKeys(c, s); err != nil {
		return err
	}
	return e.writeEntries(c, s)
}

// writeEntries sorts whole entries. No key is a prefix of another, so that orders
// them by key, and by value where the keys are the same NaN.
func (e *Encoder) writeEntries(c *Codec, s span) error {
	start := len(e.held)
	ends := make([]int, s.count)
	e.maps++
	for i := range ends {
		if err := e.writeElements(c, span{s.elem, s.index(i), 1}); err != nil {
			e.maps--
			return err
		}
		ends[i] = len(e.held) - start
	}
	e.maps--

	all := e.held[start:]
	if e.held = e.held[:start]; e.maps > 0 {
		all = slices.Clone(all) // the sorted entries will overwrite it
	}
	entries, from := make([][]byte, len(ends)), 0
	for i, end := range ends {
		entries[i], from = all[from:end], end
	}
	slices.SortFunc(entries, bytes.Compare)
	for _, entry := range entries {
		e.write(entry)
	}
	return nil
}

// checkKeys fails if two of a map's entries would be decoded with equal keys,
// which takes a key that is stored only in part.
func (e *Encoder) checkKeys(c *Codec, entries span) error {
	key := entries.elem.fields[0].node // at offset zero
	if key.bitwise || key.kind == kindString && !key.marshals {
		return nil
	}
	k := copier{codec: c, zones: e.zones}
	seen := make(map[any]struct{}, entries.count)
	for i := range entries.count {
		stored := reflect.New(key.typ)
		if err := k.copyValue(stored.UnsafePointer(), ref{key, entries.index(i)}); err != nil {
			return err
		}
		seen[stored.Elem().Interface()] = struct{}{}
	}
	if len(seen) < entries.count {
		return errSameKey
	}
	return nil
}
