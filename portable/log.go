package portable

import "math"

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	switch {
	case x > 0 && x <= math.MaxFloat64:
		coarse, fine, r := logParts(x)
		hi, lo := sum(coarse, r)
		r2 := mul(r, r)
		series := step(step(-1.0/6, r, 1.0/7), r2, -1.0/8)
		series = step(step(-1.0/2, r, 1.0/3), r2, step(step(-1.0/4, r, 1.0/5), r2, series))
		return hi + step(lo+fine, r2, series)
	case x == 0:
		return math.Inf(-1)
	case x > 0:
		return x
	}
	return math.NaN()
}

// A logEntry serves the numbers near one multiple of 1/256. It is a plain value.
type logEntry struct {
	inverse float64 // roughly their inverse, in so few bits that x·inverse − 1 is a float64
	hi, lo  float64 // −ln inverse; hi is a multiple of 2⁻³⁴, like ln2Hi
}

// logParts returns the logarithm of a positive, finite x as coarse + fine + ln(1 + r),
// with r under 0.006 in size. Only fine is rounded.
func logParts(x float64) (coarse, fine, r float64) {
	var n int32
	if x < 0x1p-1022 {
		x, n = x*0x1p52, -52
	}
	// x = z·2ⁿ with z from 0.75 to 1.5, so that nothing cancels where x is near 1.
	const threeQuarters = 0x3fe8 << 48
	bits := math.Float64bits(x)
	shift := int64(bits-threeQuarters) >> 52
	z, power := math.Float64frombits(bits-uint64(shift)<<52), float64(n+int32(shift))
	_, i := nearest(mul(z, 256))
	near := &logarithms[i-192]
	r = step(mul(head(z), near.inverse)-1, z-head(z), near.inverse)
	return step(near.hi, power, ln2Hi), step(near.lo, power, ln2Lo), r
}

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x) && y != 0:
		return math.NaN()
	case !(size > 0 && size <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64):
		return math.Pow(x, y) // a special case, in which nothing is rounded
	case y == 2:
		return mul(x, x)
	case x > 0 && y == 0.5:
		return math.Sqrt(x)
	case x > 0:
		return positivePow(x, y)
	case y != math.Trunc(y):
		return math.NaN()
	case math.Abs(y) < 1<<53 && int64(y)&1 == 1:
		return -positivePow(size, y)
	}
	return positivePow(size, y)
}

// positivePow is e^(y·ln x). An exponent of 700 magnifies the error of the logarithm
// as many times, so that is worked out to about 67 bits.
func positivePow(x, y float64) float64 {
	coarse, fine, r := logParts(x)
	r2 := mul(r, r)
	series := step(step(1.0/7, r, -1.0/8), r2, step(1.0/9, r, -1.0/10))
	series = step(step(1.0/3, r, -1.0/4), r2, step(step(1.0/5, r, -1.0/6), r2, series))
	hi, first := sum(coarse, r)
	hi, second := orderedSum(hi, mul(r2, -0.5))
	hi, lo := orderedSum(hi, step(step(first+second+fine, productLoss(r, r, r2), -0.5), mul(r, r2), series))

	exponent := mul(y, hi)
	if math.Abs(exponent) >= expRange {
		return Exp(exponent)
	}
	return scaled(expParts(exponent, step(productLoss(y, hi, exponent), y, lo)))
}
