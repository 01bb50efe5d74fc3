// Package inspect turns a world's entities and resources into text for people, and
// tells the story of one entity. Nothing in it changes a world.
package inspect

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shoal-ecs/shoal/entity"
)

const (
	maxText  = 200 // bytes of one value
	maxDepth = 12  // which also ends a cycle of pointers
	maxKeys  = 1000
)

// A Field is one plain value inside a larger one. It is immutable.
type Field struct {
	// Path leads to it, as in "At.X" or "Items[2]". It is empty for a value without parts.
	Path string `json:"path"`
	Text string `json:"text"`
	// Number is set if it can be charted, and Handle says that Text is an entity.
	Number *float64 `json:"number,omitempty"`
	Handle bool     `json:"handle,omitempty"`
}

// A Value is a component or a resource. It is immutable.
type Value struct {
	Type   string  `json:"type"`
	Fields []Field `json:"fields"`
	// More says that there are further fields.
	More bool `json:"more,omitempty"`
}

// flatten lists the first fields of v, which is addressable.
func flatten(v reflect.Value, most int) Value {
	f := flattener{Value{Type: v.Type().String(), Fields: []Field{}}, most}
	f.walk("", v, 0)
	return f.Value
}

// A flattener belongs to one call of flatten.
type flattener struct {
	Value
	most int
}

func (f *flattener) add(field Field) {
	if f.More = len(f.Fields) == f.most; !f.More {
		field.Path, field.Text = strings.TrimPrefix(field.Path, "."), clip(field.Text)
		f.Fields = append(f.Fields, field)
	}
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}

func (f *flattener) walk(path string, v reflect.Value, depth int) {
	if v.CanAddr() {
		// A model's unexported fields matter as much as the others, and reflect
		// would not let their String methods be called. They are only read.
		v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	}
	if field, ok := plain(v); ok {
		field.Path = path
		f.add(field)
		return
	}
	if depth == maxDepth {
		f.add(Field{Path: path, Text: "…"})
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField() && !f.More; i++ {
			if name := v.Type().Field(i).Name; name != "_" {
				f.walk(path+"."+name, v.Field(i), depth+1)
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			f.addLength(path, v)
		}
		for i := 0; i < v.Len() && v.Type().Elem().Size() > 0 && !f.More; i++ {
			f.walk(path+"["+strconv.Itoa(i)+"]", v.Index(i), depth+1)
		}
	case reflect.Map:
		f.addLength(path, v)
		f.walkMap(path, v, depth)
	default:
		f.walk(path, v.Elem(), depth+1)
	}
}

func (f *flattener) addLength(path string, v reflect.Value) {
	length := float64(v.Len())
	f.add(Field{Path: path + ".len", Text: strconv.Itoa(v.Len()), Number: &length})
}

// walkMap leaves out a large map, because any few of its entries would be picked by chance.
func (f *flattener) walkMap(path string, v reflect.Value, depth int) {
	if v.Len() > maxKeys {
		return
	}
	type entry struct {
		key   string
		value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{clip(Summary(flatten(addressable(key), maxDepth))), addressable(value)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(len(a.key)-len(b.key), cmp.Compare(a.key, b.key)) })
	for i := 0; i < len(entries) && !f.More; i++ {
		f.walk(path+"["+entries[i].key+"]", entries[i].value, depth+1)
		if entries[i].value.Type().Size() == 0 { // a set
			f.add(Field{Path: path + "[" + entries[i].key + "]", Text: "present"})
		}
	}
}

func addressable(v reflect.Value) reflect.Value {
	twin := reflect.New(v.Type()).Elem()
	twin.Set(v)
	return twin
}

// plain describes a value that has no parts worth showing.
func plain(v reflect.Value) (field Field, ok bool) {
	number := math.NaN()
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[entity.ID]():
		if e := entity.New(uint32(v.Field(0).Uint()), uint32(v.Field(1).Uint())); e != (entity.ID{}) {
			return Field{Text: e.String(), Handle: true}, true
		}
		return Field{Text: "no entity"}, true
	case v.CanInt():
		field.Text, number = strconv.FormatInt(v.Int(), 10), float64(v.Int())
	case v.CanUint():
		field.Text, number = strconv.FormatUint(v.Uint(), 10), float64(v.Uint())
	case v.CanFloat():
		field.Text, number = strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), v.Float()
	case v.CanComplex():
		field.Text = strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	case kind == reflect.Bool:
		if field.Text, number = strconv.FormatBool(v.Bool()), 0; v.Bool() {
			number = 1
		}
	case kind == reflect.String:
		field.Text = strconv.Quote(v.String()[:min(v.Len(), maxText)])
	case kind == reflect.Struct:
		if isOpaque(v.Type()) {
			field.Text, ok = ownText(v)
		}
		return field, ok
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Map:
		return field, false
	case v.IsNil():
		return Field{Text: "nil"}, true
	case kind == reflect.Pointer, kind == reflect.Interface:
		return field, false
	default: // an address would differ from run to run
		return Field{Text: kind.String()}, true
	}
	if text, has := ownText(v); has {
		field.Text = text
	}
	if !math.IsNaN(number) && !math.IsInf(number, 0) {
		field.Number = &number
	}
	return field, true
}

// isOpaque reports whether a struct hides all its fields, as time.Time does.
func isOpaque(t reflect.Type) bool {
	for field := range t.Fields() {
		if field.IsExported() {
			return false
		}
	}
	return t.NumField() > 0
}

// ownText calls the value's String method, through fmt so that a panic in it becomes text.
func ownText(v reflect.Value) (string, bool) {
	if v.CanAddr() {
		v = v.Addr()
	}
	if v.CanInterface() {
		if s, ok := reflect.TypeAssert[fmt.Stringer](v); ok {
			return fmt.Sprint(s), true
		}
	}
	return "", false
}

// Summary puts a value's fields on one line.
func Summary(v Value) string {
	if len(v.Fields) == 1 && v.Fields[0].Path == "" {
		return v.Fields[0].Text
	}
	var parts []string
	for _, f := range v.Fields {
		parts = append(parts, f.Path+": "+f.Text)
	}
	if v.More {
		parts = append(parts, "…")
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
