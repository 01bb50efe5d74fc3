package codec

import (
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

func TestStorable(t *testing.T) {
	for _, v := range []any{sample{}, cached{}, sealed{}, stamped{}, nest{}} {
		assert.NoError(t, Compile(reflect.TypeOf(v)).Storable())
	}
	for want, v := range map[string]any{
		"codec.link: field Next is a *codec.link": link{},
		"field L is a interface {}":               boxes{},
		"field M[][].F is a func()":               struct{ M map[int][]struct{ F func() } }{},
		"value[key] is a chan int":                map[chan int]int{},
		"value is a uintptr":                      uintptr(0),
		"value[] is a unsafe.Pointer":             [1]unsafe.Pointer{},
	} {
		err := Compile(reflect.TypeOf(v)).Storable()
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, `shoal:"-"`)
	}
}

func TestLayout(t *testing.T) {
	for want, v := range map[string]any{
		"struct{N int}":                   cached{},
		"struct{a int8; b int64}":         padded{},
		"struct{N int; Next ptr}":         link{},
		"struct{Time marshalled; N int}":  stamped{},
		"[]^1":                            nest{},
		"map[string]^1":                   nestMap{},
		"map[[2]uint]complex64":           map[[2]uint]complex64{},
		"[]int64":                         []time.Duration{},
		"[2]struct{X float64; Y float64}": [2]vec{},
	} {
		assert.Equal(t, want, Compile(reflect.TypeOf(v)).Layout())
	}
}

func TestLayoutDiff(t *testing.T) {
	for _, c := range [][3]string{
		{"int", "int", ""},
		{"[2]int", "[3]int", "the value was [2]int and is now [3]int"},
		{"struct{A int}", "struct{B int}", "field A was removed; field B was added"},
		{"struct{A int; B int}", "struct{B int; A int}", "the value had its fields in the order A, B and now has B, A"},
		{
			"struct{M map[[2]int]struct{X int8; Y int}}", "struct{M map[[2]int]struct{X bool; Y int}}",
			"field M[].X was int8 and is now bool",
		},
		{"struct{}", "struct{A int; B int; C int; D int}", "field A was added; field B was added; field C was added; and 1 more"},
		{"struct{]]", "[", "the value was struct{]] and is now ["},
		{strings.Repeat("x", 999), "int", "the value was " + strings.Repeat("x", maxQuote) + "… and is now int"},
	} {
		assert.Equal(t, c[2], LayoutDiff(c[0], c[1]))
	}
}
