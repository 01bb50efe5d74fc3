package portable_test

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/portable"
	"github.com/shoal-ecs/shoal/portable/internal/exact"
)

var samples = flag.Int("samples", 300, "arguments to check in each range of each function")

// A source draws the arguments of one range. Functions of one argument ignore the second.
type source func(r *rand.Rand) (a, b float64)

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// sized returns a number of either sign with an exponent in this range.
func sized(r *rand.Rand, low, high int) float64 {
	return math.Ldexp(between(r, 1, 2), low+r.IntN(high-low+1)) * float64(1-2*r.IntN(2))
}

func evenly(low, high float64) source {
	return func(r *rand.Rand) (a, b float64) { return between(r, low, high), between(r, low, high) }
}

func bySize(low, high int) source {
	return func(r *rand.Rand) (a, b float64) { return sized(r, low, high), sized(r, low, high) }
}

func positive(s source) source {
	return func(r *rand.Rand) (a, b float64) {
		a, b = s(r)
		return math.Abs(a), b
	}
}

func nearOne(r *rand.Rand) (a, b float64) { return 1 + sized(r, -52, -4), 0 }

// powers draws a base, and an exponent that takes it anywhere from zero to overflow.
func powers(base source) source {
	return func(r *rand.Rand) (x, y float64) {
		x, _ = base(r)
		return x, between(r, -746, 710) / portable.Log(x)
	}
}

var angles = []source{
	evenly(-0.1, 0.1), evenly(-7, 7), bySize(-40, 22), bySize(19, 1023),
	func(r *rand.Rand) (a, b float64) { return math.Round(sized(r, 0, 24)) * (math.Pi / 2), 0 },
	func(r *rand.Rand) (a, b float64) {
		return math.Round(sized(r, 0, 20))*(math.Pi/2) + sized(r, -30, -20), 0
	},
	func(r *rand.Rand) (a, b float64) { return math.Round(sized(r, 0, 26)) * (math.Pi / 64), 0 },
	// No float64 is nearer than this to a multiple of π/2.
	func(r *rand.Rand) (a, b float64) { return math.Ldexp(6381956970095103, 797+r.IntN(2)), 0 },
}

func unary[T any](f func(T) T) func(a, b T) T { return func(a, _ T) T { return f(a) } }

var functions = []struct {
	name        string
	ours, maths func(a, b float64) float64
	exact       func(a, b *big.Float) *big.Float
	ranges      []source // the first is typical, and is timed
}{
	{"Exp", unary(portable.Exp), unary(math.Exp), unary(exact.Exp),
		[]source{evenly(-10, 10), evenly(-746, 710), evenly(-712, -706), evenly(709, 710), bySize(-60, 0)}},
	{"Log", unary(portable.Log), unary(math.Log), unary(exact.Log),
		[]source{evenly(0, 10), evenly(0.98, 1.02), nearOne, positive(bySize(-1074, 1023)), positive(bySize(-1074, -1020))}},
	{"Pow", portable.Pow, math.Pow, func(x, y *big.Float) *big.Float { return exact.Exp(exact.Mul(y, exact.Log(x))) },
		[]source{evenly(0, 10), powers(evenly(0.5, 2)), powers(evenly(0.98, 1.02)), powers(nearOne), powers(positive(bySize(-1074, 1023)))}},
	{"Sin", unary(portable.Sin), unary(math.Sin), unary(exact.Sin), append([]source{evenly(-10, 10)}, angles...)},
	{"Cos", unary(portable.Cos), unary(math.Cos), unary(exact.Cos), append([]source{evenly(-10, 10)}, angles...)},
	{"Atan2", portable.Atan2, math.Atan2, exact.Atan2,
		[]source{evenly(-1, 1), bySize(-3, 3), bySize(-40, 40), bySize(-1074, 1023), bySize(-1074, -1015), bySize(1015, 1023)}},
	{"Tanh", unary(portable.Tanh), unary(math.Tanh), unary(exact.Tanh), []source{evenly(-3, 3), evenly(0.1, 0.3), evenly(-21, 21), bySize(-40, 0)}},
}

