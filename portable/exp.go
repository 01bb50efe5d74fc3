package portable

import "math"

// expRange is beyond where eˣ overflows or rounds to zero.
const expRange = 750

// Exp returns eˣ.
func Exp(x float64) float64 {
	switch {
	case math.Abs(x) < expRange:
		return scaled(expParts(x, 0))
	case x > 0:
		return math.Inf(1)
	case x < 0:
		return 0
	}
	return math.NaN()
}

// expParts returns e to the power x + tail as (hi + lo)·2ⁿ, good to about 60 bits.
func expParts(x, tail float64) (hi, lo float64, n int32) {
	// With x = k·ln 2/128 + r, the table has 2^(k/128), and r is small enough for a short series.
	const steps = 128
	k, whole := nearest(mul(x, steps/math.Ln2))
	r := (x - mul(k, ln2Hi/steps)) + (tail - mul(k, ln2Lo/steps))
	r2 := mul(r, r)
	series := step(r, r2, step(step(1.0/2, r, 1.0/6), r2, step(1.0/24, r, 1.0/120)))
	power := &powersOfTwo[whole&(steps-1)]
	return power.hi, step(power.lo, power.hi, series), whole >> 7
}

// scaled returns (hi + lo)·2ⁿ.
func scaled(hi, lo float64, n int32) float64 {
	if n < -1022 || n > 1023 {
		return float64((hi + lo) * twoTo(n/2) * twoTo(n-n/2))
	}
	return mul(hi+lo, twoTo(n))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-28:
		return x
	case size < 1.0/8:
		x2 := mul(x, x)
		series := step(-1382.0/155925, x2, step(21844.0/6081075, x2, step(-929569.0/638512875, x2, 6404582.0/10854718875)))
		series = step(-1.0/3, x2, step(2.0/15, x2, step(-17.0/315, x2, step(62.0/2835, x2, series))))
		return step(x, mul(x, x2), series)
	case size < 20:
		// This is (e²ˣ − 1)/(e²ˣ + 1), corrected by the remainder of the division.
		hi, lo, n := expParts(mul(2, size), 0)
		hi, lo = orderedSum(mul(hi, twoTo(n)), mul(lo, twoTo(n)))
		above, aboveLo := orderedSum(hi, -1)
		below, belowLo := orderedSum(hi, 1)
		inverse := 1 / below
		q := head(above * inverse)
		remainder := above - mul(q, head(below)) - mul(q, below-head(below)) + (aboveLo + lo - mul(q, belowLo+lo))
		return math.Copysign(step(q, remainder, inverse), x)
	case size >= 20:
		return math.Copysign(1, x)
	}
	return math.NaN()
}
