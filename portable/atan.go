package portable

import "math"

// Atan2 returns the angle of the point (x, y) from the x axis, from −π to π.
func Atan2(y, x float64) float64 {
	short, long := math.Abs(y), math.Abs(x)
	if !(short > 0 && short <= math.MaxFloat64 && long > 0 && long <= math.MaxFloat64) {
		return math.Atan2(y, x) // a special case, whose result is a constant
	}
	// The angle is measured from the nearest axis, which is so many half turns round.
	axis, sign := 0.0, math.Copysign(1, x)
	if short > long {
		short, long, axis, sign = long, short, 0.5, -sign
	} else if x < 0 {
		axis = 1
	}
	hi, lo := atanOfRatio(short, long)
	hi, lost := orderedSum(mul(axis, piHi), mul(sign, hi))
	return math.Copysign(hi+step(step(lost, axis, piLo), sign, lo), y)
}

// atanOfRatio returns the arctangent of short/long, which is at most 1, as hi + lo.
func atanOfRatio(short, long float64) (hi, lo float64) {
	t := short / long
	switch {
	case t < 0x1p-60:
		return t, 0
	case long > 0x1p500:
		short, long = mul(short, 0x1p-600), mul(long, 0x1p-600)
	case long < 0x1p-500:
		short, long = mul(short, 0x1p600), mul(long, 0x1p600)
	}
	back := mul(t, long)
	tail := (short - back - productLoss(t, long, back)) / long
	if t < 1.0/16 {
		t2 := mul(t, t)
		series := step(1.0/9, t2, step(-1.0/11, t2, step(1.0/13, t2, -1.0/15)))
		return t, step(tail, mul(t, t2), step(-1.0/3, t2, step(1.0/5, t2, step(-1.0/7, t2, series))))
	}
	// atan t = atan c + atan u, for the nearest c in the table.
	c, i := nearest(mul(t, 128))
	c = mul(c, 1.0/128)
	u := (t - c + tail) / step(1, t, c)
	u2, near := mul(u, u), &arctangents[i]
	return near.hi, u + step(near.lo, mul(u, u2), step(-1.0/3, u2, step(1.0/5, u2, -1.0/7)))
}
