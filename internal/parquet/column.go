package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxPage keeps a page's sizes within the 32 bits that its header has for them.
const maxPage = 1 << 30

// compressor is Zstandard because its encoder is the same Go code on every
// processor. Snappy's has assembly versions that choose other matches.
var compressor = zstd.Codec{Level: zstd.SpeedFastest}

// A span is n values that lie stride bytes apart. Components' types are known only
// by reflection, so their fields are reached by offset. It is a plain value.
type span struct {
	first  unsafe.Pointer
	stride uintptr
	n      int
}

// at stays inside the values for i below n.
func (s span) at(i int) unsafe.Pointer { return unsafe.Add(s.first, uintptr(i)*s.stride) }

// A column gathers one field's values. One goroutine at a time may use it.
//
// Every level of it is optional. So at depth d in its lists, the definition level
// 2d is a null, and 2d+1 is an empty list or, at the deepest, a value.
type column struct {
	field
	owner reflect.Type // the component; nil for tick and entity
	name  string       // set at the end, when all names are known

	values                   []byte // in the plain encoding, but a byte for each boolean
	definitions, repetitions []byte
	loss                     string // what the first value that could not be written as it is suffered
	lossTold                 bool

	levels, page, header, compressed []byte // of the latest chunk
	chunks                           []chunk
}

// A chunk describes a column's one page in a row group. It is a plain value.
type chunk struct{ offset, size, plainSize, levels, nulls int64 }

func (c *column) present() byte { return byte(2*len(c.lists) + 1) }

func (c *column) define(n int) { c.definitions = appendRun(c.definitions, c.present(), n) }

func (c *column) null() { c.definitions = append(c.definitions, c.present()-1) }

func (c *column) lose(how string) {
	if c.loss == "" {
		c.loss = how
	}
}

// add takes in the elements of a list at this depth, or rows at depth 0. The first
// has the repetition level of the outermost list that it does not begin.
func (c *column) add(s span, depth int, repetition byte) {
	if depth == len(c.lists) {
		if depth > 0 {
			c.repetitions = appendRun(append(c.repetitions, repetition), byte(depth), s.n-1)
		}
		s.first = unsafe.Add(s.first, c.offset)
		c.scalar.add(c, s)
		return
	}
	for i := range s.n {
		if elements := c.lists[depth].elements(s.at(i)); elements.n > 0 {
			c.add(elements, depth+1, repetition)
		} else {
			c.repetitions, c.definitions = append(c.repetitions, repetition), append(c.definitions, byte(2*depth+1))
		}
		repetition = byte(depth)
	}
}

// addAbsent takes in n rows that lack the component.
func (c *column) addAbsent(n int) {
	if c.scalar == presence {
		c.values = appendRun(c.values, 0, n)
		c.define(n)
		return
	}
	c.definitions = appendRun(c.definitions, 0, n)
	if len(c.lists) > 0 {
		c.repetitions = appendRun(c.repetitions, 0, n)
	}
}

// extend returns data with n more bytes, and those bytes.
func extend(data []byte, n int) (all, added []byte) {
	all = slices.Grow(data, n)[:len(data)+n]
	return all, all[len(data):]
}

func appendRun(data []byte, b byte, n int) []byte {
	data, run := extend(data, n)
	if n > 0 {
		run[0] = b
	}
	for done := 1; done < n; done *= 2 {
		copy(run[done:], run[:done])
	}
	return data
}

// seal turns the buffers into a compressed page with its header, and empties them.
func (c *column) seal() (err error) {
	count := len(c.definitions)
	nulls := int64(count - bytes.Count(c.definitions, []byte{c.present()}))
	c.chunks = append(c.chunks, chunk{levels: int64(count), nulls: nulls})
	defer func() { c.values, c.definitions, c.repetitions = c.values[:0], c.definitions[:0], c.repetitions[:0] }()
	if len(c.values) > maxPage || count > maxPage/2 {
		return fmt.Errorf("record: %s has over 1 GiB in %d entities; record a query that leaves its component out", c.source, batch)
	}
	if err := c.encode(); err != nil {
		return err
	}
	if c.compressed, err = compressor.Encode(c.compressed, c.page); err != nil {
		return err
	}
	c.header, err = thrift.Marshal(&thrift.CompactProtocol{}, &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(c.page)), CompressedPageSize: int32(len(c.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(count), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: nulls},
		}),
	})
	sealed := &c.chunks[len(c.chunks)-1]
	sealed.size, sealed.plainSize = int64(len(c.header)+len(c.compressed)), int64(len(c.header)+len(c.page))
	return err
}

func (c *column) encode() error {
	c.page = c.page[:0]
	if len(c.lists) > 0 {
		if err := c.encodeLevels(c.repetitions, len(c.lists)); err != nil {
			return err
		}
	}
	if err := c.encodeLevels(c.definitions, int(c.present())); err != nil {
		return err
	}
	if c.scalar.physical != format.Boolean {
		c.page = append(c.page, c.values...)
		return nil
	}
	for eight := range slices.Chunk(c.values, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= bit << i
		}
		c.page = append(c.page, packed)
	}
	return nil
}

func (c *column) encodeLevels(levels []byte, highest int) (err error) {
	encoding := rle.Encoding{BitWidth: bits.Len(uint(highest))}
	c.levels, err = encoding.EncodeLevels(c.levels, levels)
	c.page = append(binary.LittleEndian.AppendUint32(c.page, uint32(len(c.levels))), c.levels...)
	return err
}
