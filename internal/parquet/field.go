package parquet

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// maxSpread is the most values that an array may have and still get a column for each.
const maxSpread = 16

// A field is the way from a component to the values of one column. It is immutable.
type field struct {
	suffix string // of the column's name
	source string // as Go would write it, for messages
	lists  []list // outermost first
	offset uintptr
	scalar *scalar
}

// A list is a slice or an array at an offset. It is a plain value.
type list struct {
	offset, stride uintptr
	slice          bool
	length         int // of an array
}

func (l list) elements(holder unsafe.Pointer) span {
	p := unsafe.Add(holder, l.offset)
	if !l.slice {
		return span{p, l.stride, l.length}
	}
	header := *(*[]byte)(p) // the same for every type of element
	return span{unsafe.Pointer(unsafe.SliceData(header)), l.stride, len(header)}
}

// A survey is one call of fieldsOf.
type survey struct {
	fields  []field
	omitted []string
	within  []reflect.Type
}

// fieldsOf returns a component's columns, and a sentence for each part that has none.
// A component without any, such as a tag, gets one for its presence.
func fieldsOf(t reflect.Type) (fields []field, omitted []string) {
	var s survey
	s.visit(t, field{source: t.String()})
	if len(s.fields) == 0 {
		s.fields = []field{{source: t.String(), scalar: presence}}
	}
	return s.fields, s.omitted
}

func (f field) inner(suffix, source string, offset uintptr) field {
	f.suffix, f.source, f.offset = f.suffix+suffix, f.source+source, f.offset+offset
	return f
}

func (s *survey) omit(f field, why string) {
	if note := fmt.Sprintf("%s has no column, since %s", f.source, why); !slices.Contains(s.omitted, note) {
		s.omitted = append(s.omitted, note)
	}
}

func (s *survey) visit(t reflect.Type, f field) {
	switch f.scalar = scalarOf(t); {
	case t.Size() == 0:
		return
	case t == reflect.TypeFor[big.Word]():
		s.omit(f, "its values depend on the processor; use big.Int itself")
		return
	case f.scalar != nil:
		s.fields = append(s.fields, f)
		return
	case slices.Contains(s.within, t):
		s.omit(f, "its type contains itself; link entities by their handles")
		return
	}
	s.within = append(s.within, t)
	switch t.Kind() {
	case reflect.Struct:
		s.visitStruct(t, f)
	case reflect.Array, reflect.Slice:
		s.visitList(t, f)
	case reflect.Complex64, reflect.Complex128:
		part := reflect.TypeFor[float64]()
		if t.Kind() == reflect.Complex64 {
			part = reflect.TypeFor[float32]()
		}
		s.visit(part, f.inner("_real", "", 0))
		s.visit(part, f.inner("_imag", "", part.Size()))
	default:
		s.omit(f, fmt.Sprintf("it is of type %v; keep what you need of it in plain fields or slices", t))
	}
	s.within = s.within[:len(s.within)-1]
}

func (s *survey) visitStruct(t reflect.Type, f field) {
	for member := range t.Fields() {
		suffix := "_" + member.Name
		if isPromoted(t, member) {
			suffix = ""
		}
		if member.Name != "_" {
			s.visit(member.Type, f.inner(suffix, "."+member.Name, member.Offset))
		}
	}
}

// isPromoted reports whether Go reaches all the fields of a member without its name.
func isPromoted(t reflect.Type, member reflect.StructField) bool {
	if !member.Anonymous || member.Type.Kind() != reflect.Struct || scalarOf(member.Type) != nil {
		return false
	}
	for inner := range member.Type.Fields() {
		if found, ok := t.FieldByName(inner.Name); !ok || found.Index[0] != member.Index[0] {
			return false
		}
	}
	return true
}

func (s *survey) visitList(t reflect.Type, f field) {
	l := list{offset: f.offset, stride: t.Elem().Size(), slice: t.Kind() == reflect.Slice}
	if l.stride == 0 {
		s.omit(f, "its elements are empty; keep their number in a field")
		return
	}
	if !l.slice {
		l.length = t.Len()
	}
	if !l.slice && len(f.lists) == 0 && arrayCells(t) <= maxSpread {
		for i := range l.length {
			s.visit(t.Elem(), f.inner("_"+strconv.Itoa(i), "[i]", uintptr(i)*l.stride))
		}
		return
	}
	f.lists, f.offset = append(slices.Clip(f.lists), l), 0
	s.visit(t.Elem(), f.inner("", "[i]", 0))
}

func arrayCells(t reflect.Type) int {
	if t.Kind() != reflect.Array {
		return 1
	}
	return t.Len() * arrayCells(t.Elem())
}
