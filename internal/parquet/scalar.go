package parquet

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoal-ecs/shoal/entity"
)

// A scalar is a way to write values of one Go type. Its add casts each pointer of the
// span to that type, and gives each value a definition level. It is immutable.
type scalar struct {
	physical  format.Type
	logical   format.LogicalTypeValue // nil if the physical type says it all
	converted deprecated.ConvertedType
	add       func(*column, span)
}

var (
	scalars = map[reflect.Kind]*scalar{
		reflect.Bool:    {physical: format.Boolean, add: addBools},
		reflect.Int8:    {format.Int32, &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8, add32[int8]},
		reflect.Int16:   {format.Int32, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16, add32[int16]},
		reflect.Int32:   {physical: format.Int32, add: add32[int32]},
		reflect.Int64:   {physical: format.Int64, add: add64[int64]},
		reflect.Int:     {physical: format.Int64, add: add64[int]},
		reflect.Uint8:   {format.Int32, &format.IntType{BitWidth: 8}, deprecated.Uint8, add32[uint8]},
		reflect.Uint16:  {format.Int32, &format.IntType{BitWidth: 16}, deprecated.Uint16, add32[uint16]},
		reflect.Uint32:  {format.Int32, &format.IntType{BitWidth: 32}, deprecated.Uint32, add32[uint32]},
		reflect.Uint64:  {format.Int64, &format.IntType{BitWidth: 64}, deprecated.Uint64, add64[uint64]},
		reflect.Uint:    {format.Int64, &format.IntType{BitWidth: 64}, deprecated.Uint64, add64[uint]},
		reflect.Float32: {physical: format.Float, add: addFloats},
		reflect.Float64: {physical: format.Double, add: addDoubles},
		reflect.String:  {format.ByteArray, &format.StringType{}, deprecated.UTF8, addStrings},
	}
	handle  = &scalar{physical: format.Int64, add: addHandles}
	instant = &scalar{
		format.Int64, &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}},
		deprecated.TimestampMicros, addTimes,
	}
	// presence is whether an entity has the component at all.
	presence = &scalar{physical: format.Boolean, add: func(c *column, s span) {
		c.values = appendRun(c.values, 1, s.n)
		c.define(s.n)
	}}
)

// scalarOf returns nil unless a t is one value of a column.
func scalarOf(t reflect.Type) *scalar {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return pointerTo(scalarOf(t.Elem()))
	case kind != reflect.Struct:
		return scalars[kind]
	case t.ConvertibleTo(reflect.TypeFor[entity.ID]()):
		return handle
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return instant
	case t.Size() > 0 && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()) &&
		!slices.ContainsFunc(slices.Collect(t.Fields()), reflect.StructField.IsExported):
		return marshalled(t)
	}
	return nil
}

func pointerTo(target *scalar) *scalar {
	if target == nil {
		return nil
	}
	pointer := *target
	pointer.add = func(c *column, s span) {
		for i := range s.n {
			if p := *(*unsafe.Pointer)(s.at(i)); p != nil {
				target.add(c, span{p, 0, 1})
			} else {
				c.null()
			}
		}
	}
	return &pointer
}

// marshalled is for types such as big.Int, whose fields mean nothing to a reader.
func marshalled(t reflect.Type) *scalar {
	text := *scalars[reflect.String]
	text.add = func(c *column, s span) {
		for i := range s.n {
			if data, err := reflect.NewAt(t, s.at(i)).Interface().(encoding.TextMarshaler).MarshalText(); err == nil {
				c.addText(string(data))
			} else {
				c.lose(fmt.Sprintf("has a value that is written as null, since MarshalText failed: %v", err))
				c.null()
			}
		}
	}
	return &text
}

// reserve defines the span's values, and returns the room for them.
func (c *column) reserve(s span, width int) (room []byte) {
	c.define(s.n)
	c.values, room = extend(c.values, width*s.n)
	return room
}

func addBools(c *column, s span) {
	room := c.reserve(s, 1)
	for i := range room {
		room[i] = *(*byte)(s.at(i))
	}
}

func add32[T int8 | int16 | int32 | uint8 | uint16 | uint32](c *column, s span) {
	room := c.reserve(s, 4)
	for i := range s.n {
		binary.LittleEndian.PutUint32(room[4*i:], uint32(*(*T)(s.at(i))))
	}
}

func add64[T int | int64 | uint | uint64](c *column, s span) {
	room := c.reserve(s, 8)
	for i := range s.n {
		binary.LittleEndian.PutUint64(room[8*i:], uint64(*(*T)(s.at(i))))
	}
}

// The sign and payload of a NaN depend on the processor that made it, so all are written as these.
const (
	floatNaN  = 0x7fc0_0000
	doubleNaN = 0x7ff8_0000_0000_0000
)

func addFloats(c *column, s span) {
	room := c.reserve(s, 4)
	for i := range s.n {
		v := *(*float32)(s.at(i))
		bits := math.Float32bits(v)
		if v != v {
			bits = floatNaN
		}
		binary.LittleEndian.PutUint32(room[4*i:], bits)
	}
}

func addDoubles(c *column, s span) {
	room := c.reserve(s, 8)
	for i := range s.n {
		v := *(*float64)(s.at(i))
		bits := math.Float64bits(v)
		if math.IsNaN(v) {
			bits = doubleNaN
		}
		binary.LittleEndian.PutUint64(room[8*i:], bits)
	}
}

func addHandles(c *column, s span) {
	for i := range s.n {
		if bits := (*entity.ID)(s.at(i)).Bits(); bits != 0 {
			c.values, c.definitions = binary.LittleEndian.AppendUint64(c.values, bits), append(c.definitions, c.present())
		} else {
			c.null()
		}
	}
}

func addTimes(c *column, s span) {
	room := c.reserve(s, 8)
	for i := range s.n {
		t := (*time.Time)(s.at(i))
		if t.Nanosecond()%1000 != 0 {
			c.lose("has a time that is cut to whole microseconds")
		}
		binary.LittleEndian.PutUint64(room[8*i:], uint64(t.UnixMicro()))
	}
}

func addStrings(c *column, s span) {
	for i := range s.n {
		c.addText(*(*string)(s.at(i)))
	}
}

func (c *column) addText(text string) {
	if !utf8.ValidString(text) { // readers would refuse the whole file
		c.lose("has bytes that are not UTF-8, which are written as U+FFFD; make it a []byte to keep them")
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(text))), text...)
	c.definitions = append(c.definitions, c.present())
}