// ulps returns how far got is from want, in units of the last place of a float64 near want.
func ulps(got float64, want *big.Float) float64 {
	if rounded, _ := want.Float64(); math.IsInf(rounded, 0) && got == rounded {
		return 0
	}
	off, _ := exact.Shift(exact.Sub(exact.Of(got), want), -max(want.MantExp(nil)-53, -1074)).Float64()
	return math.Abs(off)
}

func TestErrorIsUnderOneUlp(t *testing.T) {
	for _, f := range functions {
		r, worst := rand.New(rand.NewPCG(1, 2)), 0.0
		for _, draw := range f.ranges {
			for range *samples {
				a, b := draw(r)
				off := ulps(f.ours(a, b), f.exact(exact.Of(a), exact.Of(b)))
				require.Less(t, off, 1.0, "%s of %v, %v", f.name, a, b)
				worst = max(worst, off)
			}
		}
		t.Logf("%s: at worst %.3f ulp", f.name, worst)
	}
}

// The tables and the test above share a reference, so this compares with another.
func TestAgreesWithPackageMath(t *testing.T) {
	for _, f := range functions {
		r := rand.New(rand.NewPCG(3, 4))
		for range 20_000 {
			a, b := f.ranges[0](r)
			if got, want := f.ours(a, b), f.maths(a, b); !(math.Abs(got-want) <= 1e-14*max(1, math.Abs(want))) {
				require.Equal(t, want, got, "%s of %v, %v", f.name, a, b)
			}
		}
	}
}

func TestSpecialCasesAreThoseOfPackageMath(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), math.Float64frombits(0xfff8 << 48)}
	ordinary := []float64{1, -1, 0.5, -0.5, 2, -2, 3, -3, 1e300, -1e300, 5e-324, -5e-324}
	for _, f := range functions {
		check := func(a, b float64) {
			want := f.maths(a, b)
			if math.IsNaN(want) {
				want = math.NaN()
			}
			assert.Equal(t, math.Float64bits(want), math.Float64bits(f.ours(a, b)), "%s of %v, %v", f.name, a, b)
		}
		for _, a := range special {
			for _, b := range append(ordinary, special...) {
				if check(a, b); f.name == "Pow" || f.name == "Atan2" {
					check(b, a)
				}
			}
		}
	}
	assert.True(t, math.IsNaN(portable.Log(-1)) && math.IsNaN(portable.Pow(-8, 1.0/3)) && math.IsNaN(portable.Pow(-4, 0.5)))
}

func TestExactResults(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][3]float64{
		{10, 22, 1e22}, {-3, 3, -27}, {-3, 4, 81}, {-3, 2, 9}, {-2, -3, -0.125}, {9, 0.5, 3}, {16, 0.75, 8}, {0.1, 1, 0.1},
		{2, -1074, 5e-324}, {2, 1023, 0x1p1023}, {2, 1024, inf}, {-2, 1025, -inf}, {2, -1076, 0}, {math.MaxFloat64, 1, math.MaxFloat64},
		{1, 1e308, 1}, {-1, 1e308, 1}, {-1, 1<<53 - 1, -1}, {10, 1e308, inf}, {-10, -1e308, 0}, {7, 5e-324, 1}, {-7, 0, 1},
	} {
		assert.Equal(t, c[2], portable.Pow(c[0], c[1]), "%v to the %v", c[0], c[1])
	}
	assert.Equal(t, []float64{0, inf, 0, 1, -math.Pi},
		[]float64{portable.Log(1), portable.Exp(1e9), portable.Exp(-1e9), portable.Tanh(1e300), portable.Atan2(-1e-300, -1e300)})
}

func BenchmarkFunctions(b *testing.B) {
	for _, f := range functions {
		var arguments [4096][2]float64
		r := rand.New(rand.NewPCG(1, 2))
		for i := range arguments {
			arguments[i][0], arguments[i][1] = f.ranges[0](r)
		}
		time := func(name string, call func(a, b float64) float64) {
			b.Run(f.name+"/"+name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					call(arguments[i&4095][0], arguments[i&4095][1])
				}
			})
		}
		time("portable", f.ours)
		time("math", f.maths)
	}
}
