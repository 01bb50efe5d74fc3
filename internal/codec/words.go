package codec

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"
)

// Package big keeps a number's digits in machine words, the lowest first. They
// are stored and hashed as a 64-bit machine has them. Format 1 may also hold
// those of a 32-bit machine, and does not say so.

// wordKind says whether a slice holds such digits.
type wordKind uint8

const (
	notWords wordKind = iota
	integer           // the highest word is not zero
	mantissa          // the highest bit is set
)

var wideWord = leafOf[uint64]()

func wordsIn(f reflect.StructField) wordKind {
	switch {
	case f.PkgPath != "math/big" || f.Type.Kind() != reflect.Slice || f.Type.Elem() != reflect.TypeFor[big.Word]():
		return notWords
	case f.Name == "mant":
		return mantissa
	}
	return integer
}

// portable returns the elements of a slice of type n as they are stored and hashed.
func (s span) portable(n *node) span {
	if bits.UintSize == 64 || n.words == notWords {
		return s
	}
	wide := joinHalves(unsafe.Slice((*big.Word)(s.base), s.count), n.words) // as n vouches
	return span{wideWord, unsafe.Pointer(unsafe.SliceData(wide)), len(wide)}
}

// significant drops a portable mantissa's low words of zero, whose number depends on the word size that computed it.
func (s span) significant(kind wordKind) span {
	for kind == mantissa && s.count > 1 && *(*uint64)(s.base) == 0 { // portable words have 64 bits
		s.base, s.count = s.index(1), s.count-1
	}
	return s
}

func joinHalves[W big.Word | uint64](halves []W, kind wordKind) []uint64 {
	wide := make([]uint64, (len(halves)+1)/2)
	for i, half := range halves {
		if kind == mantissa {
			i += len(halves) % 2
		}
		wide[i/2] |= uint64(half) << (i % 2 * 32)
	}
	return wide
}

// nativeWords reverses portable.
func nativeWords(wide []uint64, kind wordKind) []big.Word {
	words := make([]big.Word, 0, len(wide)*64/bits.UintSize)
	for _, w := range wide {
		if words = append(words, big.Word(w)); bits.UintSize == 32 {
			words = append(words, big.Word(w>>32))
		}
	}
	switch last := len(words) - 1; {
	case bits.UintSize == 64 || last < 0:
	case kind == integer && words[last] == 0:
		return words[:last]
	case kind == mantissa && words[0] == 0:
		return words[1:]
	}
	return words
}

// wordSize returns the size of words that stored digits prove, or zero. They are
// in doubt if they prove none, and the size decides their value.
func wordSize(stored []uint64, kind wordKind) (size int, doubt bool) {
	switch {
	case len(stored) == 0:
		return 0, false
	case slices.Max(stored) > math.MaxUint32:
		return 64, false
	case kind == mantissa && stored[len(stored)-1]>>31 == 1:
		return 32, false
	}
	return 0, kind == integer && len(stored) > 1
}

// wordEvidence is what a stream of format 1 has shown of its writer. It belongs to one Decoder.
type wordEvidence struct {
	size    int
	reading reflect.Type // the type whose values are being read
	guessed reflect.Type // one with a number in doubt, which was taken to have words of 64 bits
}

// fillWords reads n digits. They are copied as uint64s, for which the cast is.
func (d *Decoder) fillWords(r ref, n int) {
	p := d.readElements(reflect.TypeFor[[]uint64](), wideWord, n)
	if p == nil {
		return
	}
	stored := unsafe.Slice((*uint64)(p), n)
	if !d.Format2 {
		size, doubt := wordSize(stored, r.words)
		if size != 0 {
			d.words.size = size
		}
		if d.words.size == 32 {
			stored = joinHalves(stored, r.words)
		} else if doubt {
			d.words.guessed = d.words.reading
		}
	}
	*(*[]big.Word)(r.at) = nativeWords(stored, r.words)
}

// check fails if a guess proved wrong. Without proof either way it stands on a
// 64-bit machine, which must read all that one has written.
func (e wordEvidence) check() error {
	if e.guessed != nil && (e.size == 32 || e.size == 0 && bits.UintSize == 32) {
		return fmt.Errorf("%v: a big.Int or big.Rat depends on the writer's word size, which format 1 does not record; "+
			"if that was 64 bits, load the file on such a machine and save it again, and otherwise read its words with shoal.Convert",
			e.guessed)
	}
	return nil
}
