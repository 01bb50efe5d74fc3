package portable

import "math"

// A pair is the number hi + lo, which has more bits than one float64. It is a plain value.
type pair struct{ hi, lo float64 }

// mul returns a product that the compiler may not fuse with a later addition.
func mul(a, b float64) float64 { return float64(a * b) }

// step is one step of Horner's rule, with both of its roundings.
func step(c, x, rest float64) float64 { return c + float64(x*rest) }

// sum returns a + b rounded, and what the rounding lost.
func sum(a, b float64) (hi, lo float64) {
	hi = a + b
	ofB := hi - a
	return hi, (a - (hi - ofB)) + (b - ofB)
}

// orderedSum is a shorter sum, for an a that is zero or no smaller than b in size.
func orderedSum(a, b float64) (hi, lo float64) {
	hi = a + b
	return hi, b - (hi - a)
}

// head returns the leading 26 bits of x. Its product with another head, or with
// the rest of a number, is exact.
func head(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ (1<<27 - 1)) }

// productLoss returns what p, the rounded product of a and b, lacks. math.FMA would
// give it too, but is very slow on processors without the instruction.
func productLoss(a, b, p float64) float64 {
	ah, bh := head(a), head(b)
	return float64(ah*bh) - p + float64(ah*(b-bh)) + float64((a-ah)*b)
}

// nearest returns the whole number nearest to x, which must be under 2³¹ in size.
func nearest(x float64) (float64, int32) {
	const shift = 0x1.8p52 // leaves no room for a fraction, and the integer in the low bits
	x += shift
	return x - shift, int32(math.Float64bits(x))
}

// twoTo returns 2ⁿ, for n from −1022 to 1023.
func twoTo(n int32) float64 { return math.Float64frombits(uint64(n+1023) << 52) }
