// Package exact works out elementary functions slowly, in math/big, for the tables
// and the tests of package portable. Results are good to 200 bits or more. No
// function changes its arguments, and all are safe for concurrent use.
package exact

import "math/big"

const (
	precision = 256
	// wide is enough to take whole turns off the largest float64.
	wide = 1536
)

// Pi and Ln2 have over 1,500 bits. They must not be changed.
var (
	Pi  = Mul(Of(4), Add(oddSeries(inverse(2), -1), oddSeries(inverse(3), -1)))
	Ln2 = Mul(Of(2), oddSeries(inverse(3), 1))
)

func inverse(n float64) *big.Float { return Quo(Of(1).SetPrec(wide), Of(n)) }

// Of returns x as a big number.
func Of(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

// Add returns a + b. Like the other operations, it has the precision of the more precise.
func Add(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }

// Sub returns a − b.
func Sub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }

// Mul returns a·b.
func Mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }

// Quo returns a/b.
func Quo(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

// Shift returns x·2ⁿ.
func Shift(x *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(x, n) }

// Trunc returns the whole part of x.
func Trunc(x *big.Float) *big.Float {
	whole, _ := x.Int(nil)
	return new(big.Float).SetInt(whole)
}

func narrow(x *big.Float) *big.Float { return new(big.Float).SetPrec(precision).Set(x) }

// series adds to first the terms that next gives for 1, 2, …, until they no longer count.
func series(first *big.Float, next func(n float64) *big.Float) *big.Float {
	total := first
	for n := 1.0; ; n++ {
		term := next(n)
		if term.Sign() == 0 || term.MantExp(nil) < total.MantExp(nil)-int(total.Prec()) {
			return total
		}
		total = Add(total, term)
	}
}

// oddSeries returns artanh x for the sign 1, and arctan x for −1.
func oddSeries(x *big.Float, sign float64) *big.Float {
	power, ratio := x, Mul(Mul(x, x), Of(sign))
	return series(x, func(n float64) *big.Float {
		power = Mul(power, ratio)
		return Quo(power, big.NewFloat(n+n+1))
	})
}

// expMinusOne suits an x of moderate size, and loses nothing if it is tiny.
func expMinusOne(x *big.Float) *big.Float {
	term := x
	return series(x, func(n float64) *big.Float {
		term = Quo(Mul(term, x), big.NewFloat(n+1))
		return term
	})
}

// Exp returns eˣ.
func Exp(x *big.Float) *big.Float {
	doublings := Trunc(Quo(x, Ln2))
	n, _ := doublings.Int64()
	return Shift(Add(Of(1), expMinusOne(narrow(Sub(x, Mul(doublings, Ln2))))), int(n))
}

// Log returns the natural logarithm of a positive x.
func Log(x *big.Float) *big.Float {
	n := Mul(x, Of(0.7)).MantExp(nil)
	z := Shift(x, -n)
	return narrow(Add(Mul(Of(float64(n)), Ln2), Shift(oddSeries(Quo(Sub(z, Of(1)), Add(z, Of(1))), 1), 1)))
}

// Tanh returns the hyperbolic tangent of an x of moderate size.
func Tanh(x *big.Float) *big.Float {
	above := expMinusOne(Shift(x, 1))
	return Quo(above, Add(above, Of(2)))
}

// Sin returns the sine of x.
func Sin(x *big.Float) *big.Float {
	turn := Shift(Pi, 1)
	term := narrow(Sub(x, Mul(Trunc(Quo(x, turn)), turn)))
	square := Mul(term, term)
	return series(term, func(n float64) *big.Float {
		term = Quo(Mul(term, square), big.NewFloat(-(n+n)*(n+n+1)))
		return term
	})
}

// Cos returns the cosine of x.
func Cos(x *big.Float) *big.Float { return Sin(Add(x, Shift(Pi, -1))) }

// Atan2 returns the angle of the point (x, y). If y is zero, x must be positive.
func Atan2(y, x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return Sub(Mul(Of(float64(y.Sign())), Pi), Atan2(y, new(big.Float).Neg(x)))
	}
	const halvings = 3 // of the angle, so that the series is short
	for range halvings {
		x = Add(x, new(big.Float).Sqrt(Add(Mul(x, x), Mul(y, y))))
	}
	return Shift(oddSeries(Quo(y, x), -1), halvings)
}
