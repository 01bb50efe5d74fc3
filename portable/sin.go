package portable

import (
	"math"
	"math/bits"
)

// A turn is cut into this many sectors, at whose edges the table has the sines.
const sectors = 128

// Sin returns the sine of x, which is in radians and may be of any size.
func Sin(x float64) float64 {
	if math.Abs(x) < 0x1p-28 {
		return x
	}
	return sinAhead(x, 0)
}

// Cos returns the cosine of x, which is in radians and may be of any size.
func Cos(x float64) float64 { return sinAhead(x, sectors/4) }

// sinAhead returns the sine of an angle that is so many sectors more than x.
func sinAhead(x float64, ahead int32) float64 {
	// x is k sectors and the angle r + tail.
	var k int32
	var r, tail float64
	size := math.Abs(x)
	if size < 1<<20 {
		var whole float64
		whole, k = nearest(mul(x, sectors/(2*math.Pi)))
		r, tail = sum(x-mul(whole, sectorHi), mul(whole, -sectorMid))
		r, tail = orderedSum(r, tail-mul(whole, sectorLo))
	} else if !(size <= math.MaxFloat64) {
		return math.NaN()
	}
	// That is good to 2⁻⁸⁷, which is too little very near a zero of the function.
	if size >= 1<<20 || math.Abs(r) < 0x1p-26 && size > 1 && (k+ahead)&(sectors/2-1) == 0 {
		if k, r, tail = reduceExactly(size); x < 0 {
			k, r, tail = -k, -r, -tail
		}
	}

	// sin(a + r) = sin a + r·cos a + sin a·(cos r − 1) + cos a·(sin r − r)
	sin, cos := &sines[(k+ahead)&(sectors-1)], &sines[(k+ahead+sectors/4)&(sectors-1)]
	r2 := mul(r, r)
	cosRest := mul(r2, step(step(-1.0/2, r2, 1.0/24), mul(r2, r2), step(-1.0/720, r2, 1.0/40320)))
	sinRest := step(tail, mul(r, r2), step(-1.0/6, r2, step(1.0/120, r2, -1.0/5040)))
	hi, lo := orderedSum(sin.hi, mul(cos.hi, head(r)))
	lo += step(step(sin.lo, cos.lo, r), cos.hi, r-head(r))
	return hi + step(step(lo, cos.hi+cos.lo, sinRest), sin.hi+sin.lo, cosRest)
}

// reduceExactly returns a finite x of 1 or more as whole turns, k sectors and the angle r + tail.
func reduceExactly(x float64) (k int32, r, tail float64) {
	// x = m·2ᵉ. The bits of 1/2π down to 2⁻ᵉ give whole turns, and the next 192 give the fraction.
	m := math.Float64bits(x)&(1<<52-1) | 1<<52
	from := math.Float64bits(x)>>52 - 1075 + 64
	words, shift := turnsPerRadian[from/64:][:4], from%64
	window := func(i int) uint64 { return words[i]<<shift | words[i+1]>>(64-shift) }
	spill, low := bits.Mul64(m, window(2))
	high, middle := bits.Mul64(m, window(1))
	middle, carry := bits.Add64(middle, spill, 0)
	high += m*window(0) + carry

	// The top 7 bits count sectors, and the rest is a signed fraction of one.
	k = int32((high + 1<<56) >> 57)
	high, middle = high<<7|middle>>57, middle<<7|low>>57
	hi, lo := sum(mul(float64(int64(high)>>11), 0x1p-53), mul(float64(int64(high<<53>>11|middle>>22)), 0x1p-106))
	hi, lo = orderedSum(hi, step(lo, float64(int64(middle&(1<<22-1))), 0x1p-128))
	const sector, sectorLoss = piHi / (sectors / 2), piLo / (sectors / 2)
	r = mul(hi, sector)
	return k, r, step(step(productLoss(hi, sector, r), lo, sector), hi, sectorLoss)
}
